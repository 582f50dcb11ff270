//! Reliability and latency, from the scenarios that repeat and disturb working calls.

mod counts;
mod measures;

pub(crate) use self::measures::Measures;
