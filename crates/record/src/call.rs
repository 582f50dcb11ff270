//! One request, and all that came of it.

use crate::exchange::Upstream;
use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use verdict_report::{CallId, Cause, Phase};

use crate::activity::Activity;
use crate::decoys::Mark;
use crate::exit::Exit;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Call {
    pub phase: Phase,
    /// Calls with the same number went to the same server process.
    pub process: u32,
    /// The position in the catalogue of what was called. `None` for a request that is made by hand.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub item: Option<usize>,
    /// The earlier call that this one repeats, varies or checks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub follows: Option<CallId>,
    pub method: String,
    pub params: Value,
    /// The values for a resource's template, which `params` holds only inside a URI.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variables: Option<Value>,
    /// What its web API was to do meanwhile.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub upstream: Option<Upstream>,
    /// The stand-in has answered this server by now.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub follows_our_answers: bool,
    pub reply: Reply,
    /// Without `delay_micros`.
    pub micros: u64,
    /// How long the server waited for a processor meanwhile, or was stopped.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub delay_micros: u64,
    /// We stopped waiting while it still reported progress.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub was_progressing: bool,
    /// It asked us for input or a completion on the way.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub asked_us: bool,
    /// The end of its stderr, if it ended or hung.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub stderr: String,
    /// The markers in the reply, other than those that we had given to this process.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub returned: Vec<Mark>,
    pub activity: Activity,
}

fn is_zero(number: &u64) -> bool {
    *number == 0
}

/// Whether a delay is much, beside the time that was the server's `own`.
pub fn is_held_up(own: Duration, delay: Duration) -> bool {
    delay >= Duration::from_millis(100) && delay >= own / 3
}

impl Call {
    pub fn arguments(&self) -> &Value {
        self.variables.as_ref().unwrap_or(&self.params["arguments"])
    }

    /// True for the calls that only repeat an earlier one, whose replies are worth less room.
    pub fn is_routine(phase: Phase) -> bool {
        matches!(phase, Phase::Prepare | Phase::Repeat | Phase::Burst | Phase::Recovery)
    }

    /// Whether the machine took enough of its time to explain a deadline that was missed.
    pub fn was_held_up(&self) -> bool {
        is_held_up(self.elapsed(), Duration::from_micros(self.delay_micros))
    }

    pub fn milliseconds(&self) -> f64 {
        self.micros as f64 / 1000.0
    }

    pub fn elapsed(&self) -> Duration {
        Duration::from_micros(self.micros)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    /// Kept as text, which takes a fraction of the memory of a parsed value.
    #[serde(rename = "answer")]
    Result {
        result: Box<RawValue>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        cut: Option<Cut>,
    },
    /// The same result as this earlier call got.
    Same(CallId),
    Error {
        code: i64,
        message: String,
        data: Option<Value>,
    },
    /// It is not a valid response. The text says why.
    Invalid(String),
    TimedOut,
    Closed {
        exit: Option<Exit>,
        is_over_http: bool,
        /// The limit at which we ended it, with its value and its setting.
        limit: Option<String>,
    },
    OverLimit {
        /// What the limit is on.
        of: String,
        /// With its value and its setting.
        limit: String,
        /// Several replies passed it together, so this one may be sound.
        is_shared: bool,
    },
    Http {
        failure: HttpFailure,
        said: String,
    },
}

impl Reply {
    /// True when no reply came that a client could read.
    pub fn is_lost(&self) -> bool {
        matches!(self, Self::TimedOut | Self::Closed { .. } | Self::OverLimit { .. })
    }
}

/// What is known of a result that was too large to keep whole.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Cut {
    pub bytes: usize,
    /// What was wrong with the form of the whole, which its start cannot show.
    pub flaw: Option<Flaw>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Flaw {
    pub cause: Cause,
    pub detail: String,
}

/// Why an HTTP request brought no MCP reply.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HttpFailure {
    Unreachable(String),
    Tls(String),
    Unauthorized {
        wants_oauth: bool,
    },
    Throttled,
    Redirected(String),
    Status(u16),
    /// It was not sent, since the tool's header annotations are invalid.
    Disqualified,
}

impl fmt::Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Result { .. } | Self::Same(_) => f.write_str("a result"),
            Self::Error { code, message, .. } => write!(f, "error {code}: {message}"),
            Self::Invalid(why) => write!(f, "an invalid reply: {why}"),
            Self::TimedOut => f.write_str("no reply in time"),
            Self::Closed { .. } => f.write_str("the connection closed"),
            Self::OverLimit { of, .. } => write!(f, "over the limit on {of}"),
            Self::Http { said, .. } => f.write_str(said),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_delay_in_a_record_is_too_long_to_compare() {
        assert!(is_held_up(Duration::ZERO, Duration::MAX));
    }
}
