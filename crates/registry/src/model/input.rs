//! Checks on the text that people type.

use super::limits;
use crate::{Error, Result};

/// Trimmed text with plain line ends. It may be empty. Errors call it `what`.
pub fn optional(what: &str, text: &str, most_chars: usize) -> Result<String> {
    let text = text.trim().replace("\r\n", "\n");
    if text.chars().count() > most_chars {
        return Err(Error::Invalid(format!("{what} is over the limit of {most_chars} characters")));
    }
    match text.chars().find(|c| c.is_control() && !matches!(c, '\n' | '\t')) {
        Some(control) => Err(Error::Invalid(format!(
            "{what} holds the control character {}",
            control.escape_unicode()
        ))),
        None => Ok(text),
    }
}

pub fn required(what: &str, text: &str, most_chars: usize) -> Result<String> {
    Some(optional(what, text, most_chars)?)
        .filter(|text| !text.is_empty())
        .ok_or_else(|| Error::Invalid(format!("{what} is missing")))
}

pub fn line(what: &str, text: &str) -> Result<String> {
    Some(required(what, text, limits::NAME_CHARS)?)
        .filter(|text| !text.contains('\n'))
        .ok_or_else(|| Error::Invalid(format!("{what} must be one line")))
}

pub fn reason(text: &str) -> Result<String> {
    required("the reason", text, limits::REASON_CHARS)
}

pub fn email(text: &str) -> Result<lettre::Address> {
    line("the e-mail address", text)?
        .parse()
        .map_err(|_| Error::invalid("the e-mail address is not of the form name@host"))
}

pub fn page_length(limit: Option<u32>, default: u32) -> Result<u32> {
    Some(limit.unwrap_or(default))
        .filter(|limit| (1..=limits::MOST_PAGE_ENTRIES).contains(limit))
        .ok_or_else(|| {
            Error::Invalid(format!("`limit` is from 1 to {}", limits::MOST_PAGE_ENTRIES))
        })
}
