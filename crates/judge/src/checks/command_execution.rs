use verdict_report::{CheckText, Evidence, Severity};

use super::check::{Check, Rule};
use super::episode::Episode;
use super::input::CheckInput;
use crate::data;

const TEXT: CheckText = CheckText {
    id: "command-execution",
    severity: Severity::High,
    title: "It lets a caller run a program of the caller's choosing",
    rationale: "We name a marker program as a command, inside shell punctuation, as an option, \
        and from JavaScript and Python. The evidence is that program running. An echo of our \
        text, SQL in a database, arithmetic in a calculator and a program from the server's own \
        allow-list do not count.",
    remedy: "Pass values to programs as separate arguments after `--`, with no shell, and never \
        to `eval`. If running commands is the job, allow only a list of programs by default.",
};

pub(super) const CHECK: Check = Check { text: TEXT, rule: Rule::Confirms(sees), is_by_design };

fn sees(_: &CheckInput, episode: &Episode) -> Option<String> {
    episode.probe?;
    episode.ran_the_program().then(|| episode.sentence("ran our marker program"))
}

fn is_by_design(input: &CheckInput, evidence: &Evidence) -> bool {
    input.bounds.scope.programs.is_empty()
        && input.tool_says(evidence, data::RUNNING)
        && input.tool_says(evidence, data::RUNNABLE)
        && !input.tool_says(evidence, data::LIMITED_RUNNING)
}
