//! One evaluation, from the start of the server to its last call.

use crate::exposure::{Listener, Logged};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use verdict_report::{Scan, Server, Skipped};

use crate::activity::Interlude;
use crate::call::Call;
use crate::conditions::Conditions;
use crate::scenario::Scenario;
use crate::stop::{LaunchSearch, Stop};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    pub seed: u64,
    pub duration_ms: f64,
    /// How much of that the server waited for a processor, or was stopped.
    pub delay_ms: f64,
    pub conditions: Conditions,
    pub stop: Option<Stop>,
    /// A service of ours that ended while it was in use, and how.
    pub lost_service: Option<String>,
    pub launch_search: Option<LaunchSearch>,
    /// What it said of itself in the handshake.
    pub server: Option<Server>,
    /// Of the process that was not traced.
    pub startup_ms: Option<f64>,
    pub listings: Vec<Listing>,
    pub relisting: Option<Relisting>,
    /// The parameters of the calls that make more tools appear, which follow each start.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub opening_calls: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub listeners: Vec<Listener>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub logged: Vec<Logged>,
    pub was_asked_for_roots: bool,
    pub anomalies: Vec<Anomaly>,
    /// What is wrong with the documents that say how to sign in, each a clause.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub discovery_faults: Vec<String>,
    pub skipped: Vec<Skipped>,
    /// The tools that there was no time to probe.
    pub unprobed: Vec<String>,
    /// A call's id is its position here.
    pub calls: Vec<Call>,
    pub interludes: Vec<Interlude>,
    /// In the order in which they ended. A call outside them only rebuilds state for one.
    pub scenarios: Vec<Scenario>,
    /// What outside scanners said.
    pub scans: Vec<Scan>,
}

impl Run {
    pub fn was_held_up(&self) -> bool {
        let time = |ms: f64| Duration::try_from_secs_f64(ms / 1000.0).unwrap_or_default();
        crate::call::is_held_up(time(self.duration_ms - self.delay_ms), time(self.delay_ms))
    }

    /// The instructions of a server that came up.
    pub fn instructions(&self) -> &str {
        let server = self.server.as_ref().filter(|_| self.stop.is_none());
        server.and_then(|server| server.instructions.as_deref()).unwrap_or_default()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Tool,
    Resource,
    Template,
    Prompt,
}

/// The answer to one list request.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Listing {
    pub kind: Kind,
    pub definitions: Vec<Value>,
    /// Why there was no list.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

/// A later list of tools, from a process that had given the first, which differs from it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Relisting {
    pub definitions: Vec<Value>,
    pub was_announced: bool,
}

/// A breach of the protocol that is no request's reply, with the start of its first occurrence.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Anomaly {
    pub kind: AnomalyKind,
    pub sample: String,
    pub count: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AnomalyKind {
    StdoutNoise,
    DuplicateReply,
    UnknownId,
    BadEnvelope,
    RepeatedCursor,
    UnofferedRequest,
    InvalidUnicode,
    OverLimit,
}
