//! Oracles for tools that compute an answer.

pub mod inverse;
pub mod known;
pub mod programs;
pub mod units;
pub mod zones;
