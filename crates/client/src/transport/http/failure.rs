//! What a failed HTTP request amounts to.

use std::error::Error;
use std::{io, iter};

use crate::http_failure::HttpFailure;
use crate::message::Reply;

pub(super) fn of_error(error: reqwest::Error) -> Reply {
    if !error.is_connect() {
        return Reply::Closed;
    }
    let is_tls = causes(&error).any(|cause| cause.is::<rustls::Error>());
    let cause = if error.is_timeout() { "timed out".to_owned() } else { root_cause(error) };
    if is_tls { HttpFailure::Tls(cause) } else { HttpFailure::Unreachable(cause) }.into()
}

pub(super) fn root_cause(error: reqwest::Error) -> String {
    causes(&error.without_url()).last().map(ToString::to_string).unwrap_or_default()
}

/// `io::Error::source` skips the error that it wraps.
fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    iter::successors(Some(error), |&error| match error.downcast_ref::<io::Error>() {
        Some(error) => error.get_ref().map(|inner| inner as &(dyn Error + 'static)),
        None => error.source(),
    })
}
