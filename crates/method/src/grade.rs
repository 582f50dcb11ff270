//! The letters.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Ordered from worst to best.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub enum Grade {
    F,
    D,
    C,
    B,
    A,
}
