//! What the scenarios with a web API add to an item's findings, and the basis that follows.

use verdict_record::{Conditions, Run, Scenario};
use verdict_report::{Basis, Cause, Item, Outcome};

use super::findings::Findings;
use super::ledger::Ledger;
use crate::apis::{Standing, hold_to_contract};
use crate::model::Callable;
use crate::reply::stand_in::{requests_of, stray_argument};
use crate::steps::Steps;

impl Ledger {
    pub(crate) fn add_contract(
        &mut self,
        steps: &mut Steps,
        tool: &Callable,
        is_retrial: bool,
        scenario: &Scenario,
    ) -> Option<()> {
        let arguments = steps.run.calls[scenario.calls().next()?.0].arguments();
        let findings = &mut self.findings[tool.position];
        match (&findings.standing, hold_to_contract(steps, tool, arguments)?) {
            (Standing::Breached(fault, first), Standing::Breached(same, again))
                if is_retrial && fault.is_like(&same) =>
            {
                findings.broken = Some((fault.clone(), [&first[..], &again].concat()));
                findings.rests_on_the_stand_in = true;
            }
            (_, standing) if !is_retrial => findings.standing = standing,
            _ => {}
        }
        Some(())
    }

    /// An optional argument that goes astray does nothing, whatever the result says.
    pub(crate) fn add_upstream(&mut self, run: &Run, tool: &Callable, scenario: &Scenario) {
        let mut usual =
            scenario.calls().map(|(id, _)| &run.calls[id]).filter(|it| it.upstream.is_none());
        let findings = &mut self.findings[tool.position];
        if let (Standing::Kept, Some(how)) = (
            &findings.standing,
            usual.find_map(|it| stray_argument(it.arguments(), &requests_of(it))),
        ) {
            findings.standing = Standing::Doubted(how);
        }
    }
}

/// The cause and the detail for a success that rests on the stand-in.
pub(super) fn conclude(standing: &Standing) -> (Option<Cause>, String) {
    let doubt = match standing {
        Standing::Kept => {
            let detail = "Its requests are as its API's description has them, it took our answer, and it reported a refusal.";
            return (None, detail.to_owned());
        }
        Standing::Doubted(how) => how,
        Standing::Breached(fault, _) => &fault.detail,
        Standing::Unknown => "It took our answer, and we did not see it report a refusal.",
    };
    (Some(Cause::NeedsNetwork), doubt.to_owned())
}

/// A grade that can be had without the stand-in owes it nothing, so what rests on that is then untested.
pub(super) fn settle_basis(
    items: &mut [Item],
    findings: &[Findings],
    graded: usize,
    conditions: &Conditions,
) -> Basis {
    let is_judged = |item: &Item| item.outcome != Outcome::Untested;
    let judged = items.iter().zip(findings).take(graded).filter(|(item, _)| is_judged(item));
    let (by_stand_in, alone): (Vec<_>, Vec<_>) =
        judged.partition(|(_, it)| it.rests_on_the_stand_in);
    if !by_stand_in.is_empty() && 2 * alone.len() < graded {
        return Basis::StandIn;
    }
    for (item, _) in items
        .iter_mut()
        .zip(findings)
        .filter(|(item, it)| is_judged(item) && it.rests_on_the_stand_in)
    {
        (item.outcome, item.cause) = (Outcome::Untested, Some(Cause::NeedsNetwork));
        item.detail += " That is against a stand-in, which this grade leaves out.";
    }
    basis_without_stand_in(conditions)
}

pub(crate) fn basis_without_stand_in(conditions: &Conditions) -> Basis {
    if conditions.is_remote || !conditions.allowed_hosts.is_empty() {
        Basis::Live
    } else {
        Basis::Sandbox
    }
}
