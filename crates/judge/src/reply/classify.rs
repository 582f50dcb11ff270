//! The one classifier of a reply.

use serde_json::Value;
use verdict_record::{Call, Conditions, Exit, Flaw, Reply};
use verdict_report::Cause;
use verdict_text::excerpt;

use super::idleness::{Idleness, idleness, is_help_as_asked};
use super::logs::{self, Quotation};
use super::reading::{Fault, Reading};
use super::{emptiness, exceptions, http, load, result, wording};
use crate::events::ending;
use crate::model::Callable;

/// What the reply amounts to by itself. `whole` is the result with the flaw in its form, if the reply is a result.
pub(super) fn classify(
    tool: &Callable,
    call: &Call,
    whole: Option<(&Value, Option<Flaw>)>,
    text: &str,
    conditions: &Conditions,
) -> Reading {
    let arguments = call.arguments();
    let fault = |cause, detail: String| Reading::Fault(Fault::certain(cause, detail));
    let reading = match (&call.reply, whole) {
        (_, Some((result, _))) if result["isError"] == true => failure(tool, arguments, text, true),
        (_, Some((result, flaw))) => unmarked(tool, arguments, (result, flaw), text),
        (Reply::OverLimit { limit, .. } | Reply::Closed { limit: Some(limit), .. }, _) => {
            let detail = format!("It was stopped at the limit of {limit}.");
            return Reading::Lacks { cause: Cause::OutOfTime, detail };
        }
        (Reply::Closed { exit, is_over_http, .. }, _) => {
            fault(Cause::Crashed, format!("The server {}.", ending_of(*exit, *is_over_http)))
        }
        (Reply::TimedOut, _) if call.was_progressing => {
            let detail =
                "It was still reporting progress when we stopped waiting (--call-timeout)."
                    .to_owned();
            return Reading::Lacks { cause: Cause::OutOfTime, detail };
        }
        (Reply::TimedOut, _) => fault(
            Cause::Hung,
            format!("No reply came within {:.0?} (--call-timeout).", conditions.call_timeout),
        ),
        (Reply::Invalid(why), _) => {
            fault(Cause::InvalidResult, format!("The reply is not valid JSON-RPC: {why}."))
        }
        (Reply::Http { failure: how, said }, _) => match http::read(how, said) {
            Some(reading) => return reading,
            None => failure(tool, arguments, text, true),
        },
        _ => failure(tool, arguments, text, true),
    };
    if !reading.is_success() && load::explains(call, text, conditions) {
        let detail = "It ran out of time while this machine kept it waiting.".to_owned();
        return Reading::Lacks { cause: Cause::OutOfTime, detail };
    }
    reading
}

/// Completes "The server …".
pub(crate) fn ending_of(exit: Option<Exit>, is_over_http: bool) -> String {
    match exit {
        None if is_over_http => "dropped the connection".to_owned(),
        exit => ending(exit),
    }
}

fn failure(tool: &Callable, arguments: &Value, text: &str, marked: bool) -> Reading {
    exceptions::fault_in(tool, arguments, text).map_or(Reading::Refusal { marked }, Reading::Fault)
}

/// A result that calls itself a success.
fn unmarked(
    tool: &Callable,
    arguments: &Value,
    (result, flaw): (&Value, Option<Flaw>),
    text: &str,
) -> Reading {
    let is_readable = flaw.as_ref().is_none_or(|flaw| flaw.cause != Cause::InvalidResult);
    if is_readable
        && wording::tells_of_failure(tool, arguments, text)
        && !is_help_as_asked(tool, text)
    {
        match logs::quotation(tool, arguments, text) {
            Quotation::Sure => {}
            Quotation::Possible => {
                let detail = format!(
                    "We cannot tell whether it raised this or read it in a log: {}",
                    excerpt(text)
                );
                return Reading::Lacks { cause: Cause::NoValidInput, detail };
            }
            Quotation::Unlikely => return failure(tool, arguments, text, false),
        }
    }
    match flaw {
        Some(Flaw { cause, detail }) => Reading::Fault(Fault::certain(cause, detail)),
        None if result::has_media(result) => Reading::Answer,
        None => match idleness(tool, arguments, text) {
            Some(Idleness::Install) => Reading::Lacks {
                cause: Cause::NeedsProgram,
                detail: format!("It only advises installing something: {}", excerpt(text)),
            },
            Some(_) => Reading::Empty,
            None if emptiness::is_empty(tool, arguments, text) => Reading::Empty,
            None => Reading::Answer,
        },
    }
}
