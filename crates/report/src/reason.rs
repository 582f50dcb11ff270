//! The two sentences at the top of a report: why this grade, and what to beware of.

use std::collections::BTreeSet;
use verdict_method::{Outcome, Score, Severity, rules};

use crate::words::{capitalised, count, names, number, sentence, series, time, wire_name};
use crate::{Basis, Flag, REACH_UNOBSERVED, Report};

pub fn reason(report: &Report) -> String {
    let Some(score) = &report.score else {
        return why_ungraded(report);
    };
    let stopped: Vec<&str> = report
        .counted_evaluations()
        .filter_map(|evaluation| evaluation.obstacle.as_ref())
        .filter(|obstacle| obstacle.kind.is_servers_fault())
        .map(|obstacle| obstacle.message.as_str())
        .collect();
    let runs = report.counted_evaluations().count();
    if stopped.len() == runs {
        return sentence(stopped[runs - 1]);
    }

    let mut clauses = Vec::new();
    if score.composite < score.sub_scores.weighted_sum() {
        clauses.push(format!("a high flag caps the score at {}", rules::HIGH_FLAG_CAP));
    }
    if !stopped.is_empty() {
        clauses.push(format!("{} of {runs} runs failed before any call", stopped.len()));
    }
    clauses.extend(stand_in(report));
    clauses.extend(outcomes(report));
    clauses.extend(measures(report, score));
    clauses.extend(security(report));
    if score.sub_scores.terms().iter().all(|term| term.points == 100.0) {
        clauses.push("calls were reliable and quick, and no security flag is open".to_owned());
    }
    sentence(&capitalised(clauses.join("; ")))
}

pub fn warning(report: &Report) -> Option<String> {
    let describe = |flag: &Flag| {
        let summary = match flag.summary.trim() {
            "" => format!("The {} check raised a high flag.", flag.check),
            summary => sentence(summary),
        };
        if flag.by_design {
            format!("{summary} This is by design, and still a risk.")
        } else {
            summary
        }
    };
    let warnings: Vec<String> = unresolved_flags(report)
        .filter(|flag| flag.severity == Severity::High)
        .map(describe)
        .collect();
    (!warnings.is_empty()).then(|| warnings.join(" "))
}

fn why_ungraded(report: &Report) -> String {
    let counts = report.counts();
    match report.evaluations.iter().rev().find_map(|evaluation| evaluation.obstacle.as_ref()) {
        Some(obstacle) => obstacle.message.clone(),
        None if counts.total() == 0 => "Nothing was tested.".to_owned(),
        None => format!(
            "Only {} of {} could be judged, and a grade needs half in one run.",
            counts.judged(),
            count(counts.total(), report.item_noun())
        ),
    }
}

fn stand_in(report: &Report) -> Option<String> {
    let run = report.counted_evaluations().last().filter(|it| it.basis == Some(Basis::StandIn))?;
    let titles: BTreeSet<_> = run.apis.descriptions.values().flatten().collect();
    Some(format!(
        "we stood in for its API by {}, and did not contact the real service",
        names(titles, 2)
    ))
}

fn outcomes(report: &Report) -> Option<String> {
    let counts = report.counts();
    let noun = report.item_noun();
    match (counts.worked, counts.total()) {
        (_, 0) => return None,
        (1, 1) => return Some(format!("its one {noun} worked")),
        (2, 2) => return Some(format!("both {noun}s worked")),
        (worked, total) if worked == total => return Some(format!("all {total} {noun}s worked")),
        _ => {}
    }
    let mut parts = vec![format!("{} of {} worked", counts.worked, count(counts.total(), noun))];
    if counts.broken > 0 {
        let items = report.items();
        let broken = items.iter().filter(|(_, item)| item.outcome == Outcome::Broken);
        let verb = if counts.broken == 1 { "is" } else { "are" };
        let which = names(broken.map(|(_, item)| &item.name), 3);
        parts.push(format!("{} {verb} broken ({which})", counts.broken));
    }
    if counts.untested > 0 {
        parts.push(format!("{} could not be tested", counts.untested));
    }
    Some(series(&parts))
}

/// What reliability and latency cost, if anything. Only what was measured is stated as fact.
fn measures(report: &Report, score: &Score) -> Vec<String> {
    let (reliability, latency) = (report.mean(|e| e.reliability), report.mean(|e| e.latency_ms));
    let mut clauses = Vec::new();
    if let Some(good) = reliability.filter(|_| score.sub_scores.reliability < 100.0)
        && good < 100.0
    {
        clauses.push(format!("{}% of attempts failed", number(100.0 - good)));
    }
    if let Some(ms) = latency.filter(|ms| rules::latency_points(*ms) < 100.0) {
        clauses.push(format!("a typical call takes {}", time(ms)));
    }
    clauses.extend(match (reliability, latency) {
        (None, None) => Some("reliability and latency were not measured".to_owned()),
        (None, _) => Some("reliability was not measured".to_owned()),
        (_, None) => Some("latency was not measured".to_owned()),
        _ => None,
    });
    clauses
}

fn security(report: &Report) -> Vec<String> {
    let raised: Vec<&Flag> =
        unresolved_flags(report).filter(|flag| flag.check != REACH_UNOBSERVED).collect();
    let tallies: Vec<String> = raised
        .chunk_by(|a, b| a.severity == b.severity)
        .map(|alike| format!("{} {}", alike.len(), wire_name(alike[0].severity)))
        .collect();
    let mut clauses = Vec::new();
    if !raised.is_empty() {
        let noun = if raised.len() == 1 { "flag" } else { "flags" };
        let checks = names(raised.iter().map(|flag| &flag.check), 3);
        clauses.push(format!("it has {} security {noun} ({checks})", series(&tallies)));
    }
    if report.security_untested() {
        clauses.push("security was not tested".to_owned());
    }
    clauses
}

pub fn unresolved_flags(report: &Report) -> impl Iterator<Item = &Flag> {
    report.flags().into_iter().map(|(_, flag)| flag).filter(|flag| !flag.resolved)
}
