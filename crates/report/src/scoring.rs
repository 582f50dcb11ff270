//! The part of an evaluation that a score reads, so that any report can be scored again.

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use verdict_method::{FlagWeight, Functional, Measures, Score, Severity};

use crate::Evaluation;

/// It reads from a whole evaluation, or from just these fields, and refuses impossible values.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(expecting = "an evaluation: an object with `functional`")]
pub struct Measured {
    /// It may be null but not absent, so that a misspelt key is an error.
    #[serde(deserialize_with = "Option::deserialize")]
    pub functional: Option<Functional>,
    #[serde(default, deserialize_with = "reliability")]
    pub reliability: Option<f64>,
    #[serde(default, deserialize_with = "latency")]
    pub latency_ms: Option<f64>,
    #[serde(default)]
    pub flags: Vec<FlagWeight>,
}

impl Measured {
    /// `None` for an evaluation that gives no grade.
    pub(crate) fn measures(&self) -> Option<Measures> {
        Some(Measures {
            functional: self.functional?,
            reliability: self.reliability,
            latency_ms: self.latency_ms,
            flags: self.flags.clone(),
        })
    }

    pub fn has_high_flag(&self) -> bool {
        self.flags.iter().any(|flag| flag.severity == Severity::High && !flag.resolved)
    }
}

impl From<&Evaluation> for Measured {
    fn from(evaluation: &Evaluation) -> Self {
        let flags = evaluation.flags.iter();
        Self {
            functional: evaluation.functional,
            reliability: evaluation.reliability,
            latency_ms: evaluation.latency_ms,
            flags: flags
                .map(|f| FlagWeight { severity: f.severity, resolved: f.resolved })
                .collect(),
        }
    }
}

/// The score of the evaluations that give a grade. A high flag in any of them all caps it.
pub fn score(evaluations: &[Measured]) -> Option<Score> {
    let graded: Vec<Measures> = evaluations.iter().filter_map(Measured::measures).collect();
    let score = verdict_method::score(&graded)?;
    Some(if evaluations.iter().any(Measured::has_high_flag) { score.with_cap() } else { score })
}

fn reliability<'de, D: Deserializer<'de>>(input: D) -> Result<Option<f64>, D::Error> {
    match Option::<f64>::deserialize(input)? {
        Some(share) if !(0.0..=100.0).contains(&share) => {
            Err(D::Error::custom(format!("`reliability` is {share}, but must be from 0 to 100")))
        }
        share => Ok(share),
    }
}

fn latency<'de, D: Deserializer<'de>>(input: D) -> Result<Option<f64>, D::Error> {
    match Option::<f64>::deserialize(input)? {
        Some(ms) if ms < 0.0 => {
            Err(D::Error::custom(format!("`latency_ms` is {ms}, but must not be negative")))
        }
        ms => Ok(ms),
    }
}
