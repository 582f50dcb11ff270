//! Each problem with its evidence and its remedy, the gravest first.

use std::collections::HashSet;

use verdict_method::{Outcome, Severity};

use super::calls;
use super::page::{ASIDE, BAD, DOUBTFUL, Page};
use crate::words::{NAME_CHARS, count, names, wire_name};
use crate::{Evaluation, FailedAttempt, Flag, Item, ObstacleKind, Report, visible};

const MOST_BROKEN: usize = 8;
const MOST_EVIDENCE: usize = 2;
const MOST_FAILED_ATTEMPTS: usize = 3;
const MOST_NOTES: usize = 12;
pub const MOST_NAMES: usize = 8;
const OUTPUT_LINES: usize = 15;
const SAMPLE_LINES: usize = 3;

pub fn write(page: &mut Page, report: &Report) {
    let (high, lesser): (Vec<_>, Vec<_>) =
        report.flags().into_iter().partition(|(_, f)| f.severity == Severity::High && !f.resolved);
    obstacles(page, report);
    for (evaluation, raised) in high {
        flag(page, evaluation, raised);
    }
    broken_items(page, report);
    for (evaluation, raised) in lesser {
        flag(page, evaluation, raised);
    }
    failed_attempts(page, report);
    notes(page, report);
}

fn obstacles(page: &mut Page, report: &Report) {
    let mut seen = HashSet::new();
    for obstacle in report.evaluations.iter().filter_map(|e| e.obstacle.as_ref()) {
        if !seen.insert(wire_name(obstacle.kind)) {
            continue;
        }
        let (style, kind) =
            if obstacle.kind.is_servers_fault() { (BAD, "error") } else { (DOUBTFUL, "obstacle") };
        page.problem(style, &format!("{kind}[{}]", wire_name(obstacle.kind)), title(obstacle.kind));
        if !report.reason.starts_with(obstacle.message.trim()) {
            page.indented(&obstacle.message);
        }
        page.quote_end("output", obstacle.output.as_deref().unwrap_or_default(), OUTPUT_LINES);
        page.field("help", obstacle.hint.as_deref().unwrap_or_default());
    }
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

fn broken_items(page: &mut Page, report: &Report) {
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

    let mut all = broken.into_iter().map(|(e, item)| ("broken", e, item)).chain(unscored);
    for (kind, evaluation, item) in all.by_ref().take(page.most(MOST_BROKEN)) {
        broken_item(page, kind, evaluation, item);
    }
    let rest: Vec<&str> = all.map(|(.., item)| item.name.as_str()).collect();
    if !rest.is_empty() {
        page.problem(BAD, "broken", &format!("{} more, which --verbose shows", rest.len()));
        page.indented(&names(rest, MOST_NAMES));
    }
}

fn broken_item(page: &mut Page, kind: &str, evaluation: &Evaluation, item: &Item) {
    let cause = item.cause.map_or("is broken", |cause| cause.label());
    page.problem(BAD, kind, &format!("{} {cause}", visible(&item.name, NAME_CHARS)));
    page.indented(&item.detail);
    for id in item.calls.iter().take(page.most(1)) {
        calls::write(page, evaluation, *id);
    }
    page.field("help", item.remedy.as_deref().unwrap_or_default());
}

fn flag(page: &mut Page, evaluation: &Evaluation, flag: &Flag) {
    let style = match flag.severity {
        _ if flag.resolved => ASIDE,
        Severity::High => BAD,
        Severity::Medium => DOUBTFUL,
        Severity::Low | Severity::Info => ASIDE,
    };
    let by_design = if flag.by_design { ", by design" } else { "" };
    let resolved = if flag.resolved { ", resolved" } else { "" };
    let kind = format!("{}[{}]{by_design}{resolved}", wire_name(flag.severity), flag.check);
    page.problem(style, &kind, &flag.summary);
    page.field("affects", &names(&flag.tools, page.most(MOST_NAMES)));
    let shown = page.most(MOST_EVIDENCE);
    for evidence in flag.evidence.iter().take(shown) {
        page.field("evidence", &evidence.detail);
        let [first, later @ ..] = &evidence.calls[..] else { continue };
        calls::write(page, evaluation, *first);
        let process = |id| evaluation.call(id).map(|call| call.process);
        if later.iter().any(|id| process(*id).is_some() && process(*id) != process(*first)) {
            page.field("again", "It did the same in a fresh sandbox.");
        }
    }
    if let left @ 1.. = flag.evidence.len().saturating_sub(shown) {
        page.field("evidence", &format!("{left} more, which --verbose shows"));
    }
    page.field("help", &flag.remedy);
}

fn failed_attempts(page: &mut Page, report: &Report) {
    let failures: Vec<(&Evaluation, &FailedAttempt)> = report
        .counted_evaluations()
        .flat_map(|e| e.attempts.failures.iter().map(move |failure| (e, failure)))
        .collect();
    if failures.is_empty() {
        return;
    }
    let tallies = super::summary::tallies(report);
    let bad: u64 = tallies.iter().map(|tally| tally.bad).sum();
    let all: u64 = bad + tallies.iter().map(|tally| tally.good).sum::<u64>();
    page.problem(DOUBTFUL, "unreliable", &format!("{bad} of {all} valid calls failed"));

    let mut seen = HashSet::new();
    let first_of_each: Vec<_> = failures
        .into_iter()
        .map(|(e, failure)| (e.call(failure.call).and_then(|call| call.name()), e, failure))
        .filter(|(tool, ..)| seen.insert(*tool))
        .collect();
    let tools = first_of_each.iter().filter_map(|(tool, ..)| *tool);
    page.field("affects", &names(tools, page.most(MOST_NAMES)));
    for (_, evaluation, failure) in first_of_each.iter().take(page.most(MOST_FAILED_ATTEMPTS)) {
        page.field("evidence", &failure.detail);
        if let Some(malformed) = failure.after.and_then(|id| evaluation.call(id)) {
            calls::request(page, "after", malformed);
        }
        calls::write(page, evaluation, failure.call);
    }
    let help =
        "A valid call should succeed when repeated, beside other calls, and after bad input.";
    page.field("help", help);
}

fn notes(page: &mut Page, report: &Report) {
    let mut seen = HashSet::new();
    let mut notes =
        report.evaluations.iter().flat_map(|e| &e.notes).filter(|n| seen.insert(&n.check));
    for note in notes.by_ref().take(page.most(MOST_NOTES)) {
        page.problem(ASIDE, &format!("note[{}], not scored", note.check), &note.summary);
        page.field("affects", &names(&note.tools, page.most(MOST_NAMES)));
        page.quote_start("sample", note.sample.as_deref().unwrap_or_default(), SAMPLE_LINES);
        page.field("help", &note.remedy);
    }
    if let left @ 1.. = notes.count() {
        page.problem(
            ASIDE,
            "note",
            &format!("{}, which --verbose shows", count(left, "more note")),
        );
    }
}
