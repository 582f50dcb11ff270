//! The third rung: what agreement across camps does to confidence. Nothing else moves.

use crate::score::round_half_up;
use crate::{Score, rules};

/// How the camps of builders stand on a score. These are counts of camps, never of people.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Camps {
    pub total: u8,
    pub agreeing: u8,
    pub rejecting: u8,
}

impl Camps {
    pub fn agree(self) -> bool {
        (rules::FEWEST_CAMPS..=self.total).contains(&self.agreeing)
    }

    pub fn reject(self) -> bool {
        !self.agree() && (rules::FEWEST_CAMPS..=self.total).contains(&self.rejecting)
    }

    /// What becomes of the confidence that the evaluations gave.
    pub fn confidence(self, measured: f64) -> f64 {
        let confidence = if self.agree() {
            let share = f64::from(self.agreeing) / f64::from(self.total);
            measured + (rules::CONFIDENCE_CEILING - measured) * rules::AGREEMENT_GAIN * share
        } else if self.reject() {
            rules::REJECTION_FACTOR * measured
        } else {
            measured
        };
        round_half_up(confidence, 100.0)
    }
}

impl Score {
    /// This `rung1.v1` score as `rung3.v1`.
    pub fn with_camps(self, camps: Camps) -> Self {
        let methodology_version = rules::COMMUNITY_VERSION.to_owned();
        Self { confidence: camps.confidence(self.confidence), methodology_version, ..self }
    }
}
