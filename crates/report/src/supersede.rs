//! A grade under a later suite takes the place of the evaluations under earlier ones.

use verdict_method::Severity;

use crate::{Evaluation, Suite};

impl Suite {
    /// The latest that gave a grade. It supersedes every earlier one.
    pub fn of_grade<'a>(evaluations: impl IntoIterator<Item = &'a Evaluation>) -> Option<Self> {
        evaluations.into_iter().filter(|e| e.functional.is_some()).map(|e| e.suite).max()
    }
}

/// Leaves out the evaluations that a later suite supersedes, but for their high flags.
pub(crate) fn supersede(evaluations: Vec<Evaluation>) -> Vec<Evaluation> {
    let latest = Suite::of_grade(&evaluations).unwrap_or_default();
    let kept = |e: Evaluation| if e.suite < latest { only_high_flags(e) } else { Some(e) };
    evaluations.into_iter().filter_map(kept).collect()
}

/// With no grade it enters no average, and its flags still warn and cap.
fn only_high_flags(mut earlier: Evaluation) -> Option<Evaluation> {
    earlier.flags.retain(|flag| flag.severity == Severity::High);
    (!earlier.flags.is_empty()).then(|| Evaluation {
        functional: None,
        reliability: None,
        latency_ms: None,
        tools: Vec::new(),
        resources: Vec::new(),
        prompts: Vec::new(),
        notes: Vec::new(),
        obstacle: None,
        attempts: Default::default(),
        ..earlier
    })
}
