//! The sum behind a score, set out so that a reader can redo it by hand.

use std::cmp::Reverse;
use std::collections::HashMap;

use verdict_method::{Measures, Score, SubScores, Term, rules};

use super::{Depth, Mark, Text};
use crate::Measured;
use crate::words::{count, number, series, wire_name};

const MOST_DISTINCT_VALUES: usize = 10;

pub struct Arithmetic {
    pub parts: Vec<Part>,
    /// The weighted sum, before rounding and any cap.
    pub sum: f64,
    /// From the sum to the grade.
    pub conclusion: String,
    pub confidence: f64,
    pub basis: Text,
}

pub struct Part {
    pub term: Term,
    pub product: f64,
    /// Where its points come from.
    pub origin: String,
    /// False when its points say nothing of the server.
    pub is_tested: bool,
}

impl Arithmetic {
    pub fn new(evaluations: &[Measured], score: &Score, depth: Depth) -> Self {
        let graded: Vec<Measures> = evaluations.iter().filter_map(Measured::measures).collect();
        let each: Vec<_> = graded.iter().map(|m| (SubScores::of(m).terms(), origins(m))).collect();
        let part = |(index, term): (usize, Term)| {
            let values =
                each.iter().map(|(terms, origins)| (terms[index].points, &*origins[index]));
            Part {
                term,
                product: term.points * f64::from(term.weight_percent) / 100.0,
                origin: explain_mean(values.collect(), depth.most(MOST_DISTINCT_VALUES)),
                is_tested: true,
            }
        };
        let parts: Vec<Part> = score.sub_scores.terms().into_iter().enumerate().map(part).collect();

        let mut basis = format!("after {}", count(graded.len(), "evaluation"));
        if let left_out @ 1.. = evaluations.len() - graded.len() {
            basis += &format!(", leaving out {left_out} that gave no grade");
        }
        Self {
            sum: parts.iter().map(|part| part.product).sum(),
            parts,
            conclusion: explain_composite(score),
            confidence: score.confidence,
            basis: depth.text(&format!("{basis} (method {})", score.methodology_version)),
        }
    }
}

/// Where one evaluation's points come from, in the order of [`SubScores::terms`].
fn origins(measures: &Measures) -> [String; 4] {
    let missing = || format!("not measured, counts as {}", rules::NOT_MEASURED);
    [
        wire_name(measures.functional),
        measures
            .reliability
            .map_or_else(missing, |r| format!("{}% of attempts were good", number(r))),
        measures.latency_ms.map_or_else(missing, explain_latency),
        explain_security(measures),
    ]
}

fn explain_latency(ms: f64) -> String {
    let [(best_ms, _), .., (last_ms, last_points)] = rules::LATENCY_CURVE;
    let segment = rules::LATENCY_CURVE.array_windows().find(|[_, (end_ms, _)]| ms <= *end_ms);
    let rule = match segment {
        _ if ms <= best_ms => format!("within {best_ms} ms"),
        Some([(start_ms, start), (end_ms, end)]) => {
            format!("between {start} at {start_ms} ms and {end} at {end_ms} ms")
        }
        None => format!("{last_points} × {last_ms} / {}", number(ms)),
    };
    format!("median {} ms, {rule}", number(ms))
}

fn explain_security(measures: &Measures) -> String {
    let mut open: Vec<_> =
        measures.flags.iter().filter(|f| !f.resolved).map(|f| f.severity).collect();
    if open.is_empty() {
        return "no open flag".to_owned();
    }
    open.sort_by_key(|severity| Reverse(*severity));
    let deductions: Vec<String> = open
        .chunk_by(PartialEq::eq)
        .map(|alike| {
            let points = rules::penalty(alike[0]) * alike.len() as f64;
            format!("{points} for {}", count(alike.len(), &format!("{} flag", wire_name(alike[0]))))
        })
        .collect();
    let floor = if SubScores::of(measures).security == 0.0 { ", kept at 0" } else { "" };
    format!("100 less {}{floor}", series(&deductions))
}

/// Groups the evaluations that gave the same points, so that many runs stay readable.
fn explain_mean(values: Vec<(f64, &str)>, most: usize) -> String {
    let mut groups: Vec<(String, Option<&str>, usize)> = Vec::new();
    let mut positions = HashMap::new();
    for (points, origin) in &values {
        let position = *positions.entry(number(*points)).or_insert(groups.len());
        match groups.get_mut(position) {
            Some((_, shared, times)) => {
                *times += 1;
                shared.take_if(|shared| shared != origin);
            }
            None => groups.push((number(*points), Some(origin), 1)),
        }
    }
    if let [(points, origin, _)] = &groups[..] {
        return origin.map_or_else(|| format!("{points} in every evaluation"), str::to_owned);
    }
    let describe = |(points, origin, times): &(String, Option<&str>, usize)| {
        let times = if *times > 1 { format!("{times} × ") } else { String::new() };
        let origin = origin.map(|origin| format!(" ({origin})")).unwrap_or_default();
        format!("{times}{points}{origin}")
    };
    let mut parts: Vec<String> = groups.iter().take(most).map(describe).collect();
    if let rest @ 1.. = groups.iter().skip(most).map(|(.., times)| times).sum::<usize>() {
        parts.push(format!("{rest} more"));
    }
    format!("mean of {}", series(&parts))
}

fn explain_composite(score: &Score) -> String {
    let result = Mark::of(score);
    if score.composite < score.sub_scores.weighted_sum() {
        format!("capped by a high flag at {result}")
    } else if score.capped {
        format!("rounds to {result}, within a high flag's cap of {}", rules::HIGH_FLAG_CAP)
    } else {
        format!("rounds to {result}")
    }
}
