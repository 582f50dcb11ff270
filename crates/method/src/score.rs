//! The arithmetic from measures to a score.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Grade, Measures, Severity, rules};

impl Grade {
    pub fn of(composite: f64) -> Self {
        rules::GRADE_FLOORS
            .iter()
            .find(|(_, floor)| composite >= *floor)
            .map_or(Self::F, |(grade, _)| *grade)
    }
}

impl fmt::Display for Grade {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl FromStr for Grade {
    type Err = &'static str;

    fn from_str(letter: &str) -> Result<Self, Self::Err> {
        rules::GRADE_FLOORS
            .iter()
            .map(|(grade, _)| *grade)
            .find(|grade| grade.to_string().eq_ignore_ascii_case(letter))
            .ok_or("a grade is one of A, B, C, D and F")
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Score {
    pub composite: f64,
    pub grade: Grade,
    /// True whenever a high flag is unresolved.
    pub capped: bool,
    pub confidence: f64,
    pub sub_scores: SubScores,
    pub methodology_version: String,
}

impl Score {
    /// This score while a high flag is unresolved.
    pub fn with_cap(self) -> Self {
        let composite = self.composite.min(rules::HIGH_FLAG_CAP);
        Self { composite, grade: Grade::of(composite), capped: true, ..self }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SubScores {
    pub functional: f64,
    pub reliability: f64,
    pub latency: f64,
    pub security: f64,
}

/// One line of the weighted sum.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Term {
    pub name: &'static str,
    pub points: f64,
    pub weight_percent: u32,
}

impl SubScores {
    /// What one evaluation gives, before averaging and rounding.
    pub fn of(measures: &Measures) -> Self {
        let penalties: f64 = unresolved(measures).map(rules::penalty).sum();
        Self {
            functional: rules::functional_points(measures.functional),
            reliability: measures.reliability.map_or(rules::NOT_MEASURED, |r| r.clamp(0.0, 100.0)),
            latency: measures.latency_ms.map_or(rules::NOT_MEASURED, rules::latency_points),
            security: (100.0 - penalties).max(0.0),
        }
    }

    pub fn terms(&self) -> [Term; 4] {
        let term = |name, points, weight_percent| Term { name, points, weight_percent };
        [
            term("functional", self.functional, rules::FUNCTIONAL_WEIGHT),
            term("reliability", self.reliability, rules::RELIABILITY_WEIGHT),
            term("latency", self.latency, rules::LATENCY_WEIGHT),
            term("security", self.security, rules::SECURITY_WEIGHT),
        ]
    }

    /// The composite before any cap, rounded to one decimal.
    pub fn weighted_sum(&self) -> f64 {
        let sum: f64 = self.terms().iter().map(|t| t.points * f64::from(t.weight_percent)).sum();
        round_half_up(sum / 100.0, 10.0)
    }
}

/// The score of one version of a server, or `None` when there is no evaluation.
pub fn score(evaluations: &[Measures]) -> Option<Score> {
    if evaluations.is_empty() {
        return None;
    }
    let each: Vec<SubScores> = evaluations.iter().map(SubScores::of).collect();
    let mean = |part: fn(&SubScores) -> f64| {
        round_half_up(each.iter().map(part).sum::<f64>() / each.len() as f64, 10.0)
    };
    let sub_scores = SubScores {
        functional: mean(|s| s.functional),
        reliability: mean(|s| s.reliability),
        latency: mean(|s| s.latency),
        security: mean(|s| s.security),
    };
    let composite = sub_scores.weighted_sum();
    let score = Score {
        composite,
        grade: Grade::of(composite),
        capped: false,
        confidence: confidence(evaluations.len()),
        sub_scores,
        methodology_version: rules::METHODOLOGY_VERSION.to_owned(),
    };
    let capped = evaluations.iter().flat_map(unresolved).any(|severity| severity == Severity::High);
    Some(if capped { score.with_cap() } else { score })
}

fn confidence(evaluations: usize) -> f64 {
    let gap = rules::CONFIDENCE_GAP * rules::CONFIDENCE_DECAY.powf(evaluations as f64 - 1.0);
    round_half_up(rules::CONFIDENCE_CEILING - gap, 100.0)
}

fn unresolved(measures: &Measures) -> impl Iterator<Item = Severity> {
    measures.flags.iter().filter(|flag| !flag.resolved).map(|flag| flag.severity)
}

/// Rounds as a reader would by hand: 89.95 is a half, though its nearest float lies below.
pub(crate) fn round_half_up(value: f64, steps_per_unit: f64) -> f64 {
    const FLOAT_ERROR: f64 = 1e-9;
    (value * steps_per_unit + 0.5 + FLOAT_ERROR).floor() / steps_per_unit
}
