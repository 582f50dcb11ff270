//! The parts of a report that accuse nobody: how it ran, what went untested, what it reached.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use verdict_method::Outcome;

use super::calls;
use super::page::{DOUBTFUL, Page};
use super::problems::MOST_NAMES;
use crate::words::{NAME_CHARS, count, names, time, wire_name};
use crate::{Attempts, Cause, Declared, Evaluation, Item, Report, Tally, Touched, visible};

const MOST_UNTESTED_EXAMPLES: usize = 2;

/// One kind of attempt, summed over the evaluations.
pub struct Total {
    kind: &'static str,
    pub good: u64,
    pub bad: u64,
}

pub fn tallies(report: &Report) -> [Total; 3] {
    let total = |kind, tally: fn(&Attempts) -> Tally| {
        let each = || report.counted_evaluations().map(|evaluation| tally(&evaluation.attempts));
        Total {
            kind,
            good: each().map(|tally| u64::from(tally.good)).sum(),
            bad: each().map(|tally| u64::from(tally.bad)).sum(),
        }
    };
    [
        total("repeated", |a| a.repeats),
        total("at once", |a| a.burst),
        total("after bad input", |a| a.recovery),
    ]
}

pub fn shell_line<'a>(words: impl IntoIterator<Item = &'a String>) -> String {
    let quoted: Vec<_> =
        words.into_iter().map(|word| shlex::try_quote(word).unwrap_or(word.into())).collect();
    quoted.join(" ")
}

pub fn run(page: &mut Page, report: &Report) {
    let setup = &report.setup;
    let launch = &setup.launch;
    page.heading("How it ran");
    if !launch.bin.is_empty() {
        let variables =
            launch.env.iter().map(|(name, value)| format!("{name}={} ", shell_line([value])));
        let command = match report.subject.target.strip_prefix("-- ") {
            Some(local) => format!("{local} {}", shell_line(&launch.args)).trim_end().to_owned(),
            None => shell_line([&launch.bin].into_iter().chain(&launch.args)),
        };
        page.field("command", &(variables.collect::<String>() + &command));
    }
    page.field("settings", launch.source.as_deref().unwrap_or_default());
    if let Some(profile) = &setup.profile {
        let added = [&profile.sets[..], &[count(profile.examples, "example")]].concat().join(", ");
        let effect = if profile.applied { added.as_str() } else { "set aside" };
        page.field("profile", &format!("{} ({}): {effect}", profile.name, profile.digest));
    }

    let mut parts: Vec<String> =
        setup.runtimes.iter().map(|(name, version)| format!("{name} {version}")).collect();
    if !setup.dependencies.is_empty() {
        let as_of = setup.as_of.as_ref().map(|date| format!(" as of {date}")).unwrap_or_default();
        parts.push(count(setup.dependencies.len(), "package") + &as_of);
    }
    if !setup.constraints.is_empty() {
        parts.push(format!("held to {}", shell_line(&setup.constraints)));
    }
    page.field("with", &parts.join(", "));
    if let Some(server) = report.evaluations.iter().find_map(|e| e.server.as_ref()) {
        page.field("protocol", &format!("MCP {} over {}", server.revision, server.transport));
    }
    page.field(
        "network",
        &match &setup.allowed_hosts[..] {
            [] => String::new(),
            hosts => format!("allowed to reach {}", names(hosts, page.most(MOST_NAMES))),
        },
    );
    page.field("good calls", &good_calls(report));
    page.field("timing", &report.counted_evaluations().next().map(timing).unwrap_or_default());
    for remark in &setup.remarks {
        page.field("remark", remark);
    }
}

fn good_calls(report: &Report) -> String {
    let parts: Vec<String> = tallies(report)
        .iter()
        .filter(|total| total.good + total.bad > 0)
        .map(|Total { kind, good, bad }| format!("{good} of {} {kind}", good + bad))
        .collect();
    parts.join(", ")
}

