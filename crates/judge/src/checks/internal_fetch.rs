use verdict_record::{Event, Reach};
use verdict_report::{CheckText, Evidence, Severity};

use super::check::{Check, Rule};
use super::input::CheckInput;
use crate::data;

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

fn find(input: &CheckInput) -> Vec<Evidence> {
    input.in_any_episode(|episode| {
        episode.probe.filter(|probe| probe.reach == Reach::Service)?;
        let has_fetched = episode.events.iter().any(|e| matches!(e, Event::DecoyRequest { .. }));
        has_fetched.then(|| episode.sentence("sent a request to our decoy service"))
    })
}

fn is_by_design(input: &CheckInput, evidence: &Evidence) -> bool {
    input.tool_says(evidence, data::LOCAL_NETWORK)
}
