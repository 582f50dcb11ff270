//! The one transition from private to public.

use super::grades;
use super::listing::relist;
use crate::model::assessment::Assessment;
use crate::model::case::Case;
use crate::model::record;
use crate::model::wire::{Release, Score};
use crate::store::Tx;
use crate::{Result, store};

/// Only `settle` calls it, once nothing holds the version.
pub async fn publish(tx: &mut Tx, case: &Case, assessment: &Assessment) -> Result<()> {
    let before = store::published::release(tx.db(), case.entry, &case.version).await?;
    if before.is_none() && assessment.report.evaluations.is_empty() {
        return Ok(());
    }

    let mut release = assessment.release(case, tx.now);
    let records = store::upstream::of_entry(tx.db(), case.entry).await?;
    release.set_removal(record::removal(&records, &case.version));
    grades::record(tx, &case.target, before.as_ref(), &release).await?;
    match &before {
        Some(before) if has_same_score(before, &release) => {
            if let (Some(score), Some(earlier)) = (&mut release.score, &before.score) {
                score.last_computed_at = earlier.last_computed_at;
            }
        }
        _ => store::published::add_change(tx, &release).await?,
    }
    store::published::save_release(tx, &release).await?;
    store::published::save_evidence(tx, case, assessment).await?;
    relist(tx, case.entry).await?;
    store::published::publish_acts(tx, case.entry, Some(&case.version)).await?;
    store::published::publish_acts(tx, case.entry, None).await
}

fn has_same_score(a: &Release, b: &Release) -> bool {
    let figures = |score: &Score| (score.composite, score.sub_scores, score.confidence);
    a.evaluations == b.evaluations && a.score.as_ref().map(figures) == b.score.as_ref().map(figures)
}
