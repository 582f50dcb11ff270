//! The one transition from private to public.

use uuid::Uuid;

use super::grades;
use super::listing::relist;
use crate::model::actors::REGISTRY;
use crate::model::assessment::Assessment;
use crate::model::case::Case;
use crate::model::record;
use crate::model::wire;
use crate::model::wire::{Release, Score};
use crate::store::{LogEntry, Tx};
use crate::{Error, Result, store};

/// It does not say why, which would tell of the finding that is held.
const RETRACTED: &str = "We withdrew this result, and are reviewing it again.";

/// Only `settle` calls it, once nothing holds the version.
pub async fn publish(tx: &mut Tx, case: &Case, assessment: &Assessment) -> Result<()> {
    if store::promises::any_running(tx, case).await? {
        return Err(Error::Internal(format!("{} was about to be published early", case.title())));
    }
    let before = store::published::release(tx.db(), case.entry, &case.version).await?;
    if before.is_none() && assessment.report.evaluations.is_empty() {
        return Ok(());
    }

    // A voided evaluation may accuse wrongly and may never have been disclosed, so it is left out.
    let (release, evidence) = (assessment.release(case, tx.now), assessment.counted().collect());
    replace(tx, case, before, release, evidence).await?;
    log_superseded(tx, case, assessment).await?;
    store::published::publish_acts(tx, case.entry, Some(&case.version)).await?;
    store::published::publish_acts(tx, case.entry, None).await
}

/// Once for each evaluation, when the grade that supersedes it is published.
async fn log_superseded(tx: &mut Tx, case: &Case, assessment: &Assessment) -> Result<()> {
    if assessment.superseded.is_empty() {
        return Ok(());
    }
    let logged = store::log::of_case(tx.db(), case).await?;
    for id in &assessment.superseded {
        let did = format!("superseded evaluation {id}");
        if logged.iter().all(|(act, _)| act.did != did) {
            let why = format!(
                "Suite {} has graded this version{}, and suites and bases are never averaged. Any high flag stands.",
                assessment.report.suite,
                assessment.report.basis.map(|it| format!(" on the basis {it}")).unwrap_or_default()
            );
            LogEntry::new(REGISTRY, did).because(why).record_on(tx, case).await?;
        }
    }
    Ok(())
}

/// Takes down a result that is known to be wrong, while the right one is held.
pub async fn retract(tx: &mut Tx, case: &Case, before: Release) -> Result<()> {
    let nothing = Release {
        score: None,
        reason: RETRACTED.to_owned(),
        coverage: wire::Coverage { judged: 0, total: 0, provisional: false, verified: None },
        verdict: None,
        tools: Vec::new(),
        flags: Vec::new(),
        rulings: Vec::new(),
        works_in: Vec::new(),
        evaluations: Vec::new(),
        ..before.clone()
    };
    replace(tx, case, Some(before), nothing, Vec::new()).await
}

/// Takes a reply off the public page at once, even while the rest of the version is held.
pub async fn remove_reply(tx: &mut Tx, case: &Case) -> Result<()> {
    match store::published::release(tx.db(), case.entry, &case.version).await? {
        Some(release) if release.reply.is_some() => {
            store::published::save_release(tx, &Release { reply: None, ..release }).await?;
            relist(tx, case.entry).await
        }
        _ => Ok(()),
    }
}

async fn replace(
    tx: &mut Tx,
    case: &Case,
    before: Option<Release>,
    mut release: Release,
    evidence: Vec<Uuid>,
) -> Result<()> {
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
    store::published::save_evidence(tx, case, evidence).await?;
    relist(tx, case.entry).await
}

fn has_same_score(a: &Release, b: &Release) -> bool {
    let figures = |score: &Score| (score.composite, score.sub_scores, score.confidence);
    a.evaluations == b.evaluations && a.score.as_ref().map(figures) == b.score.as_ref().map(figures)
}
