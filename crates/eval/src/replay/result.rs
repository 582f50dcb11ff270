//! What a replay found, or why it was refused.

use serde::Serialize;
use verdict_report::CallId;

use crate::error::Error;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Replay {
    pub target: String,
    /// True when no outcome differs. The wording of a reply may.
    pub same: bool,
    /// How many calls were made again.
    pub calls: usize,
    pub differences: Vec<Difference>,
    /// How the set-up differs from the recorded one.
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Difference {
    /// False when only the text of a reply or of a definition differs.
    pub outcome: bool,
    /// Null for the start of the server.
    pub name: Option<String>,
    /// The call's id in the report's first evaluation.
    pub call: Option<CallId>,
    pub recorded: String,
    pub now: String,
}

pub(super) fn refusal(message: impl Into<String>, hint: &str) -> Error {
    Error::Input { message: message.into(), hint: Some(hint.to_owned()) }
}
