//! Holding a server to its approval.

use std::collections::BTreeSet;

use jiff::civil::Date;
use serde_json::Value;
use verdict_report::diff::{Change, definition_changes, instructions_change};
use verdict_report::words::{capitalised, names, sentence};

use super::file::{Acceptance, Approval, Approvals, Tool};
use super::observed;
use crate::audit::servers::{Server, State};

const MOST_NAMES: usize = 12;

impl Approvals {
    /// Why it is not as approved, each a sentence. Empty too for one that was not looked at.
    pub fn objections(&self, server: &Server, today: Date) -> Vec<String> {
        if matches!(server.state, State::Waiting | State::Disabled | State::Failed(_)) {
            return Vec::new();
        }
        let now = observed::approval(server);
        let against = |approved: &Approval| {
            let mut all = changes(approved, &now);
            for (finding, tools) in observed::findings(server) {
                all.extend(unaccepted(&approved.accept, &finding, &tools, today));
            }
            all
        };
        // A package can be approved twice, with other settings.
        let fewest = self.of_target(&now).map(against).min_by_key(Vec::len);
        let objections = fewest.unwrap_or_else(|| vec!["it is not in the file".to_owned()]);
        objections.into_iter().map(|text| sentence(&capitalised(text))).collect()
    }

    pub(super) fn of_target<'a>(&'a self, now: &'a Approval) -> impl Iterator<Item = &'a Approval> {
        // An entry that names no target is known by its name alone.
        self.servers
            .iter()
            .filter(|it| it.target == now.target && (!now.target.is_empty() || it.name == now.name))
    }
}

fn changes(was: &Approval, now: &Approval) -> Vec<String> {
    if let (None, Some(reason)) = (&was.not_run, &now.not_run) {
        return vec![format!("it could not be compared, since {reason}")];
    }
    let mut changes = Vec::new();
    for (what, was, now) in [
        ("version", &was.version, &now.version),
        ("digest", &was.digest, &now.digest),
        ("settings", &was.settings, &now.settings),
    ] {
        let [before, after] = [was, now].map(|it| it.as_deref().unwrap_or("none"));
        changes
            .extend((was != now).then(|| format!("its {what} changed from {before} to {after}")));
    }
    changes.extend(
        instructions_change(Some(&was.instructions), Some(&now.instructions)).map(|it| it.line()),
    );
    let mut approved: Vec<&Tool> = was.tools.iter().collect();
    for tool in &now.tools {
        match approved.iter().position(|it| it.name == tool.name).map(|at| approved.remove(at)) {
            Some(old) => {
                let all = definition_changes(&tool.name, &whole(old), &whole(tool));
                changes.extend(all.iter().map(Change::line).map(|line| format!("changed: {line}")));
            }
            None => changes.push(format!("the tool {} is new: {}", tool.name, tool.description)),
        }
    }
    let gone = names(approved.iter().map(|tool| &tool.name), MOST_NAMES);
    changes.extend((!gone.is_empty()).then(|| format!("it no longer lists {gone}")));
    // Less reach is no change: a run that is cut short sees less.
    for (verb, was, now) in [
        ("reaches", &was.reach.hosts, &now.reach.hosts),
        ("runs", &was.reach.programs, &now.reach.programs),
        ("reads in", &was.reach.folders_read, &now.reach.folders_read),
        ("writes in", &was.reach.folders_written, &now.reach.folders_written),
    ] {
        let new = names(now.difference(was), MOST_NAMES);
        changes.extend((!new.is_empty()).then(|| format!("it now {verb} {new}")));
    }
    changes
}

fn whole(tool: &Tool) -> Value {
    let mut definition = tool.definition.clone();
    definition.entry("description").or_insert_with(|| tool.description.as_str().into());
    definition.into()
}

/// The tools that none of these acceptances of a finding names. `None` when they cover it.
pub(super) fn left_uncovered(
    accepted: &[&Acceptance],
    tools: &BTreeSet<String>,
) -> Option<BTreeSet<String>> {
    let is_named = |tool: &String| accepted.iter().any(|it| it.tools.contains(tool));
    let left: BTreeSet<_> = tools.iter().filter(|tool| !is_named(tool)).cloned().collect();
    (accepted.is_empty() || !left.is_empty()).then_some(left)
}

fn unaccepted(
    accept: &[Acceptance],
    finding: &str,
    tools: &BTreeSet<String>,
    today: Date,
) -> Option<String> {
    let own = accept.iter().filter(|it| it.finding == finding);
    let (valid, expired): (Vec<_>, Vec<_>) = own.partition(|it| it.expires >= today);
    let left = left_uncovered(&valid, tools)?;
    let whose =
        if left.is_empty() { String::new() } else { format!(" for {}", names(&left, MOST_NAMES)) };
    Some(match expired.iter().map(|it| it.expires).max() {
        Some(day) if left_uncovered(&expired, &left).is_none() => {
            format!("the acceptance of {finding}{whose} expired after {day}")
        }
        _ => format!("the finding {finding} is not accepted{whose}"),
    })
}
