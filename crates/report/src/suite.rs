//! The edition of the tests.

use crate::Basis;
use std::fmt;
use std::num::NonZeroU32;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use verdict_method::Score;

/// The suite that this program's evaluator runs.
pub const SUITE: Suite = Suite(NonZeroU32::MIN.saturating_add(1));

/// The edition of the tests: what is tested, and when a grade is given. It is 1 where absent.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(transparent)]
pub struct Suite(NonZeroU32);

impl Default for Suite {
    fn default() -> Self {
        Self(NonZeroU32::MIN)
    }
}

impl fmt::Display for Suite {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Suite {
    /// Suite 1 is never written, so that what was stored or signed under it keeps its bytes.
    pub fn is_first(&self) -> bool {
        *self == Self::default()
    }
}

/// A score as it is written: with the suite and the basis that it was earned under.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[schemars(rename = "Score")]
#[non_exhaustive]
pub struct SuiteScore {
    #[serde(flatten)]
    pub score: Score,
    #[serde(default, skip_serializing_if = "Suite::is_first")]
    pub suite: Suite,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub basis: Option<Basis>,
}

impl SuiteScore {
    pub fn new(score: Score, suite: Suite, basis: Option<Basis>) -> Self {
        Self { score, suite, basis }
    }
}
