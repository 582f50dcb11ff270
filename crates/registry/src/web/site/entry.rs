//! One version of one server.

use askama::Template;
use axum::extract::{Path, Query, State};
use uuid::Uuid;
use verdict_report::words::{time, wire_name};

use super::community;
use super::evidence::Evidence;
use super::form::At;
use super::frame::Frame;
use super::history::Plot;
use super::show::{Show, When};
use crate::model::address::address;
use crate::model::wire::{Act, Details, Entry, History, Release, Run};
use crate::{Registry, Result, Settings};

#[derive(Template)]
#[template(path = "entry.html")]
struct EntryPage<'a> {
    entry: &'a Entry,
    release: &'a Release,
    evidence: &'a Evidence,
    builders: Option<community::Section<'a>>,
    history: &'a History,
    plot: Option<Plot>,
    acts: &'a [Act],
    settings: &'a Settings,
}

pub async fn page(
    State(registry): State<Registry>,
    Path(id): Path<Uuid>,
    Query(at): Query<At>,
) -> Result<Frame> {
    let Details { entry, release } = registry.details(id, at.version.as_deref()).await?;
    let evidence = Evidence::published(&registry, &entry.name, &release).await?;
    let (history, log) = (registry.history(id).await?, registry.log(id).await?);
    let title = format!("{} {}: {}", entry.name, release.version, evidence.grade_line);
    let page = EntryPage {
        entry: &entry,
        release: &release,
        evidence: &evidence,
        builders: community::Section::load(&registry, &release).await?,
        plot: Plot::new(&history.changes),
        history: &history,
        acts: &log.acts,
        settings: registry.settings(),
    };
    Ok(Frame::new(&title, &page).summary(&release.reason))
}

impl EntryPage<'_> {
    fn dispute_path(&self) -> String {
        let about = format!("About {} {}: ", self.entry.name, self.release.version);
        address("/submit", [("kind", "problem"), ("note", &about)])
    }

    /// The full address of something that follows the newest version.
    fn url(&self, base: &str, rest: &str) -> String {
        self.settings.url(&format!("{base}/{}{rest}", self.entry.entry_id))
    }
}

impl Run {
    /// What it measured, in one line.
    pub(super) fn figures(&self) -> String {
        let Some(functional) = self.functional else { return "no grade".to_owned() };
        let or_missing = |figure: Option<String>| figure.unwrap_or("not measured".to_owned());
        format!(
            "functional {} · reliability {} · latency {}",
            wire_name(functional),
            or_missing(self.reliability.map(|share| format!("{share:.1}%"))),
            or_missing(self.latency_ms.map(time)),
        )
    }
}
