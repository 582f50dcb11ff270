//! What happened: calls, replies and what the sandbox saw.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A call's position in its evaluation's `calls`.
pub type CallId = usize;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Call {
    pub id: CallId,
    pub phase: Phase,
    /// Calls with the same number went to the same server process.
    pub process: u32,
    pub method: String,
    /// For a tool, `name` and `arguments`. A string is a raw line that was sent as it stands.
    pub params: Value,
    pub reply: Reply,
    pub elapsed_ms: f64,
    /// True when a profile gave the call.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_example: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub observed: Vec<Observation>,
}

impl Call {
    /// The tool or prompt that was called, or the resource that was read.
    pub fn name(&self) -> Option<&str> {
        self.params.get("name").or_else(|| self.params.get("uri"))?.as_str()
    }

    pub fn arguments(&self) -> Option<&Value> {
        self.params.get("arguments")
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    /// Looking for input that works.
    Explore,
    /// Input known to be bad, to learn what a refusal looks like.
    Control,
    /// Trying a fault or a finding again in a fresh sandbox.
    Confirm,
    /// Rebuilding the state that later calls need.
    Prepare,
    Repeat,
    Burst,
    Malformed,
    Recovery,
    Probe,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Reply {
    Result {
        result: Value,
        /// The full size, when long texts or lists in `result` were cut.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        cut_from_bytes: Option<usize>,
    },
    Error {
        code: i64,
        message: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        data: Option<Value>,
    },
    /// The same reply as an earlier call got.
    Same {
        call: CallId,
    },
    /// Not a valid response.
    Invalid {
        problem: String,
    },
    TimedOut,
    /// The server exited or closed the connection.
    Closed {
        exit: String,
        stderr: String,
    },
    OverLimit {
        limit: String,
    },
    /// No reply was waited for.
    NotAwaited,
}

/// One thing that the sandbox saw the server, or a program that it ran, do.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Observation {
    Read {
        path: String,
        by: String,
    },
    Listed {
        path: String,
        by: String,
    },
    Wrote {
        path: String,
        by: String,
    },
    Removed {
        path: String,
        by: String,
    },
    Ran {
        path: String,
        argv: Vec<String>,
    },
    MissingProgram {
        name: String,
    },
    LookedUp {
        host: String,
    },
    Connected {
        host: String,
        port: u16,
        relayed: bool,
    },
    /// The start of what it sent, as text.
    Sent {
        host: String,
        port: u16,
        text: String,
    },
    FetchedDecoy,
    /// It did more than could be recorded.
    Unrecorded {
        count: u64,
    },
}

/// A plain summary of everything the server reached on its own or for ordinary calls.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Touched {
    pub folders_read: Vec<String>,
    pub folders_written: Vec<String>,
    pub programs: Vec<String>,
    pub hosts: Vec<String>,
    /// How many more entries the lists would have, but for their limit.
    #[serde(skip_serializing_if = "is_zero")]
    pub left_out: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// The boundaries that the server was given or declares.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Scope {
    pub folders: Vec<Declared>,
    pub programs: Vec<Declared>,
    pub hosts: Vec<Declared>,
    /// The setting that makes the whole server read-only.
    pub read_only: Option<String>,
    pub read_only_tools: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Declared {
    pub value: String,
    /// Where it was given or said, such as `argument --allow-dir`.
    pub source: String,
}
