//! Why a call was refused: the server's state, a rate limit, or trouble that may pass.

use verdict_text::mentions;

use crate::data;

/// True for a refusal that an earlier call explains.
pub(crate) fn is_about_state(text: &str) -> bool {
    mentions(text, data::ABOUT_STATE)
}

pub(crate) fn is_rate_limit(text: &str) -> bool {
    mentions(text, data::RATE_LIMIT)
}

/// True for an error that says nothing about the input and may not come again.
pub fn is_passing_trouble(text: &str) -> bool {
    mentions(text, data::PASSING_TROUBLE)
}
