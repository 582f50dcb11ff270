//! A target that cannot be understood.

/// A target that cannot be understood.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct TargetError {
    message: String,
    hint: Option<String>,
    /// How many bytes at the start of the message quote the user's text.
    quotation: usize,
}

pub(super) const FORMS: &str =
    "write npm:NAME[@VERSION], pypi:NAME[==VERSION], a URL, server.json, FILE.mcpb or -- COMMAND";

impl TargetError {
    pub(crate) fn new(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { message: message.into(), hint: Some(hint.into()), quotation: 0 }
    }

    pub(super) fn without_a_hint(message: String) -> Self {
        Self { message, hint: None, quotation: 0 }
    }

    pub(super) fn about(text: &str, problem: &str, hint: impl Into<String>) -> Self {
        let text = quoted(text);
        Self { quotation: text.len(), ..Self::new(format!("{text} {problem}"), hint) }
    }

    /// The message, for a command whose words may not be repeated.
    #[doc(hidden)]
    pub fn without_values(&self) -> String {
        let lead = if self.quotation > 0 { "a part of its command" } else { "" };
        format!("{lead}{}", &self.message[self.quotation..])
    }

    /// What to type instead.
    pub fn hint(&self) -> Option<&str> {
        self.hint.as_deref()
    }
}

/// The user's text, short and safe to print.
pub(super) fn quoted(text: &str) -> String {
    let shown: String = text.chars().take(80).flat_map(char::escape_debug).collect();
    format!("`{shown}{}`", if text.chars().count() > 80 { "…" } else { "" })
}
