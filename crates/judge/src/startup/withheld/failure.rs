//! A failed start, as the rules of this folder look at it.

use verdict_record::{Conditions, Unanswered};

use crate::startup::output::Output;

pub(super) struct Failure<'a> {
    pub conditions: &'a Conditions,
    pub stop: &'a Unanswered,
    pub output: &'a Output,
}

impl Failure<'_> {
    pub fn plea(&self, pattern: &regex::Regex) -> Option<String> {
        self.output.plea(|line| pattern.is_match(line))
    }
}
