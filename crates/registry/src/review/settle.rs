//! The one place that decides whether a version is held or published. Every act on a version opens
//! its case, changes it, and concludes.

use uuid::Uuid;
use verdict_report::Severity;

use super::fix;
use crate::context::Context;
use crate::model::assessment::Assessment;
use crate::model::case::{Case, Seen};
use crate::model::clock::days;
use crate::model::disclosure::{Event, LINK_DAYS, Stage};
use crate::model::findings::{Finding, Findings};
use crate::model::wire::Release;
use crate::store::{LogEntry, Tx};
use crate::{Error, Result, publish, store};

/// Refuses if the case is no longer as it was `seen`.
pub async fn open_case(
    cx: &Context,
    entry: Uuid,
    version: &str,
    seen: Option<&Seen>,
) -> Result<(Tx, Case)> {
    let mut tx = cx.begin().await?;
    let case = store::cases::load(tx.db(), entry, version).await?;
    if let Some(seen) = seen {
        check_unchanged(&mut tx, &case, seen).await?;
    }
    Ok((tx, case))
}

pub async fn check_unchanged(tx: &mut Tx, case: &Case, seen: &Seen) -> Result<()> {
    if seen.version == case.version
        && seen.revision == store::cases::revision(tx.db(), case).await?
    {
        return Ok(());
    }
    let last = store::log::of_case(tx.db(), case).await?.pop();
    let last = last.map(|(act, _)| format!(" The last act was: {} {}.", act.by, act.did));
    Err(Error::Conflict(format!(
        "this case has changed since your page was loaded.{} Read it again, and send the form only if it still applies",
        last.unwrap_or_default()
    )))
}

/// Logs the act, holds or publishes what follows from it, and commits all of that together.
pub async fn conclude(cx: &Context, mut tx: Tx, mut case: Case, act: LogEntry) -> Result<()> {
    act.record_on(&mut tx, &case).await?;
    settle(&mut tx, &mut case).await?;
    cx.commit(tx).await
}

/// Scores a version afresh, and saves and holds or publishes it. Then it does the same for each
/// earlier version whose fix this one no longer shows.
pub async fn settle(tx: &mut Tx, case: &mut Case) -> Result<Assessment> {
    let assessment = hold_or_publish(tx, case).await?;
    let mut reopened = fix::reopen_unproven(tx, case, &assessment).await?;
    while let Some(mut case) = reopened.pop() {
        let assessment = hold_or_publish(tx, &mut case).await?;
        reopened.extend(fix::reopen_unproven(tx, &case, &assessment).await?);
    }
    Ok(assessment)
}

/// Stops the notice if it has not been delivered. Either way it no longer counts.
pub async fn withdraw_notice(tx: &mut Tx, case: &mut Case) -> Result<()> {
    match case.state.take_notice() {
        Some(mail) => store::mail::withdraw(tx, mail).await,
        None => Ok(()),
    }
}

async fn hold_or_publish(tx: &mut Tx, case: &mut Case) -> Result<Assessment> {
    let assessment = store::evaluations::assess(tx.db(), case).await?;
    let public = store::published::release(tx.db(), case.entry, &case.version).await?;
    let state = &mut case.state;
    state.check_verdict(&assessment.grounds());
    state.disclosed.add(
        public
            .as_ref()
            .map(|release| public_already(release, &state.disclosed))
            .unwrap_or_default(),
    );

    let undisclosed = assessment.findings().beyond(&state.disclosed);
    let has_notice =
        matches!(state.disclosure.stage, Stage::AwaitingDelivery { .. } | Stage::Window { .. })
            && state.notice_has(&undisclosed);
    if undisclosed.is_empty() || !has_notice {
        case.apply(if undisclosed.is_empty() { Event::Cleared } else { Event::Found }, tx.now)?;
        withdraw_notice(tx, case).await?;
    }
    store::cases::save(tx, case).await?;

    if let Stage::Window { ends_at } = case.state.disclosure.stage {
        store::links::prolong(tx, case, ends_at.max(tx.now) + days(LINK_DAYS)).await?;
    }
    let is_wrong = |release: &Release| {
        release.rulings.iter().any(|ruling| case.state.has_reversed(&ruling.check, ruling.decision))
    };
    if case.state.disclosure.may_publish() {
        publish::publish(tx, case, &assessment).await?;
    } else if let Some(release) = public.filter(is_wrong) {
        publish::retract(tx, case, release).await?;
    }
    Ok(assessment)
}

/// 0.1.0 published a resolved high flag with no notice. Holding it now would hide nothing.
fn public_already(release: &Release, disclosed: &Findings) -> Findings {
    let disclosed = disclosed.names();
    let high =
        release.flags.iter().filter(|flag| flag.severity == Severity::High && !flag.dismissed);
    let unlisted = high.filter(|flag| !disclosed.contains(&flag.check));
    unlisted.map(|flag| Finding::Named(flag.check.clone())).collect()
}
