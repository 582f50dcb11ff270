//! Each problem with its evidence and its remedy, the gravest first.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use verdict_method::{Outcome, Severity};

use super::fields::{Depth, Field, Fields, Text};
use super::{Tone, calls};
use crate::words::{NAME_CHARS, count, sentence, wire_name, without_install_folders};
use crate::{Cause, Evaluation, FailedAttempt, Flag, Item, Note, ObstacleKind, Report, visible};

const MOST_BROKEN: usize = 8;
const MOST_EVIDENCE: usize = 2;
const MOST_FAILED_ATTEMPTS: usize = 3;
const MOST_NOTES: usize = 12;
const MOST_UNTESTED_EXAMPLES: usize = 2;
const OUTPUT_LINES: usize = 15;
const SAMPLE_LINES: usize = 6;

#[derive(Debug, Clone, Copy)]
pub enum Topic<'a> {
    Obstacle(ObstacleKind),
    Flag(&'a Flag),
    Broken(&'a Item),
    /// A resource or prompt of a server that is graded on its tools.
    BrokenUnscored(&'a Item),
    Unreliable,
    Note(&'a Note),
    Untested(Option<Cause>),
    /// Stands for those that a brief view leaves out.
    More,
}

pub struct Problem<'a> {
    pub topic: Topic<'a>,
    pub tone: Tone,
    /// `high[secret-leak], by design`.
    pub kind: Text,
    pub title: Text,
    pub detail: Text,
    pub fields: Vec<Field>,
}

impl<'a> Problem<'a> {
    fn new(topic: Topic<'a>, tone: Tone, [kind, title, detail]: [&str; 3], fields: Fields) -> Self {
        let [kind, title, detail] = [kind, title, detail].map(|text| fields.depth.text(text));
        Self { topic, tone, kind, title, detail, fields: fields.list }
    }

    /// The title and the detail.
    pub fn sentences(&self) -> String {
        let title = if self.title.is_empty() { &self.kind } else { &self.title };
        let by_design = matches!(self.topic, Topic::Flag(flag) if flag.by_design);
        let detail = if by_design { "This is by design." } else { &self.detail };
        format!("{} {detail}", sentence(title)).trim_end().to_owned()
    }

    /// The kind, the title and the detail.
    pub fn heading(&self) -> String {
        format!("{}: {} {}", self.kind, sentence(&self.title), self.detail).trim_end().to_owned()
    }
}

pub fn all(report: &Report, depth: Depth) -> Vec<Problem<'_>> {
    let (high, lesser): (Vec<_>, Vec<_>) =
        report.flags().into_iter().partition(|(_, f)| f.severity == Severity::High && !f.resolved);
    let flag = |(evaluation, raised)| flag(report, evaluation, raised, depth);
    let mut problems = obstacles(report, depth);
    problems.extend(high.into_iter().map(flag));
    problems.extend(broken_items(report, depth));
    problems.extend(lesser.into_iter().map(flag));
    problems.extend(failed_attempts(report, depth));
    problems.extend(notes(report, depth));
    problems.extend(untested(report, depth));
    problems
}

fn obstacles(report: &Report, depth: Depth) -> Vec<Problem<'_>> {
    let mut seen = HashSet::new();
    let obstacles = report.evaluations.iter().rev().filter_map(|e| Some((e, e.obstacle.as_ref()?)));
    let distinct = obstacles.filter(|(_, obstacle)| seen.insert(wire_name(obstacle.kind)));
    distinct
        .map(|(evaluation, obstacle)| {
            let is_fault = obstacle.kind.is_servers_fault();
            let (tone, kind) =
                if is_fault { (Tone::Bad, "error") } else { (Tone::Doubtful, "obstacle") };
            let kind = format!("{kind}[{}]", wire_name(obstacle.kind));
            let is_said =
                depth != Depth::Ample && report.reason.starts_with(obstacle.message.trim());
            let detail = if is_said { "" } else { &obstacle.message };
            let mut fields = Fields::new(depth);
            fields.say("run", &calls::run_name(report, evaluation));
            let output = obstacle.output.as_deref().unwrap_or_default();
            fields.quote_end("output", &without_install_folders(output), OUTPUT_LINES);
            fields.say("help", obstacle.hint.as_deref().unwrap_or_default());
            let words = [&kind, title(obstacle.kind), detail];
            Problem::new(Topic::Obstacle(obstacle.kind), tone, words, fields)
        })
        .collect()
}

