//! Changes in the score. Reliability and latency vary from run to run, so only a change that
//! noise does not explain counts for or against.

use verdict_method::{Score, rules};

use super::{Change, Effect, Kind};
use crate::view::{Mark, tallies};
use crate::words::{number, time};
use crate::{Evaluation, Obstacle, Report};

/// Standard errors that chance exceeds in one direction one time in twenty.
const CHANCE: f64 = 1.645;
/// Assumed of a report that states its reliability but not its attempts.
const USUAL_ATTEMPTS: f64 = 100.0;
/// A busy machine can come near both.
const SLOWER_TIMES: f64 = 2.0;
const SLOWER_BY_MS: f64 = 250.0;

pub fn changes(old: &Report, new: &Report) -> Vec<Change> {
    let mut changes = Vec::from_iter(grade(old, new));
    if let (Some(before), Some(after)) = (&old.score, &new.score) {
        changes.extend(parts(old, new, before, after));
    }
    changes
}

fn grade(old: &Report, new: &Report) -> Option<Change> {
    let [before, after] =
        [old, new].map(|report| Mark::phrase(report.score.as_ref().map(Mark::of)).1);
    let effect = match (&old.score, &new.score) {
        _ if before == after => return None,
        (Some(_), None) if failure_to_run(old).is_none() => Effect::Regression,
        (None, Some(_)) if failure_to_run(new).is_some() => Effect::Regression,
        // Its parts say whether it is more than noise.
        _ => Effect::Neutral,
    };
    let change = Change::new(Kind::Score, "composite", effect, format!("{before} → {after}"));
    let why = if effect == Effect::Regression { new.reason.as_str() } else { "" };
    Some(change.between(&old.score, &new.score).with("why", why))
}

fn parts(old: &Report, new: &Report, before: &Score, after: &Score) -> Vec<Change> {
    let pairs = before.sub_scores.terms().into_iter().zip(after.sub_scores.terms());
    let both = |measure: fn(&Evaluation) -> Option<f64>| old.mean(measure).zip(new.mean(measure));
    let mut changes = Vec::new();
    for (was, is) in pairs.filter(|(was, is)| was.points != is.points) {
        let measures = match is.name {
            "reliability" => both(|e| e.reliability),
            "latency" => both(|e| e.latency_ms),
            _ => None,
        };
        let (is_real, basis) = match (is.name, measures) {
            ("reliability", Some((a, b))) => {
                let basis = format!("{}% → {}% of attempts were good", number(a), number(b));
                (is_beyond_chance([(a, attempts(old)), (b, attempts(new))]), basis)
            }
            ("latency", Some((a, b))) => {
                let (quick, slow) = (a.min(b), a.max(b));
                let is_real = slow >= quick * SLOWER_TIMES && slow - quick >= SLOWER_BY_MS;
                (is_real, format!("median {} → {}", time(a), time(b)))
            }
            ("reliability" | "latency", _) => {
                let basis = format!("not measured in one, which counts as {}", rules::NOT_MEASURED);
                (false, basis)
            }
            // The flags themselves are judged.
            ("security", _) => (false, String::new()),
            _ => (true, failure_to_run(new).map(|o| o.message.clone()).unwrap_or_default()),
        };
        let effect = match is_real {
            false => Effect::Neutral,
            true if is.points < was.points => Effect::Regression,
            true => Effect::Improvement,
        };
        let is_noise = !is_real && measures.is_some();
        let summary = format!(
            "{} {:.1} → {:.1}{}",
            is.name,
            was.points,
            is.points,
            if is_noise { ", within noise" } else { "" }
        );
        let change = Change::new(Kind::Score, is.name, effect, summary);
        changes.push(change.between(was.points, is.points).with("from", &basis));
    }
    changes
}

/// A test of two proportions, each given as a percentage and a number of attempts.
fn is_beyond_chance([(a, of_a), (b, of_b)]: [(f64, f64); 2]) -> bool {
    let pooled = (a * of_a + b * of_b) / (of_a + of_b);
    let error = (pooled * (100.0 - pooled) * (1.0 / of_a + 1.0 / of_b)).sqrt();
    (a - b).abs() > CHANCE * error
}

fn attempts(report: &Report) -> f64 {
    match tallies(report).iter().map(|total| total.good + total.bad).sum::<u64>() {
        0 => USUAL_ATTEMPTS,
        attempts => attempts as f64,
    }
}

fn failure_to_run(report: &Report) -> Option<&Obstacle> {
    let mut obstacles = report.evaluations.iter().filter_map(|e| e.obstacle.as_ref());
    obstacles.find(|obstacle| obstacle.kind.is_servers_fault())
}
