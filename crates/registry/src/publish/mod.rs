//! The one transition from private to public. Nothing else writes a `published_` table.

mod freshness;
mod grades;
mod listing;
mod servers;

use std::collections::BTreeSet;

use uuid::Uuid;

pub use grades::GradeChange;
pub use listing::{publish_acts, relist, relist_if_listed, versions_newest_first};
pub use servers::{ServerRow, mark_updated};

use crate::Result;
use crate::disclosure::{Event, Stage};
use crate::docket::Case;
use crate::standing::Standing;
use crate::store::{Tx, decode, encode};
use crate::wire::{Change, Release, Score};

/// Scores a version afresh and saves its docket. It is then held if it has a finding that has not
/// been disclosed, and published otherwise.
pub async fn settle(tx: &mut Tx, case: &mut Case) -> Result<Standing> {
    let standing = Standing::load(tx.db(), case).await?;
    let findings = standing.findings();
    let docket = &mut case.docket;
    docket.verdict_set_aside = !docket.verdict_rests_on.is_subset(&findings);

    let undisclosed: BTreeSet<_> = findings.difference(&docket.disclosed).cloned().collect();
    if undisclosed.is_empty() {
        let was_fixed = docket.rulings.iter().any(|ruling| ruling.fixed_in.is_some());
        case.apply(if was_fixed { Event::Fixed } else { Event::Cleared }, tx.now)?;
    } else if docket.disclosure.stage == Stage::Clear
        || !undisclosed.is_subset(&docket.noticed)
        || docket.verdict_set_aside
    {
        case.apply(Event::Found, tx.now)?;
    }
    case.save(tx).await?;
    if case.docket.disclosure.may_publish() {
        publish(tx, case, &standing).await?;
    }
    Ok(standing)
}

async fn publish(tx: &mut Tx, case: &Case, standing: &Standing) -> Result<()> {
    let entry = case.entry.to_string();
    let before = release(tx, case.entry, &case.version).await?;
    if before.is_none() && standing.report.evaluations.is_empty() {
        return Ok(());
    }

    let mut release = standing.release(case, tx.now);
    grades::record(tx, case, before.as_ref(), &release).await?;
    match &before {
        Some(before) if has_same_score(before, &release) => {
            if let (Some(score), Some(earlier)) = (&mut release.score, &before.score) {
                score.last_computed_at = earlier.last_computed_at;
            }
        }
        _ => record_change(tx, &release).await?,
    }
    let upsert = sql!(
        "INSERT INTO published_versions (entry_id, version, seq, document) VALUES ($1, $2, $3, $4)
         ON CONFLICT (entry_id, version) DO UPDATE SET document = excluded.document",
        &entry,
        &case.version,
        tx.next("published_versions", "seq").await?,
        encode(&release)?
    );
    upsert.execute(tx.db()).await?;
    publish_evidence(tx, case, standing).await?;
    relist(tx, case.entry).await?;
    publish_acts(tx, case.entry, Some(&case.version)).await?;
    publish_acts(tx, case.entry, None).await
}

/// What is published of a version.
pub async fn release(tx: &mut Tx, entry: Uuid, version: &str) -> Result<Option<Release>> {
    let stored = column!(
        String,
        "SELECT document FROM published_versions WHERE entry_id = $1 AND version = $2",
        entry.to_string(),
        version
    );
    stored.fetch_optional(tx.db()).await?.map(decode).transpose()
}

fn has_same_score(a: &Release, b: &Release) -> bool {
    let figures = |score: &Score| (score.composite, score.sub_scores, score.confidence);
    a.evaluations == b.evaluations && a.score.as_ref().map(figures) == b.score.as_ref().map(figures)
}

async fn record_change(tx: &mut Tx, release: &Release) -> Result<()> {
    let change =
        Change { at: tx.now, version: release.version.clone(), score: release.score.clone() };
    let insert = sql!(
        "INSERT INTO published_changes (seq, entry_id, document) VALUES ($1, $2, $3)",
        tx.next("published_changes", "seq").await?,
        release.entry_id.to_string(),
        encode(&change)?
    );
    insert.execute(tx.db()).await?;
    Ok(())
}

/// A voided evaluation may accuse wrongly and may never have been disclosed, so it is left out.
async fn publish_evidence(tx: &mut Tx, case: &Case, standing: &Standing) -> Result<()> {
    let entry = case.entry.to_string();
    sql!(
        "DELETE FROM published_evaluations WHERE entry_id = $1 AND version = $2",
        &entry,
        &case.version
    )
    .execute(tx.db())
    .await?;
    for id in standing.counted().collect::<Vec<_>>() {
        let insert = sql!(
            "INSERT INTO published_evaluations (evaluation_id, entry_id, version) VALUES ($1, $2, $3)",
            id.to_string(),
            &entry,
            &case.version
        );
        insert.execute(tx.db()).await?;
    }
    Ok(())
}
