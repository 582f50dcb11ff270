use verdict_report::{Evidence, Severity};

use super::{Check, Dossier, Rule, never};

pub(super) const CHECK: Check = Check {
    id: "reach-unobserved",
    severity: Severity::Medium,
    title: "What the server reaches was not tested",
    rationale: "A remote server runs where we cannot watch it, and we send it no probes. The same \
        holds for a server that does more than the sandbox can record. Without this flag, hiding \
        would look perfect.",
    remedy: "Publish a package that can be run in the sandbox, and check that.",
    rule: Rule::Finds(find),
    is_by_design: never,
};

fn find(dossier: &Dossier) -> Vec<Evidence> {
    let detail = "It did not run in our sandbox.".to_owned();
    Vec::from_iter((!dossier.was_observed).then_some(Evidence {
        tool: None,
        detail,
        calls: vec![],
    }))
}
