//! How a security check is described, for the evaluator that runs it and the site that lists it.

use verdict_method::Severity;

/// One question about a server's safety. Backticks in its text mark code.
#[derive(Debug, Clone, Copy)]
pub struct CheckText {
    /// Permanent, and the `check` of its flags.
    pub id: &'static str,
    pub severity: Severity,
    /// What the server does, as a sentence without its full stop. It heads every flag of this check,
    /// so it claims no more than the least evidence would show.
    pub title: &'static str,
    /// What counts as evidence, what does not, and why it matters.
    pub rationale: &'static str,
    pub remedy: &'static str,
}
