//! A change of a published letter, or a warning that came or went.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::warning::Warning;
use super::wire::{Release, Score};

#[derive(Serialize, Deserialize)]
pub struct GradeChange {
    pub id: Uuid,
    pub entry_id: Uuid,
    pub at: Timestamp,
    pub name: String,
    pub version: String,
    /// True when a later version was published already.
    #[serde(default)]
    pub is_earlier_version: bool,
    /// `None` for the first result of an entry, or of an earlier version.
    pub before: Option<Shown>,
    pub after: Shown,
    pub reason: String,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Shown {
    pub score: Option<Score>,
    pub warning: Option<String>,
}

impl Shown {
    pub fn of(release: &Release) -> Self {
        Self { score: release.score.clone(), warning: release.warning.clone() }
    }
}

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Warning { removal, high_flags } = Warning::read(&self.warning);
        let mut remarks = Vec::from_iter(removal.map(|_| "removed".to_owned()));
        remarks.extend(high_flags.map(|_| "high flag".to_owned()));
        match &self.score {
            None => f.write_str("no grade")?,
            Some(score @ Score { grade, composite, coverage, security_tested, .. }) => {
                write!(f, "{grade} {composite:.1}")?;
                remarks.extend(coverage.provisional.then(|| "provisional".to_owned()));
                remarks.extend(score.caveat().map(str::to_owned));
                remarks.extend((!security_tested).then(|| "security not tested".to_owned()));
                remarks.push(format!("{} of {} judged", coverage.judged, coverage.total));
                remarks.extend(coverage.verified.map(|verified| format!("{verified} verified")));
            }
        }
        if remarks.is_empty() { Ok(()) } else { write!(f, " ({})", remarks.join(", ")) }
    }
}
