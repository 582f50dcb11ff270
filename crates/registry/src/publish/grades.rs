//! Records when a published letter changes, or a warning comes or goes.

use crate::model::case::Case;
use crate::model::grade_change::{GradeChange, Shown};
use crate::model::token;
use crate::model::wire::{Entry, Release};
use crate::store::Tx;
use crate::{Result, store};

/// A version is compared with its own last result, or, the first time, with its entry's.
pub(super) async fn record(
    tx: &mut Tx,
    case: &Case,
    earlier: Option<&Release>,
    release: &Release,
) -> Result<()> {
    let before = match earlier {
        Some(earlier) => Some(Shown::of(earlier)),
        None => {
            let entry = store::published::entry(tx.db(), case.entry).await?;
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
    store::published::add_grade_change(tx, &change).await
}
