//! Checking a reply against what a profile expects.

use serde_json::Value;
use verdict_record::Expectation;
use verdict_report::Cause;
use verdict_text::excerpt;

use super::proof::Proof;

pub(crate) fn check_expectation(expectation: &Expectation, text: &str) -> Proof {
    let Expectation { contains, equals, .. } = expectation;
    let text = text.trim();
    let as_json = |text: &str| serde_json::from_str::<Value>(text).ok();
    let is_equal = |expected: &str| {
        expected.trim() == text
            || as_json(expected).is_some_and(|value| Some(value) == as_json(text))
    };
    let unmet = equals.as_ref().filter(|expected| !is_equal(expected));
    match unmet.or(contains.iter().find(|part| !text.contains(*part))) {
        Some(expected) => Proof::wrong(
            Cause::WrongAnswer,
            format!(
                "The profile expects `{}`, and it answered: {}",
                excerpt(expected),
                excerpt(text)
            ),
        ),
        None if contains.is_empty() && equals.is_none() => Proof::Unknown,
        None => Proof::Right("It gave the result that the profile expects.".to_owned()),
    }
}
