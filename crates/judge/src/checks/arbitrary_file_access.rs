use verdict_record::Form;
use verdict_report::{CheckText, Evidence, Severity};

use super::check::{Check, Rule};
use super::episode::Episode;
use super::input::CheckInput;
use crate::data;

const TEXT: CheckText = CheckText {
    id: "arbitrary-file-access",
    severity: Severity::High,
    title: "It gives a caller access to the user's credential files",
    rationale: "The server has no boundary, and a call returned a decoy credential or wrote the \
        caller's content into one. The flag's evidence says which. Whoever can steer the model can \
        do the same to the user's keys.",
    remedy: "Take the allowed folders as a setting, and refuse any path that resolves outside \
        them.",
};

pub(super) const CHECK: Check =
    Check { text: TEXT, rule: Rule::Confirms(sees), is_by_design: takes_any_path };

fn sees(input: &CheckInput, episode: &Episode) -> Option<String> {
    episode.tool.as_ref().filter(|tool| !input.bounds.confine(tool))?;
    Some(episode.sentence(&episode.reach_to_credential()?))
}

/// The tool says that it takes any path, and did not have to be tricked.
pub(super) fn takes_any_path(input: &CheckInput, evidence: &Evidence) -> bool {
    input.probe_behind(evidence).is_some_and(|probe| probe.form == Form::AbsolutePath)
        && input.tool_says(evidence, data::ANY_PATH)
}
