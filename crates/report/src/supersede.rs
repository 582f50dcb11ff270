//! A grade under a later suite takes the place of the evaluations under earlier ones, and one basis that of others.

use verdict_method::Severity;

use crate::{Basis, Evaluation, Suite};

impl Suite {
    /// The latest that gave a grade. It supersedes every earlier one.
    pub fn of_grade<'a>(evaluations: impl IntoIterator<Item = &'a Evaluation>) -> Option<Self> {
        evaluations.into_iter().filter(|e| e.functional.is_some()).map(|e| e.suite).max()
    }
}

impl Basis {
    /// Of the grade that these evaluations give, oldest first.
    pub fn of_evaluations<'a>(all: impl Iterator<Item = &'a Evaluation> + Clone) -> Option<Self> {
        let suite = Suite::of_grade(all.clone());
        Self::of_grade(
            all.filter(|e| e.functional.is_some() && Some(e.suite) == suite).map(|e| e.basis),
        )
    }
}

/// Leaves out the evaluations that are superseded, but for their high flags.
pub(crate) fn supersede(evaluations: Vec<Evaluation>) -> Vec<Evaluation> {
    let latest = Suite::of_grade(&evaluations).unwrap_or_default();
    let basis = Basis::of_evaluations(evaluations.iter());
    let is_superseded = |e: &Evaluation| {
        e.suite < latest || (e.functional.is_some() && !Basis::counts(e.basis, basis))
    };
    let kept = |e: Evaluation| if is_superseded(&e) { only_high_flags(e) } else { Some(e) };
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
