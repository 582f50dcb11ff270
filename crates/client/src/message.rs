//! What we ask, and what comes back.

use std::fmt;
use std::time::Duration;

use serde_json::{Value, json};

use crate::{HttpFailure, Limit};

pub const PROGRESS_LIMIT: u32 = 5;

#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub method: String,
    /// Sent as given, well formed or not. `Null` leaves the member out.
    pub params: Value,
    /// Run it as a task, as a legacy tool with `taskSupport: "required"` demands. Modern servers
    /// decide for themselves, so it has no effect on them.
    pub as_task: bool,
    /// Ask for progress. Each report of it starts the timeout again, up to [`PROGRESS_LIMIT`] timeouts in all.
    pub with_progress: bool,
}

impl Request {
    pub fn new(method: impl Into<String>, params: Value) -> Self {
        Self { method: method.into(), params, as_task: false, with_progress: false }
    }

    pub fn tool(name: impl Into<String>, arguments: Value) -> Self {
        Self::new("tools/call", json!({"name": name.into(), "arguments": arguments}))
    }
}

/// The end of one request, after any rounds of input and any task.
#[derive(Clone, Debug, PartialEq)]
pub struct Exchange {
    pub reply: Reply,
    /// From sending the request to the arrival of its last reply, before that is parsed.
    /// Time spent waiting out a rate limit is left out.
    pub elapsed: Duration,
    /// The methods that the server asked of us meanwhile, each once. A legacy server does not say
    /// which call a request belongs to, so all the calls of a burst share those.
    pub asked: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    /// Always an object.
    Result(Value),
    Error {
        code: i64,
        message: String,
        data: Option<Value>,
    },
    /// It bears our id, but is not a valid response. The text says why.
    Invalid(String),
    TimedOut,
    Closed,
    OverLimit(Limit),
    Http(HttpFailure),
}

impl Reply {
    pub(crate) fn invalid(why: &str) -> Self {
        Self::Invalid(why.to_owned())
    }

    pub(crate) fn from_result(result: Value) -> Self {
        if result.is_object() {
            Self::Result(result)
        } else {
            Self::invalid("the result is not an object")
        }
    }

    pub(crate) fn from_error(mut error: Value) -> Self {
        match (error["code"].as_i64(), take(&mut error, "message")) {
            (Some(code), Some(Value::String(message))) => {
                Self::Error { code, message, data: take(&mut error, "data") }
            }
            (_, message) => Self::Invalid(format!(
                "the error lacks an integer code or a text message: {}",
                crate::anomaly::sample(
                    message.as_ref().unwrap_or(&error).as_str().unwrap_or("(no text)")
                )
            )),
        }
    }
}

/// Moves a member out of a value, which need not be an object.
pub(crate) fn take(value: &mut Value, key: &str) -> Option<Value> {
    value.get_mut(key).map(Value::take)
}

impl fmt::Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Result(_) => f.write_str("a result"),
            Self::Error { code, message, .. } => write!(f, "error {code}: {message}"),
            Self::Invalid(why) => write!(f, "an invalid reply: {why}"),
            Self::TimedOut => f.write_str("no reply in time"),
            Self::Closed => f.write_str("the connection closed"),
            Self::OverLimit(limit) => write!(f, "over the limit on {limit}"),
            Self::Http(failure) => failure.fmt(f),
        }
    }
}

impl From<HttpFailure> for Reply {
    fn from(failure: HttpFailure) -> Self {
        Self::Http(failure)
    }
}
