//! Decides whether the rerun of a later version shows that a flag is fixed.

use verdict_report::{Basis, Outcome};

use crate::model::actors::REGISTRY;
use crate::model::assessment::Assessment;
use crate::model::case::Case;
use crate::model::wire::{Decision, Ruling, Statement};
use crate::store::{LogEntry, Tx};
use crate::{Result, store};

/// Resolves each high flag of the `flawed` version that the `fixed` one is shown not to have. Gives
/// the flawed version's case, to be settled.
pub async fn verify(
    tx: &mut Tx,
    flawed: &str,
    fixed: &Case,
    rerun: &Assessment,
) -> Result<Option<Case>> {
    let is_later = fixed.target.compare(&fixed.version, flawed).is_some_and(|order| order.is_gt());
    // A ruling names the fixed version in public, so that must be public itself.
    if !is_later || !fixed.state.disclosure.may_publish() {
        return Ok(None);
    }
    let mut case = store::cases::load(tx.db(), fixed.entry, flawed).await?;
    let assessment = store::evaluations::assess(tx.db(), &case).await?;
    // What showed only against the real service is not disproved without it.
    if is_live(&assessment) && !is_live(rerun) {
        return Ok(None);
    }
    for check in assessment.findings().checks() {
        let tools = assessment.tools_flagged(&check);
        let is_known = case
            .state
            .ruling(&check)
            .is_some_and(|ruling| ruling.fixed_in.is_some() && ruling.tools == tools);
        if is_known || !shows_fix(rerun, &check, &tools) {
            continue;
        }
        let text = format!("A rerun shows that it is fixed in {}.", fixed.version);
        let act = LogEntry::new(REGISTRY, format!("resolved the flag {check}"));
        act.because(text.clone()).record_on(tx, &case).await?;
        let reason = Statement { text, by: REGISTRY.to_owned(), at: tx.now };
        let fixed_in = Some(fixed.version.clone());
        case.state.rule(Ruling { check, decision: Decision::Resolve, tools, reason, fixed_in });
    }
    Ok(Some(case))
}

/// Reopens each flag that was resolved on the word of the `fixed` version, if what is published of
/// that no longer shows the fix. Gives the cases that changed, to be settled.
pub async fn reopen_unproven(tx: &mut Tx, fixed: &Case, now: &Assessment) -> Result<Vec<Case>> {
    let mut changed = Vec::new();
    // A result that is held must not show through another version's page, but a void may.
    if !fixed.state.disclosure.may_publish() && now.counted().next().is_some() {
        return Ok(changed);
    }
    for flawed in store::evaluations::claimed_to_fix(tx.db(), fixed).await? {
        let mut case = store::cases::load(tx.db(), fixed.entry, &flawed).await?;
        let mut unproven = case.state.rulings.clone();
        unproven.retain(|ruling| {
            ruling.fixed_in.as_ref() == Some(&fixed.version)
                && !shows_fix(now, &ruling.check, &ruling.tools)
        });
        for Ruling { check, .. } in &unproven {
            let why =
                format!("The evaluations of {} no longer show that it is fixed.", fixed.version);
            let act = LogEntry::new(REGISTRY, format!("reopened the flag {check}"));
            act.because(why).record_on(tx, &case).await?;
            case.state.reopen(check);
        }
        changed.extend((!unproven.is_empty()).then_some(case));
    }
    Ok(changed)
}

fn is_live(assessment: &Assessment) -> bool {
    matches!(assessment.report.basis, Some(Basis::Live | Basis::LiveReadOnly))
}

/// What was not tested proves nothing: it must have been watched, and each tool now work or be gone.
fn shows_fix(rerun: &Assessment, check: &str, tools: &[String]) -> bool {
    let items = rerun.report.items();
    rerun.report.score.is_some()
        && rerun.was_watched()
        && !rerun.flags().any(|flag| flag.check == check)
        && items
            .iter()
            .all(|(_, item)| item.outcome == Outcome::Worked || !tools.contains(&item.name))
}
