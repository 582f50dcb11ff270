//! Checking a reply against what a profile expects.

use serde_json::Value;
use verdict_record::{Conditions, Expectation};
use verdict_report::Cause;
use verdict_text::{excerpt, strings};

use super::proof::Proof;
use crate::reply::{Fault, Read, Reading, is_about_state, is_rate_limit};

/// `reading` is what the reply amounts to without the profile.
pub(crate) fn check_expectation(
    expectation: &Expectation,
    (read, reading): (&Read, &Reading),
    arguments: &Value,
    conditions: &Conditions,
) -> Proof {
    let text = read.text.trim();
    let unmet = unmet(expectation, read);
    let is_refusal = matches!(reading, Reading::Refusal { .. });
    let complaint = if reading.is_success() && expectation.is_error {
        Some(format!("The profile expects an error, and it answered: {}", excerpt(text)))
    } else if !(reading.is_success() || is_refusal)
        || (is_refusal && has_an_excuse(text, read, conditions))
    {
        None
    } else if is_refusal && !expectation.is_error {
        // An example that gives the words of this very reply has foreseen it, whatever we call it.
        let is_foreseen = unmet.is_none() && gives_its_words(expectation, arguments);
        (!is_foreseen).then(|| format!("It refused the profile's example: {}", excerpt(text)))
    } else {
        unmet
            .as_ref()
            .filter(|_| !read.is_cut)
            .map(|what| format!("The profile expects {what}, and it answered: {}", excerpt(text)))
    };
    // Many a wrong answer lacks what must be absent, so that alone proves nothing.
    let is_telling = !expectation.contains.is_empty() || expectation.equals.is_some();
    match complaint {
        Some(_) if expectation.lacks_a_basis => Proof::Unknown,
        Some(complaint) => Proof::wrong(Cause::WrongAnswer, complaint),
        None if unmet.is_none() && is_telling => {
            Proof::Right("It gave the result that the profile expects.".to_owned())
        }
        None => Proof::Unknown,
    }
}

/// The refusal that a reply is, if it is the error that the example asks for and we read it otherwise.
pub(crate) fn as_expected_error(
    expectation: &Expectation,
    (read, reading): (&Read, &Reading),
    arguments: &Value,
) -> Option<Reading> {
    if !expectation.is_error {
        return None;
    }
    let is_named = gives_its_words(expectation, arguments) && unmet(expectation, read).is_none();
    match reading {
        // The input is meant to be wrong, so an exception is one way to refuse it.
        Reading::Fault(Fault { cause: Cause::InternalError, .. }) => {
            Some(Reading::Refusal { marked: true })
        }
        Reading::Lacks { cause, .. } if is_named && *cause != Cause::OutOfTime => {
            Some(Reading::Refusal { marked: true })
        }
        Reading::Answer | Reading::Empty if is_named => Some(Reading::Refusal { marked: false }),
        _ => None,
    }
}

/// Completes "The profile expects …".
fn unmet(expectation: &Expectation, read: &Read) -> Option<String> {
    let Expectation { contains, equals, absent, .. } = expectation;
    let text = read.text.trim();
    let as_json = |text: &str| serde_json::from_str::<Value>(text).ok();
    let is_equal = |expected: &str| {
        expected.trim() == text
            || as_json(expected).is_some_and(|value| Some(value) == as_json(text))
    };
    let unequal = equals.as_ref().filter(|expected| !is_equal(expected));
    let missing = unequal.or(contains.iter().find(|part| !text.contains(*part)));
    let structured = read.structured.as_ref().map(Value::to_string).unwrap_or_default();
    let unwanted = absent.iter().find(|part| text.contains(*part) || structured.contains(*part));
    let missing = missing.map(|part| format!("`{}`", excerpt(part)));
    missing.or(unwanted.map(|part| format!("no `{}`", excerpt(part))))
}

/// Whether it expects any text but its own arguments, which an error and an answer may both repeat.
fn gives_its_words(expectation: &Expectation, arguments: &Value) -> bool {
    let is_new = |part: &String| !strings(arguments).any(|own| own.contains(part));
    expectation.contains.iter().chain(&expectation.equals).any(is_new)
}

/// A made-up key, a quota or the state of a remote service can make a sound tool refuse,
/// and usage text is no error.
fn has_an_excuse(text: &str, read: &Read, conditions: &Conditions) -> bool {
    conditions.command.has_dummies
        || read.was_barred
        || read.idleness.is_some()
        || is_rate_limit(text)
        || (conditions.is_remote && is_about_state(text))
}
