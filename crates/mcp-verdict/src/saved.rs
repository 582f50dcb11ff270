//! Reads a saved report, and derives its verdict again from its evaluations.

use std::path::Path;

use jiff::Timestamp;
use serde::Deserialize;
use verdict_report::{Evaluation, MAX_FILE_BYTES, Report, Setup, Subject};

use crate::exit::Failure;
use crate::score::ScoreFile;
use crate::units::Size;

#[derive(clap::Args)]
pub struct ReadArgs {
    /// Refuse a larger report
    #[arg(long, value_name = "SIZE", default_value_t = Size(MAX_FILE_BYTES))]
    max_file: Size,
}

/// The part of a report that is not derived.
#[derive(Deserialize)]
struct Saved {
    generator: Option<String>,
    #[serde(default)]
    created_at: Timestamp,
    subject: Subject,
    #[serde(default)]
    setup: Setup,
    evaluations: Vec<Evaluation>,
}

impl ReadArgs {
    /// `-` reads stdin.
    pub fn read(&self, path: &Path) -> Result<Report, Failure> {
        const WHAT_TO_GIVE: &str = "give a report from `check --format json`";
        let (measures, text) = ScoreFile::read(path, self.max_file, WHAT_TO_GIVE)?;
        let saved: Saved = verdict_report::parse_json(&path.display().to_string(), &text)
            .map_err(|error| Failure::input(error).with_hint(WHAT_TO_GIVE))?;
        let report = Report::new(saved.subject, saved.setup, saved.evaluations, saved.created_at);
        measures.warn_if_it_stores_another(report.score.as_ref(), path);
        Ok(Report { generator: saved.generator.unwrap_or(report.generator), ..report })
    }
}
