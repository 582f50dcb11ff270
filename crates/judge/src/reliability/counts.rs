//! Whether an attempt was good, bad, or explained by the server's state.

use std::collections::HashSet;

use verdict_report::{CallId, Cause, Tally};
use verdict_text::excerpt;

use crate::model::Role;
use crate::reply::{Read, Reading, is_about_state, is_passing_trouble, is_rate_limit};

pub(super) struct Attempt {
    pub call: CallId,
    pub reading: Reading,
    pub text: String,
    pub was_barred: bool,
}

impl From<&Read> for Attempt {
    fn from(read: &Read) -> Self {
        let Read { call, reading, text, was_barred, .. } = read;
        Self { call: *call, reading: reading.clone(), text: text.clone(), was_barred: *was_barred }
    }
}

/// How one attempt counts.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Count {
    Good,
    Bad(String),
    Explained,
}

impl Count {
    pub fn add_to(&self, tally: &mut Tally) {
        *match self {
            Self::Good => &mut tally.good,
            Self::Bad(_) => &mut tally.bad,
            Self::Explained => &mut tally.explained,
        } += 1;
    }
}

/// A refusal is explained by state only if it lasts: the same call succeeding later shows that it was chance.
pub(super) fn counts(role: Role, attempts: &[Attempt], troubles: &HashSet<String>) -> Vec<Count> {
    let successes = || attempts.iter().map(|attempt| attempt.reading.is_success());
    let (first_success, last_success) =
        (successes().position(|good| good), successes().rposition(|good| good));
    let came_and_went = |text: &str| {
        attempts[..last_success.unwrap_or(0)].iter().any(|earlier| earlier.text == text)
    };
    let count = |(at, attempt): (usize, &Attempt)| {
        let text = &attempt.text;
        let is_chance = last_success.is_some_and(|last| at < last) || came_and_went(text);
        let has_worked = first_success.is_some();
        let is_unexplained = is_chance
            || troubles.contains(text)
            || is_passing_trouble(text)
            || (has_worked && role == Role::Read);
        // A name made from the clock collides now and then; that is still the state's doing.
        let is_state = is_about_state(text) && (!is_chance || role != Role::Read);
        match counts_as(attempt, is_unexplained && !is_state) {
            // A real quota does not lift between two calls in a row.
            Count::Explained if is_chance && is_rate_limit(text) && !attempt.was_barred => {
                Count::Bad(format!("It refused input that had worked: {text}"))
            }
            count => count,
        }
    };
    attempts.iter().enumerate().map(count).collect()
}

pub(super) fn counts_as(attempt: &Attempt, refusal_is_bad: bool) -> Count {
    match &attempt.reading {
        _ if attempt.was_barred => Count::Explained,
        Reading::Answer | Reading::Empty => Count::Good,
        Reading::Fault(fault)
            if fault.cause == Cause::InternalError
                && !refusal_is_bad
                && is_about_state(&attempt.text) =>
        {
            Count::Explained
        }
        Reading::Fault(fault) => Count::Bad(fault.detail.clone()),
        Reading::Lacks { cause: Cause::OutOfTime, detail } if refusal_is_bad => {
            Count::Bad(detail.clone())
        }
        Reading::Refusal { .. } | Reading::Lacks { .. }
            if refusal_is_bad
                && (!is_rate_limit(&attempt.text) || attempt.text.contains("concurren")) =>
        {
            Count::Bad(format!("It refused input that had worked: {}", excerpt(&attempt.text)))
        }
        Reading::Refusal { .. } | Reading::Lacks { .. } => Count::Explained,
    }
}
