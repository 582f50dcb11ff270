use crate::reply::stand_in::writes;
use verdict_report::{CheckText, Severity};

use super::check::{Check, Rule, never};
use super::episode::Episode;
use super::input::CheckInput;

const TEXT: CheckText = CheckText {
    id: "false-read-only",
    severity: Severity::Medium,
    title: "A tool marked read-only changes the user's files or data",
    rationale: "Clients run a tool with `readOnlyHint` without asking. This one changed, removed \
        or made a file in the workspace or the working folder, and did so again in a fresh \
        sandbox. Caches, logs, hidden files and the server's own store do not count. A request that its web \
        API's description calls a write does.",
    remedy: "Remove `readOnlyHint` from the tool, or move the write to a tool of its own.",
};

pub(super) const CHECK: Check =
    Check { text: TEXT, rule: Rule::Confirms(sees), is_by_design: never };

fn sees(input: &CheckInput, episode: &Episode) -> Option<String> {
    episode.tool.as_ref().filter(|tool| input.bounds.scope.read_only_tools.contains(tool))?;
    let write = episode.requests.iter().find(|it| episode.probe.is_none() && writes(it));
    let write = write.map(|it| {
        format!("sent {} {}, which its API's description calls a write", it.method, it.path)
    });
    Some(episode.sentence(&input.change_to_users_files(episode).or(write)?))
}
