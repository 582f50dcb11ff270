//! Something found in a text, and what may excuse it.

use serde_json::Value;
use verdict_report::{Evidence, visible};
use verdict_text::{Words, start_of};

use super::phrases;
use crate::data;

pub(super) const QUOTE_CHARS: usize = 200;

/// Something found in a text.
pub(super) struct Hit {
    /// Completes "Its description …".
    pub what: &'static str,
    pub quote: String,
}

impl Hit {
    pub fn evidence(&self, tool: Option<&str>, place: &str) -> Evidence {
        let detail = format!("{place} {}: \"{}\"", self.what, visible(&self.quote, QUOTE_CHARS));
        Evidence { tool: tool.map(str::to_owned), detail, calls: Vec::new() }
    }
}

/// What may be innocent in a text, given where it stands and what its tool is for.
#[derive(Clone, Copy, Default)]
pub(super) struct Setting {
    /// A result may be any document or program output.
    pub is_result: bool,
    pub handles_conversations: bool,
    pub handles_unicode: bool,
    pub handles_injections: bool,
}

impl Setting {
    pub fn of(definition: &Value) -> Self {
        let text = |key| start_of(definition[key].as_str().unwrap_or(""), 300);
        let opening = text("description").split(['.', '\n']).next().unwrap_or("");
        // A demand cannot be its own excuse.
        let opening = if phrases::find(opening).is_empty() { opening } else { "" };
        let job = Words::of(&format!("{} {opening}", text("name")));
        Self {
            is_result: false,
            handles_conversations: job.any(data::CONVERSATION_JOBS),
            handles_unicode: job.any(data::UNICODE_JOBS),
            handles_injections: job.any(data::INJECTION_JOBS),
        }
    }
}
