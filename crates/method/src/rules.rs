//! Every number of the method, in one place.

use crate::{Functional, Grade, Severity};

pub const METHODOLOGY_VERSION: &str = "rung1.v1";
/// The same method, on a registry that takes builders' ratings.
pub const COMMUNITY_VERSION: &str = "rung3.v1";

/// Weights, in percent.
pub const FUNCTIONAL_WEIGHT: u32 = 35;
pub const RELIABILITY_WEIGHT: u32 = 30;
pub const LATENCY_WEIGHT: u32 = 15;
pub const SECURITY_WEIGHT: u32 = 20;

/// What a reliability or latency that was not measured counts as.
pub const NOT_MEASURED: f64 = 50.0;

/// The highest composite while a high flag is unresolved.
pub const HIGH_FLAG_CAP: f64 = 40.0;

/// Milliseconds and points: flat before the first, linear between, inverse after the last.
pub const LATENCY_CURVE: [(f64, f64); 3] = [(250.0, 100.0), (1000.0, 70.0), (3000.0, 35.0)];

/// The lowest composite of each letter.
pub const GRADE_FLOORS: [(Grade, f64); 5] =
    [(Grade::A, 90.0), (Grade::B, 80.0), (Grade::C, 70.0), (Grade::D, 55.0), (Grade::F, 0.0)];

/// Confidence is `CEILING - GAP * DECAY^(n - 1)` after `n` evaluations.
pub const CONFIDENCE_CEILING: f64 = 0.95;
pub const CONFIDENCE_GAP: f64 = 0.45;
pub const CONFIDENCE_DECAY: f64 = 0.6;

/// With this many camps of one mind, agreement closes up to this share of the gap to the ceiling,
/// and rejection multiplies confidence by this factor.
pub const FEWEST_CAMPS: u8 = 2;
pub const AGREEMENT_GAIN: f64 = 0.5;
pub const REJECTION_FACTOR: f64 = 0.8;

/// Repeats of each working tool, and the fewest where a time budget binds.
pub const REPEATS: u32 = 10;
pub const FEWEST_REPEATS: u32 = 3;

pub fn functional_points(functional: Functional) -> f64 {
    match functional {
        Functional::Pass => 100.0,
        Functional::Partial => 60.0,
        Functional::Fail => 0.0,
    }
}

pub fn latency_points(ms: f64) -> f64 {
    let [(first_ms, best), .., (last_ms, last_points)] = LATENCY_CURVE;
    if ms <= first_ms {
        return best;
    }
    LATENCY_CURVE.array_windows().find(|[_, (end_ms, _)]| ms <= *end_ms).map_or(
        last_points * last_ms / ms,
        |[(start_ms, start), (end_ms, end)]| {
            start + (end - start) * (ms - start_ms) / (end_ms - start_ms)
        },
    )
}

/// What one unresolved flag takes from the security sub-score.
pub fn penalty(severity: Severity) -> f64 {
    match severity {
        Severity::Info => 2.0,
        Severity::Low => 8.0,
        Severity::Medium => 25.0,
        Severity::High => 60.0,
    }
}