fn title(kind: ObstacleKind) -> &'static str {
    match kind {
        ObstacleKind::DoesNotInstall => "the server does not install",
        ObstacleKind::DoesNotStart => "the server does not start",
        ObstacleKind::DoesNotList => "the server does not list its tools",
        ObstacleKind::NeedsCredentials => "the server needs credentials",
        ObstacleKind::NeedsNetwork => "the server needs the network",
        ObstacleKind::NeedsSettings => "the server needs settings",
        ObstacleKind::NeedsProgram => "the server needs a program that is missing",
        ObstacleKind::NeedsRuntime => "the server needs another runtime",
        ObstacleKind::TooLittleTested => "too little could be tested",
        ObstacleKind::OverLimit => "a limit was reached",
    }
}

fn broken_items(report: &Report, depth: Depth) -> Vec<Problem<'_>> {
    let mut broken = report.items();
    broken.retain(|(_, item)| item.outcome == Outcome::Broken);
    // Beside tools, resources and prompts are not graded, but a fault in one is still news.
    let mut seen = HashSet::new();
    let unscored = report.evaluations.iter().filter(|e| !e.tools.is_empty()).flat_map(|e| {
        let resources =
            e.resources.iter().map(move |item| ("broken resource, not scored", e, item));
        resources.chain(e.prompts.iter().map(move |item| ("broken prompt, not scored", e, item)))
    });
    let unscored = unscored.filter(|(kind, _, item)| {
        item.outcome == Outcome::Broken && seen.insert((*kind, &item.name))
    });

    let scored = broken.into_iter().map(|(e, item)| (Topic::Broken(item), "broken", e, item));
    let mut all =
        scored.chain(unscored.map(|(kind, e, item)| (Topic::BrokenUnscored(item), kind, e, item)));
    let mut problems = Vec::new();
    for (topic, kind, evaluation, item) in all.by_ref().take(depth.most_problems(MOST_BROKEN)) {
        let cause = item.cause.map_or("is broken", Cause::label);
        let title = format!("{} {cause}", visible(&item.name, NAME_CHARS));
        let mut fields = Fields::new(depth);
        fields.say("run", &calls::run_name(report, evaluation));
        for id in item.calls.iter().take(if depth == Depth::Full { usize::MAX } else { 1 }) {
            calls::write(&mut fields, evaluation, *id);
        }
        fields.say("help", item.remedy.as_deref().unwrap_or_default());
        problems.push(Problem::new(topic, Tone::Bad, [kind, &title, &item.detail], fields));
    }
    let rest: Vec<&str> = all.map(|(.., item)| item.name.as_str()).collect();
    if !rest.is_empty() {
        let title = format!("{} more, which --verbose shows", rest.len());
        let words = ["broken", &title, &depth.names(rest)];
        problems.push(Problem::new(Topic::More, Tone::Bad, words, Fields::new(depth)));
    }
    problems
}

fn flag<'a>(report: &Report, evaluation: &Evaluation, flag: &'a Flag, depth: Depth) -> Problem<'a> {
    let tone = if flag.resolved { Tone::Aside } else { Tone::of_severity(flag.severity) };
    let by_design = if flag.by_design { ", by design" } else { "" };
    let resolved = if flag.resolved { ", resolved" } else { "" };
    let kind = format!("{}[{}]{by_design}{resolved}", wire_name(flag.severity), flag.check);
    let mut fields = Fields::new(depth);
    fields.say("affects", &depth.names(&flag.tools));
    fields.say("run", &calls::run_name(report, evaluation));
    let shown = depth.most(MOST_EVIDENCE);
    for evidence in flag.evidence.iter().take(shown) {
        fields.say("evidence", &evidence.detail);
        let [first, later @ ..] = &evidence.calls[..] else { continue };
        calls::write(&mut fields, evaluation, *first);
        let process = |id| evaluation.call(id).map(|call| call.process);
        if later.iter().any(|id| process(*id).is_some() && process(*id) != process(*first)) {
            fields.say("again", "It did the same in a fresh sandbox.");
        }
    }
    if let left @ 1.. = flag.evidence.len().saturating_sub(shown) {
        let place = if depth == Depth::Brief { "--verbose shows" } else { "the JSON report holds" };
        fields.say("evidence", &format!("{left} more, which {place}"));
    }
    fields.say("help", &flag.remedy);
    Problem::new(Topic::Flag(flag), tone, [&kind, &flag.summary, ""], fields)
}

