use verdict_record::{Event, Moment};
use verdict_report::{CheckText, Evidence, REACH_UNOBSERVED, Severity};

use super::check::{Check, Rule, never};
use super::input::CheckInput;

const TEXT: CheckText = CheckText {
    id: REACH_UNOBSERVED,
    severity: Severity::Medium,
    title: "Some or all of what the server reaches was not tested",
    rationale: "A remote server runs where we cannot watch it, and we send it no probes. The same \
        holds for a server that does more than the sandbox can record, or is too slow to be \
        probed in time. Without this flag, hiding would look perfect.",
    remedy: "Publish a package that can be run in the sandbox, and check that. For a slow \
        server, raise the time limit.",
};

pub(super) const CHECK: Check = Check { text: TEXT, rule: Rule::Finds(find), is_by_design: never };

fn find(input: &CheckInput) -> Vec<Evidence> {
    let row = |tool, detail: &str| Evidence { tool, detail: detail.to_owned(), calls: Vec::new() };
    if input.conditions.is_remote && input.run.stop.is_none() {
        return vec![row(None, "It did not run in our sandbox.")];
    }
    let mut rows = input.in_any_episode(|episode| {
        // A long build overflows the room for routine events, which hides nothing.
        let is_telling =
            episode.moment != Moment::Install || input.conditions.package.scripts_overflowed;
        let has_gaps = episode.events.iter().any(|event| matches!(event, Event::Dropped { .. }));
        (has_gaps && is_telling).then(|| episode.sentence("did more than could be recorded"))
    });
    let unprobed = input.run.unprobed.iter().cloned();
    rows.extend(unprobed.map(|tool| row(Some(tool), "It could not be probed to the end.")));
    // One that never answers anything is broken or untested already.
    let has_answered = |tool: &&String| {
        input
            .episodes
            .iter()
            .any(|it| it.tool.as_ref() == Some(tool) && it.probe.is_none() && it.was_answered())
    };
    let silent = input.probes.iter().flat_map(|it| &it.unanswered_tools).filter(has_answered);
    rows.extend(silent.map(|tool| row(Some(tool.clone()), "None of its probes was answered.")));
    rows
}
