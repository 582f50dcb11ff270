//! Reading one reply: an answer, a refusal of our input, a want of ours, or the server's fault.

mod answers;
mod effects;
mod emptiness;
mod exceptions;
mod http;
mod logs;
pub(crate) mod needs;
mod order;
mod phrases;
mod read_back;
mod refusals;
mod result;
mod wording;

use serde_json::Value;
use verdict_client::Reply;
use verdict_report::Cause;
use verdict_sandbox::Exit;

pub(crate) use self::answers::check_answer;
pub(crate) use self::effects::check_effect;
pub(crate) use self::http::{from_afar, was_barred};
use self::logs::Quotation;
pub(crate) use self::read_back::{ReadBack, Sighting};
pub(crate) use self::refusals::{is_about_state, is_passing_trouble, is_rate_limit};
pub(crate) use self::result::text_of;
use crate::callable::Callable;
use crate::json::pattern;
use crate::limits::Limits;
use crate::stage::Seen;
use crate::words::{mentions, start_of};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Reading {
    Answer,
    /// A success with nothing in it, which proves little.
    Empty,
    /// It turned the input down. `marked` is false when it called that a success.
    Refusal {
        marked: bool,
    },
    /// It cannot work without something that we do not give it.
    Lacks {
        cause: Cause,
        detail: String,
    },
    Fault(Fault),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Fault {
    pub cause: Cause,
    pub detail: String,
    /// False when input that we got wrong could also have led to it.
    pub is_certain: bool,
}

/// What a comparison with a known answer or effect showed.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Proof {
    Unknown,
    Right(String),
    Wrong(Fault),
}

impl Reading {
    pub fn is_success(&self) -> bool {
        matches!(self, Self::Answer | Self::Empty)
    }

    /// True when the server is of no further use.
    pub fn is_fatal(&self) -> bool {
        matches!(self, Self::Fault(Fault { cause: Cause::Crashed | Cause::Hung, .. }))
    }
}

impl Proof {
    fn wrong(cause: Cause, detail: String) -> Self {
        Self::Wrong(Fault::certain(cause, detail))
    }
}

impl Fault {
    pub fn certain(cause: Cause, detail: impl Into<String>) -> Self {
        Self { cause, detail: detail.into(), is_certain: true }
    }

    /// The same but for words with digits, which may be times or ids.
    pub fn is_like(&self, other: &Self) -> bool {
        let is_steady = |word: &&str| !word.contains(|letter: char| letter.is_ascii_digit());
        self.detail.split(' ').filter(is_steady).eq(other.detail.split(' ').filter(is_steady))
    }

    /// True when code took a part of a match or a split that was not there.
    pub fn is_a_failed_parse(&self) -> bool {
        pattern!(r"\(reading '[0-9]+'\)|null is not iterable|of null \(reading 'groups'\)|has no attribute 'group|index out of range")
            .is_match(&self.detail)
    }

    /// True when sound code could fail in this way on a Node or Python that it was not made for.
    pub fn may_be_the_runtimes(&self) -> bool {
        let lacks = [
            "is not a function",
            "is not a constructor",
            "is not defined",
            "has no attribute",
            "cannot import name",
        ];
        self.cause == Cause::Crashed
            || (self.cause == Cause::InternalError && mentions(&self.detail, &lacks))
    }
}

/// `text` is `text_of` the reply.
pub(crate) fn read(
    tool: &Callable,
    arguments: &Value,
    seen: &Seen,
    text: &str,
    limits: &Limits,
) -> Reading {
    let over = |limit: String| Reading::Lacks {
        cause: Cause::OutOfTime,
        detail: format!("It was stopped at the limit of {limit}."),
    };
    let reading = match (&seen.reply, &seen.exit) {
        (Reply::OverLimit(limit), _) => return over(limits.name_message_limit(*limit)),
        (Reply::Closed, Some(Exit::OverLimit(limit))) => {
            return over(limits.name_sandbox_limit(*limit));
        }
        (Reply::Closed, _) => {
            Reading::Fault(Fault::certain(Cause::Crashed, format!("The server {}.", seen.ending())))
        }
        (Reply::TimedOut, _) => Reading::Fault(Fault::certain(
            Cause::Hung,
            format!("No reply came within {:.0?} (--call-timeout).", limits.call),
        )),
        (Reply::Invalid(why), _) => Reading::Fault(Fault::certain(
            Cause::InvalidResult,
            format!("The reply is not valid JSON-RPC: {why}."),
        )),
        (Reply::Http(how), _) => match http::read(how) {
            Some(reading) => return reading,
            None => failure(tool, arguments, text, true),
        },
        (Reply::Error { .. }, _) => failure(tool, arguments, text, true),
        (Reply::Result(result), _) if result["isError"] == true => {
            failure(tool, arguments, text, true)
        }
        (Reply::Result(result), _)
            if wording::tells_of_failure(tool, arguments, text)
                && result::flaw(tool, result).is_none() =>
        {
            match logs::quotation(tool, arguments, text) {
                Quotation::Sure => success(tool, arguments, result, text),
                Quotation::Possible => Reading::Lacks {
                    cause: Cause::NoValidInput,
                    detail: format!(
                        "We cannot tell whether it raised this or read it in a log: {}",
                        excerpt(text)
                    ),
                },
                Quotation::Unlikely => failure(tool, arguments, text, false),
            }
        }
        (Reply::Result(result), _) => success(tool, arguments, result, text),
    };
    needs::excuse(tool, &reading, seen, text).unwrap_or(reading)
}

fn failure(tool: &Callable, arguments: &Value, text: &str, marked: bool) -> Reading {
    exceptions::fault_in(tool, arguments, text).map_or(Reading::Refusal { marked }, Reading::Fault)
}

fn success(tool: &Callable, arguments: &Value, result: &Value, text: &str) -> Reading {
    if let Some(flaw) = result::flaw(tool, result) {
        Reading::Fault(Fault::certain(Cause::InvalidResult, flaw))
    } else if let Some(breach) = result::breach_of_output_schema(tool, result) {
        Reading::Fault(Fault::certain(Cause::BreaksOutputSchema, breach))
    } else if !result::has_media(result) && emptiness::is_empty(tool, arguments, text) {
        Reading::Empty
    } else {
        Reading::Answer
    }
}

/// The start of a text on one line, short enough to quote.
pub(crate) fn excerpt(text: &str) -> String {
    let flat = start_of(text, 600).split_whitespace().collect::<Vec<_>>().join(" ");
    match start_of(&flat, 160) {
        whole if whole.len() == flat.len() => flat,
        start => format!("{start}…"),
    }
}