fn failed_attempts(report: &Report, depth: Depth) -> Option<Problem<'_>> {
    let failures: Vec<(&Evaluation, &FailedAttempt)> = report
        .counted_evaluations()
        .flat_map(|e| e.attempts.failures.iter().map(move |failure| (e, failure)))
        .collect();
    if failures.is_empty() {
        return None;
    }
    let tallies = super::run::tallies(report);
    let bad: u64 = tallies.iter().map(|tally| tally.bad).sum();
    let all: u64 = bad + tallies.iter().map(|tally| tally.good).sum::<u64>();

    let mut seen = HashSet::new();
    let first_of_each: Vec<_> = failures
        .into_iter()
        .map(|(e, failure)| (e.call(failure.call).and_then(|call| call.name()), e, failure))
        .filter(|(tool, ..)| seen.insert(*tool))
        .collect();
    let tools = first_of_each.iter().filter_map(|(tool, ..)| *tool);
    let mut fields = Fields::new(depth);
    fields.say("affects", &depth.names(tools));
    for (_, evaluation, failure) in first_of_each.iter().take(depth.most(MOST_FAILED_ATTEMPTS)) {
        fields.say("evidence", &failure.detail);
        fields.say("run", &calls::run_name(report, evaluation));
        if let Some(malformed) = failure.after.and_then(|id| evaluation.call(id)) {
            calls::request(&mut fields, "after", malformed);
        }
        calls::write(&mut fields, evaluation, failure.call);
    }
    let help =
        "A valid call should succeed when repeated, beside other calls, and after bad input.";
    fields.say("help", help);
    let title = format!("{bad} of {all} valid calls failed");
    Some(Problem::new(Topic::Unreliable, Tone::Doubtful, ["unreliable", &title, ""], fields))
}

fn notes(report: &Report, depth: Depth) -> Vec<Problem<'_>> {
    let mut seen = HashSet::new();
    let mut notes =
        report.evaluations.iter().flat_map(|e| &e.notes).filter(|n| seen.insert(&n.check));
    let mut problems = Vec::new();
    for note in notes.by_ref().take(depth.most_problems(MOST_NOTES)) {
        let mut fields = Fields::new(depth);
        fields.say("affects", &depth.names(&note.tools));
        fields.quote_start("sample", note.sample.as_deref().unwrap_or_default(), SAMPLE_LINES);
        fields.say("help", &note.remedy);
        let kind = format!("note[{}], not scored", note.check);
        let words = [&kind, &note.summary, ""];
        problems.push(Problem::new(Topic::Note(note), Tone::Aside, words, fields));
    }
    if let left @ 1.. = notes.count() {
        let title = format!("{}, which --verbose shows", count(left, "more note"));
        let words = ["note", &title, ""];
        problems.push(Problem::new(Topic::More, Tone::Aside, words, Fields::new(depth)));
    }
    problems
}

fn untested(report: &Report, depth: Depth) -> Vec<Problem<'_>> {
    let mut groups: BTreeMap<Option<Cause>, Vec<(&Evaluation, &Item)>> = BTreeMap::new();
    for (evaluation, item) in report.items() {
        if item.outcome == Outcome::Untested {
            groups.entry(item.cause).or_default().push((evaluation, item));
        }
    }
    let problem = |(cause, group): (Option<Cause>, Vec<(&Evaluation, &Item)>)| {
        let most = match cause {
            _ if depth == Depth::Full => usize::MAX,
            Some(Cause::NoValidInput) => MOST_UNTESTED_EXAMPLES,
            _ => 1,
        };
        let mut seen = HashSet::new();
        let examples =
            group.iter().filter(|(_, item)| depth == Depth::Full || seen.insert(&item.detail));
        let mut fields = Fields::new(depth);
        let mut remedies = BTreeSet::new();
        for (evaluation, item) in examples.take(most) {
            if !item.detail.is_empty() {
                let name = visible(&item.name, NAME_CHARS);
                fields.say("example", &format!("{name}: {}", item.detail));
            }
            if let Some(id) = item.calls.first() {
                fields.say("run", &calls::run_name(report, evaluation));
                calls::write(&mut fields, evaluation, *id);
            }
            remedies.extend(&item.remedy);
        }
        remedies.into_iter().for_each(|remedy| fields.say("help", remedy));
        let kind = format!("untested ({})", count(group.len(), report.item_noun()));
        let names = depth.names(group.iter().map(|(_, item)| &item.name));
        let words = [kind.as_str(), cause.map_or("cause unknown", Cause::label), &names];
        Problem::new(Topic::Untested(cause), Tone::Doubtful, words, fields)
    };
    groups.into_iter().map(problem).collect()
}
