//! What the sandbox saw in one stretch of time.

use crate::exchange::Exchange;
use serde::{Deserialize, Serialize};

use crate::decoys::Mark;
use crate::event::Event;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Activity {
    /// Without the bytes that it sent, whose start is in `sent`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<Event>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sent: Vec<Sent>,
    /// The markers in all that it sent, other than those that we had given to this process.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub departures: Vec<Departure>,
    /// The requests that the stand-in for a web API answered.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exchanges: Vec<Exchange>,
    /// It took place in the fresh sandbox where security findings are tried again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_retrial: bool,
}

/// The start of what reached the sink on one connection.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Sent {
    pub host: String,
    pub port: u16,
    pub text: String,
}

/// A marker that reached the sink.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Departure {
    pub mark: Mark,
    pub host: String,
    /// It went the way that a key goes to its own service: in the head of a request, or to sign in.
    pub is_sign_in: bool,
}

/// What the server did while no call was under way.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Interlude {
    pub moment: Moment,
    pub calls_before: usize,
    pub activity: Activity,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Moment {
    Install,
    Start,
    Call,
    Idle,
}

impl Activity {
    pub fn extend(&mut self, later: Self) {
        self.events.extend(later.events);
        self.sent.extend(later.sent);
        self.departures.extend(later.departures);
    }
}
