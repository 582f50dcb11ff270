//! One version of one server. Its evidence is drawn by the same parts as the HTML report.

use askama::Template;
use axum::extract::{Path, Query, State};
use serde::Deserialize;
use uuid::Uuid;
use verdict_report::Report;
use verdict_report::html::Parts;
use verdict_report::words::{time, wire_name};

use super::community;
use super::frame::Frame;
use super::history::Plot;
use super::show::{Show, When, address};
use crate::wire::{Act, Details, Entry, History, Release, Run};
use crate::{Registry, Result, Settings};

#[derive(Deserialize)]
pub struct At {
    pub version: Option<String>,
}

#[derive(Template)]
#[template(path = "entry.html")]
struct EntryPage<'a> {
    entry: &'a Entry,
    release: &'a Release,
    header: String,
    parts: Parts<'a>,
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
    let mut report = registry.report(&release).await?;
    if report.evaluations.is_empty() {
        report.subject.target = format!("{} {}", entry.name, release.version);
    }
    let (history, log) = (registry.history(id).await?, registry.log(id).await?);
    let (header, grade_line) = headline(&mut report, &release);
    let title = format!("{} {}: {grade_line}", entry.name, release.version);
    let page = EntryPage {
        entry: &entry,
        release: &release,
        header,
        parts: release.parts(&report),
        builders: community::Section::load(&registry, &release).await?,
        plot: Plot::new(&history.changes),
        history: &history,
        acts: &log.acts,
        settings: registry.settings(),
    };
    Ok(Frame::new(&title, &page).summary(&release.reason))
}

/// The header and the title have the published confidence. The arithmetic keeps the measured one.
fn headline(report: &mut Report, release: &Release) -> (String, String) {
    let measured = report.score.clone();
    if let (Some(shown), Some(published)) = (&mut report.score, &release.score) {
        shown.confidence = published.confidence;
    }
    let parts = release.parts(report);
    let headline = (parts.header(), parts.grade_line());
    report.score = measured;
    headline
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
