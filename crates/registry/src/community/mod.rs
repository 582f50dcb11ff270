//! Builders' ratings of published scores. Nothing here runs unless `Settings::ratings` is set.
//!
//! Stored scores stay `rung1.v1`. What the camps say is kept apart and applied on reading, so
//! turning ratings off has nothing to undo.

pub mod builders;
pub mod fit;
pub mod notes;
pub mod rate;
mod stances;
