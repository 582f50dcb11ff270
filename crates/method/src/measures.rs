//! What one evaluation measures, and the rules that derive it from tool outcomes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Worked,
    Broken,
    Untested,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Functional {
    Fail,
    Partial,
    Pass,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Info,
    Low,
    Medium,
    High,
}

/// All that a score may know of one evaluation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Measures {
    pub functional: Functional,
    pub reliability: Option<f64>,
    pub latency_ms: Option<f64>,
    pub flags: Vec<FlagWeight>,
}

/// All that a score may know of one flag.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct FlagWeight {
    pub severity: Severity,
    #[serde(default)]
    pub resolved: bool,
}

/// How many tools ended each way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct OutcomeCounts {
    pub worked: usize,
    pub broken: usize,
    pub untested: usize,
}

impl OutcomeCounts {
    pub fn judged(self) -> usize {
        self.worked + self.broken
    }

    pub fn total(self) -> usize {
        self.judged() + self.untested
    }

    /// `None` when fewer than half the tools were judged, which gives no grade.
    pub fn functional(self) -> Option<Functional> {
        if self.judged() == 0 || self.judged() * 2 < self.total() {
            None
        } else if self.broken == 0 {
            Some(Functional::Pass)
        } else if self.broken * 2 >= self.judged() {
            Some(Functional::Fail)
        } else {
            Some(Functional::Partial)
        }
    }

    pub fn is_provisional(self) -> bool {
        self.judged() * 4 < self.total() * 3
    }
}

impl FromIterator<Outcome> for OutcomeCounts {
    fn from_iter<I: IntoIterator<Item = Outcome>>(outcomes: I) -> Self {
        let mut counts = Self::default();
        for outcome in outcomes {
            match outcome {
                Outcome::Worked => counts.worked += 1,
                Outcome::Broken => counts.broken += 1,
                Outcome::Untested => counts.untested += 1,
            }
        }
        counts
    }
}

/// The share of good attempts, 0 to 100, or `None` when there were none.
pub fn reliability(good: u32, bad: u32) -> Option<f64> {
    let attempts = f64::from(good) + f64::from(bad);
    (attempts > 0.0).then(|| 100.0 * f64::from(good) / attempts)
}

/// Latency is the median of each tool's median.
pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut sorted: Vec<f64> = values.into_iter().collect();
    sorted.sort_by(f64::total_cmp);
    let upper = *sorted.get(sorted.len() / 2)?;
    Some(sorted[(sorted.len() - 1) / 2].midpoint(upper))
}
