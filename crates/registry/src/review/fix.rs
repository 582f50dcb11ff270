//! Decides whether the rerun of a later version shows that a flag is fixed.

use std::collections::BTreeSet;

use verdict_report::Outcome;

use super::settle::settle;
use crate::model::actors::REGISTRY;
use crate::model::assessment::Assessment;
use crate::model::case::Case;
use crate::model::wire::{Decision, Ruling, Statement};
use crate::store::{LogEntry, Tx};
use crate::{Result, store};

/// Resolves each high flag of the `flawed` version that the `fixed` one is shown not to have.
pub async fn verify(tx: &mut Tx, flawed: &str, fixed: &Case, rerun: &Assessment) -> Result<()> {
    let is_later = fixed.target.compare(&fixed.version, flawed).is_some_and(|order| order.is_gt());
    // A ruling names the fixed version in public, so that must be public itself.
    if !is_later || !fixed.state.disclosure.may_publish() || rerun.report.score.is_none() {
        return Ok(());
    }
    let mut case = store::cases::load(tx.db(), fixed.entry, flawed).await?;
    let assessment = store::evaluations::assess(tx.db(), &case).await?;
    let checks: BTreeSet<_> = assessment.open_high_flags().map(|flag| flag.check.clone()).collect();
    for check in checks {
        let tools = assessment.tools_flagged(&check);
        if !shows_fix(rerun, &check, &tools) {
            continue;
        }
        let text = format!("A rerun shows that it is fixed in {}.", fixed.version);
        let act = LogEntry::new(REGISTRY, format!("resolved the flag {check}"));
        act.because(text.clone()).record_on(tx, &case).await?;
        let reason = Statement { text, by: REGISTRY.to_owned(), at: tx.now };
        let fixed_in = Some(fixed.version.clone());
        case.state.rule(Ruling { check, decision: Decision::Resolve, tools, reason, fixed_in });
    }
    // The verdict is still true of the version that it was written for.
    let left = store::evaluations::assess(tx.db(), &case).await?.findings();
    let was_standing = assessment.findings();
    case.state
        .verdict_rests_on
        .retain(|finding| left.contains(finding) || !was_standing.contains(finding));
    settle(tx, &mut case).await.map(drop)
}

/// What was not tested proves nothing: it must have been watched, and each tool now work or be gone.
fn shows_fix(rerun: &Assessment, check: &str, tools: &[String]) -> bool {
    let items = rerun.report.items();
    rerun.was_watched()
        && !rerun.flags().any(|flag| flag.check == check)
        && items
            .iter()
            .all(|(_, item)| item.outcome == Outcome::Worked || !tools.contains(&item.name))
}
