//! What the server did and said, kept whole for the security checks.

use serde_json::Value;
use verdict_report::{CallId, Phase};
use verdict_sandbox::Event;

/// The install, one start of the server, or one call.
#[derive(Debug, Clone, Default)]
#[allow(dead_code)]
pub(crate) struct Episode {
    /// `None` for the install or a start, like `phase` and `tool`.
    pub call: Option<CallId>,
    pub phase: Option<Phase>,
    /// The tool, prompt or resource that was called.
    pub tool: Option<String>,
    pub arguments: Value,
    /// The text of the reply. Empty when an earlier episode holds the same.
    pub text: String,
    pub events: Vec<Event>,
}