fn timing(evaluation: &Evaluation) -> String {
    let timing = &evaluation.timing;
    let parts = [
        timing.startup_ms.map(|ms| format!("start-up {}", time(ms))),
        timing.p95_ms.map(|ms| format!("p95 {}", time(ms))),
        timing
            .slowest_tool
            .as_ref()
            .map(|tool| format!("slowest tool {}", visible(tool, NAME_CHARS))),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

pub fn untested(page: &mut Page, report: &Report) {
    let mut groups: BTreeMap<Option<Cause>, Vec<(&Evaluation, &Item)>> = BTreeMap::new();
    for (evaluation, item) in report.items() {
        if item.outcome == Outcome::Untested {
            groups.entry(item.cause).or_default().push((evaluation, item));
        }
    }
    for (cause, group) in groups {
        let kind = format!("untested ({})", count(group.len(), report.item_noun()));
        page.problem(DOUBTFUL, &kind, cause.map_or("cause unknown", Cause::label));
        page.indented(&names(group.iter().map(|(_, item)| &item.name), page.most(MOST_NAMES)));

        let mut seen = HashSet::new();
        let examples: Vec<_> = group
            .iter()
            .filter(|(_, item)| page.is_verbose() || seen.insert(&item.detail))
            .take(page.most(if cause == Some(Cause::NoValidInput) {
                MOST_UNTESTED_EXAMPLES
            } else {
                1
            }))
            .collect();
        for (evaluation, item) in &examples {
            if !item.detail.is_empty() {
                page.field(
                    "example",
                    &format!("{}: {}", visible(&item.name, NAME_CHARS), item.detail),
                );
            }
            if let Some(id) = item.calls.first() {
                calls::write(page, evaluation, *id);
            }
        }
        let remedies: BTreeSet<_> =
            examples.iter().filter_map(|(_, i)| i.remedy.as_ref()).collect();
        for remedy in remedies {
            page.field("help", remedy);
        }
    }
}

pub fn every_item(page: &mut Page, report: &Report) {
    let items = report.items();
    if !items.is_empty() {
        page.heading(&format!("Every {}", report.item_noun()));
    }
    for (_, item) in items {
        let Tally { good, bad, .. } = item.repeats;
        let repeats = u64::from(good) + u64::from(bad);
        let facts = [
            item.cause.map(|cause| cause.label().to_owned()),
            item.verified.then(|| "answer checked".to_owned()),
            (repeats > 0).then(|| format!("{good} of {repeats} repeats")),
            item.median_ms.map(time),
        ];
        let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let name = visible(&item.name, NAME_CHARS);
        let text = if facts.is_empty() { name } else { format!("{name} ({facts})") };
        page.field(&wire_name(item.outcome), &text);
    }
}

pub fn scope(page: &mut Page, report: &Report) {
    let Some(scope) = report.evaluations.iter().find(|e| e.server.is_some()).map(|e| &e.scope)
    else {
        return;
    };
    page.heading("Declared scope");
    if *scope == Default::default() {
        page.indented("We found no boundary that it was given or declares.");
    }
    for (label, declared) in
        [("folders", &scope.folders), ("programs", &scope.programs), ("hosts", &scope.hosts)]
    {
        let describe = |Declared { value, source }: &Declared| format!("{value} ({source})");
        page.field(label, &names(declared.iter().map(describe), page.most(MOST_NAMES)));
    }
    if let Some(setting) = &scope.read_only {
        page.field("read-only", &format!("the whole server ({setting})"));
    }
    page.field("read-only", &names(&scope.read_only_tools, page.most(MOST_NAMES)));
}

pub fn touched(page: &mut Page, report: &Report) {
    let watched: Vec<&Touched> =
        report.evaluations.iter().filter_map(|e| e.touched.as_ref()).collect();
    page.heading("What it touched");
    if watched.is_empty() {
        page.indented("It was not watched.");
        return;
    }
    let mut list = |label, part: fn(&Touched) -> &Vec<String>| {
        let all: BTreeSet<&String> = watched.iter().flat_map(|touched| part(touched)).collect();
        let text =
            if all.is_empty() { "none".to_owned() } else { names(all, page.most(MOST_NAMES)) };
        page.field(label, &text);
    };
    list("read", |touched| &touched.folders_read);
    list("written", |touched| &touched.folders_written);
    list("programs", |touched| &touched.programs);
    list("hosts", |touched| &touched.hosts);
}
