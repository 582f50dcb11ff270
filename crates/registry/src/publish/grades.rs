//! Records when a published letter changes, or a warning comes or goes.

use crate::model::grade_change::{GradeChange, Shown};
use crate::model::token;
use crate::model::warning::Warning;
use crate::model::wire::{Entry, Release};
use crate::store::Tx;
use crate::{Result, Target, store};

/// A version is compared with its own last result, or, the first time, with its entry's.
pub(super) async fn record(
    tx: &mut Tx,
    target: &Target,
    last: Option<&Release>,
    release: &Release,
) -> Result<()> {
    let entry = store::published::entry(tx.db(), release.entry_id).await?;
    let order = entry.as_ref().and_then(|entry| target.compare(&release.version, &entry.version));
    let is_earlier_version = order.is_some_and(|order| order.is_lt());
    let of_entry = entry.map(|Entry { score, warning, .. }| Shown { score, warning });
    let (before, after) = (last.map(Shown::of).or(of_entry), Shown::of(release));
    let gist = |shown: &Shown| {
        (shown.score.as_ref().map(|score| score.grade), Warning::read(&shown.warning).labels())
    };
    if before.as_ref().map(gist).unwrap_or_default() == gist(&after) {
        return Ok(());
    }
    let change = GradeChange {
        id: token::id(),
        entry_id: release.entry_id,
        at: tx.now,
        name: target.name().to_owned(),
        version: release.version.clone(),
        is_earlier_version,
        // A later version's grade is not one that this version has fallen from.
        before: before.filter(|_| last.is_some() || !is_earlier_version),
        after,
        reason: release.reason.clone(),
    };
    store::published::add_grade_change(tx, &change).await
}
