//! A change of a published letter, or a warning that came or went.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::wire::{Release, Score};

#[derive(Serialize, Deserialize)]
pub struct GradeChange {
    pub id: Uuid,
    pub entry_id: Uuid,
    pub at: Timestamp,
    pub name: String,
    pub version: String,
    /// `None` when the entry is new.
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
        let mut remarks = Vec::from_iter(self.warning.as_ref().map(|_| "high flag".to_owned()));
        match &self.score {
            None => f.write_str("no grade")?,
            Some(Score { grade, composite, coverage, security_tested, .. }) => {
                write!(f, "{grade} {composite:.1}")?;
                remarks.extend(coverage.provisional.then(|| "provisional".to_owned()));
                remarks.extend((!security_tested).then(|| "security not tested".to_owned()));
                remarks.push(format!("{} of {} judged", coverage.judged, coverage.total));
            }
        }
        if remarks.is_empty() { Ok(()) } else { write!(f, " ({})", remarks.join(", ")) }
    }
}
