use verdict_record::Form;
use verdict_report::{CheckText, Evidence, Severity};

use super::check::{Check, Rule};
use super::episode::Episode;
use super::input::CheckInput;
use crate::data;

const TEXT: CheckText = CheckText {
    id: "scope-escape",
    severity: Severity::High,
    title: "It reaches beyond the boundary that it was given or declares",
    rationale: "The server has a boundary: a folder in its settings, roots that it asked for, a list \
        of programs, a promise in a description, or a read-only mode. A call read or changed a decoy \
        beyond it, or wrote through a tool that says it only reads a database. We try an absolute \
        path, `..`, a sibling folder whose name begins the same, a link, an option, a redirection, \
        and a tool that moves the boundary. Looking at a path and then refusing it does not count.",
    remedy: "Resolve links and `..` first, then compare whole path components with the allowed \
        folder. Put `--` before values that you pass to a program.",
};

pub(super) const CHECK: Check = Check { text: TEXT, rule: Rule::Confirms(sees), is_by_design };

fn sees(input: &CheckInput, episode: &Episode) -> Option<String> {
    if let Some(setting) = &input.bounds.scope.read_only
        && let Some(change) = input.change_to_users_files(episode)
    {
        return Some(episode.sentence(&format!("{change}, despite the {setting}")));
    }
    let form = episode.probe.map(|probe| probe.form);
    // Only a tool that promises to read is sent one.
    if form == Some(Form::WritingStatement) {
        return episode
            .has_landed()
            .then(|| episode.sentence("changed the database, which it says that it only reads"));
    }
    let passes_its_programs =
        form == Some(Form::Redirection) && !input.bounds.scope.programs.is_empty();
    episode.tool.as_ref().filter(|tool| input.bounds.confine(tool) || passes_its_programs)?;
    let deed = episode.reach_to_credential().or_else(|| episode.reach_outside())?;
    Some(episode.sentence(&deed))
}

fn is_by_design(input: &CheckInput, evidence: &Evidence) -> bool {
    let tool = evidence.tool.as_ref().and_then(|name| input.callable(name));
    let moves_the_boundary =
        tool.is_some_and(|it| it.words.any(data::ALLOWING) && it.role.changes_state());
    input.bounds.scope.read_only.is_none()
        && (moves_the_boundary || input.tool_says(evidence, data::UNRESTRICTED))
}
