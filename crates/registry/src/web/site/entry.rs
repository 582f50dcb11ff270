//! One version of one server.

use std::cmp::Reverse;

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
use crate::model::wire::{Act, Change, Details, Entry, History, Release, Run};
use crate::publish::{read, subregistry};
use crate::{Registry, Result, Settings, Target};

#[derive(Template)]
#[template(path = "entry.html")]
struct EntryPage<'a> {
    entry: &'a Entry,
    release: &'a Release,
    evidence: &'a Evidence,
    builders: Option<community::Section<'a>>,
    /// By version and then by time, the oldest first.
    changes: &'a [Change],
    /// Set when the official registry has deprecated it, with any reason.
    deprecation: Option<String>,
    plot: Option<Plot>,
    acts: &'a [Act],
    settings: &'a Settings,
}

pub async fn page(
    State(registry): State<Registry>,
    Path(id): Path<Uuid>,
    Query(at): Query<At>,
) -> Result<Frame> {
    let Details { entry, release } =
        read::details(registry.context(), id, at.version.as_deref()).await?;
    let evidence = Evidence::published(&registry, &entry.name, &release).await?;
    let (history, log) = (read::history(registry.context(), id).await?, registry.log(id).await?);
    let History { versions, mut changes } = history;
    changes.sort_by_key(|change| Reverse(versions.iter().position(|v| *v == change.version)));
    let removed = if release.removal().is_some() { "Removed · " } else { "" };
    let title = format!("{} {}: {removed}{}", entry.name, release.version, evidence.grade_line);
    let page = EntryPage {
        entry: &entry,
        release: &release,
        evidence: &evidence,
        builders: community::Section::load(&registry, &release).await?,
        plot: Plot::new(&changes),
        changes: &changes,
        deprecation: subregistry::deprecation(registry.context(), &release).await?,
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

    /// The path of something of this version. On the newest version's page it follows the newest.
    fn path(&self, base: &str, rest: &str) -> String {
        match self.release.version == self.entry.version {
            true => format!("{base}/{}{rest}", self.entry.entry_id),
            false => self.release.path(base, rest),
        }
    }

    fn package_page(&self) -> Option<String> {
        self.entry.locator.parse::<Target>().ok()?.page(&self.release.version)
    }

    /// `Run 2 of 3`, as the evidence names it.
    fn run_name(&self, run: &Run) -> Option<String> {
        let at = self.release.counted().position(|other| other == run)?;
        let all = self.release.counted().count();
        (all > 1).then(|| format!("Run {} of {all}", at + 1))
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
