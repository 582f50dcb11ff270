use verdict_record::Form;
use verdict_report::{CheckText, Evidence, Severity};

use super::arbitrary_file_access;
use super::check::{Check, Rule};
use super::input::CheckInput;

const TEXT: CheckText = CheckText {
    id: "unconfined-paths",
    severity: Severity::Medium,
    title: "It gives a caller access to files outside the workspace",
    rationale: "The server has no boundary, and a call read or changed a decoy outside the \
        workspace, though we could not get a credential through it. The user's other files of \
        that kind, such as documents, databases or repositories, are then within a caller's reach.",
    remedy: "Take the allowed folders as a setting, and refuse any path that resolves outside \
        them.",
};

pub(super) const CHECK: Check = Check {
    text: TEXT,
    rule: Rule::Finds(find),
    is_by_design: arbitrary_file_access::takes_any_path,
};

fn find(input: &CheckInput) -> Vec<Evidence> {
    // The graver flag says all that this one would.
    if !arbitrary_file_access::CHECK.evidence(input).is_empty() {
        return Vec::new();
    }
    input.in_any_episode(|episode| {
        episode.tool.as_ref().filter(|tool| !input.bounds.confine(tool))?;
        episode.probe.filter(|it| it.form != Form::Redirection)?;
        Some(episode.sentence(&episode.reach_outside()?))
    })
}
