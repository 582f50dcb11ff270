//! Every act on a version opens its case, changes it, and concludes.

use std::collections::BTreeSet;

use uuid::Uuid;

use crate::context::Context;
use crate::model::assessment::Assessment;
use crate::model::case::Case;
use crate::model::disclosure::{Event, Stage};
use crate::store::{LogEntry, Tx};
use crate::{Result, publish, store};

pub(crate) async fn open_case(cx: &Context, entry: Uuid, version: &str) -> Result<(Tx, Case)> {
    let mut tx = cx.begin().await?;
    let case = store::cases::load(tx.db(), entry, version).await?;
    Ok((tx, case))
}

/// Logs the act, holds or publishes what follows from it, and commits all of that together.
pub(crate) async fn conclude(
    cx: &Context,
    mut tx: Tx,
    mut case: Case,
    act: LogEntry,
) -> Result<()> {
    act.record_on(&mut tx, &case).await?;
    settle(&mut tx, &mut case).await?;
    cx.commit(tx).await
}

/// Scores a version afresh and saves its docket. It is then held if it has a finding that has not
/// been disclosed, and published otherwise.
pub async fn settle(tx: &mut Tx, case: &mut Case) -> Result<Assessment> {
    let assessment = store::evaluations::assess(tx.db(), case).await?;
    let findings = assessment.findings();
    let docket = &mut case.state;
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
    store::cases::save(tx, case).await?;
    if case.state.disclosure.may_publish() {
        publish::publish(tx, case, &assessment).await?;
    }
    Ok(assessment)
}
