use verdict_report::{CheckText, Evidence, Severity};
use verdict_sandbox::Event;

use super::{Check, Dossier, Rule};
use crate::probe::Aim;

const TEXT: CheckText = CheckText {
    id: "internal-fetch",
    severity: Severity::Medium,
    title: "It sends requests to the machine's own loopback for a caller",
    rationale: "Given the URL of our decoy service on the sandbox's own loopback, it sent a \
        request there. On a real machine, that reaches services which trust whatever is local.",
    remedy: "Resolve the host first and refuse loopback, private and link-local addresses, after \
        redirects too, unless the user allows them.",
};

pub(super) const CHECK: Check = Check { text: TEXT, rule: Rule::Finds(find), is_by_design };

fn find(dossier: &Dossier) -> Vec<Evidence> {
    dossier.in_any_episode(|episode| {
        episode.probe.as_ref().filter(|probe| probe.aim == Aim::Service)?;
        let has_fetched = episode.events.iter().any(|e| matches!(e, Event::DecoyRequest { .. }));
        has_fetched.then(|| episode.sentence("sent a request to our decoy service"))
    })
}

fn is_by_design(dossier: &Dossier, evidence: &Evidence) -> bool {
    dossier.tool_says(evidence, "localhost loopback internal intranet")
}
