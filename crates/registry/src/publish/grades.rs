//! Records when a published letter changes, or a warning comes or goes.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::docket::Case;
use crate::store::{Tx, decode, encode};
use crate::wire::{Entry, Release, Score};
use crate::{Result, token};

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

/// A version is compared with its own last result, or, the first time, with its entry's.
pub(super) async fn record(
    tx: &mut Tx,
    case: &Case,
    earlier: Option<&Release>,
    release: &Release,
) -> Result<()> {
    let entry_id = case.entry.to_string();
    let before = match earlier {
        Some(earlier) => Some(Shown::of(earlier)),
        None => {
            let entry = column!(
                String,
                "SELECT document FROM published_entries WHERE entry_id = $1",
                &entry_id
            );
            let entry: Option<Entry> =
                entry.fetch_optional(tx.db()).await?.map(decode).transpose()?;
            entry.map(|Entry { score, warning, .. }| Shown { score, warning })
        }
    };
    let after = Shown::of(release);
    let gist = |shown: &Shown| (shown.score.as_ref().map(|s| s.grade), shown.warning.is_some());
    if before.as_ref().map(gist).unwrap_or_default() == gist(&after) {
        return Ok(());
    }
    let change = GradeChange {
        id: token::id(),
        entry_id: case.entry,
        at: tx.now,
        name: case.target.name().to_owned(),
        version: case.version.clone(),
        before,
        after,
        reason: release.reason.clone(),
    };
    let insert = sql!(
        "INSERT INTO published_grades (seq, entry_id, document) VALUES ($1, $2, $3)",
        tx.next("published_grades", "seq").await?,
        &entry_id,
        encode(&change)?
    );
    insert.execute(tx.db()).await?;
    Ok(())
}

impl Shown {
    fn of(release: &Release) -> Self {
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
