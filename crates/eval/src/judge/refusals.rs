//! Why a call was refused: the server's state, a rate limit, or trouble that may pass.

use crate::words::mentions;

/// True for a refusal that an earlier call explains.
pub(crate) fn is_about_state(text: &str) -> bool {
    let phrases = [
        "already",
        "exist",
        "not found",
        "no such",
        "duplicate",
        "unique",
        "nothing to",
        "no changes",
        "conflict",
        "mismatch",
        "in use",
        "is empty",
        "no active",
        "in progress",
        "已存在",
        "不存在",
        "已",
    ];
    mentions(text, &phrases)
}

pub(crate) fn is_rate_limit(text: &str) -> bool {
    mentions(
        text,
        &[
            "rate limit",
            "rate-limit",
            "ratelimit",
            "too many",
            "limit exceeded",
            "limit reached",
            "maximum number",
            "quota",
        ],
    )
}

/// True for an error that says nothing about the input and may not come again.
pub(crate) fn is_passing_trouble(text: &str) -> bool {
    let phrases = [
        "temporar",
        "transient",
        "try again",
        "retry",
        "timed out",
        "timeout",
        "unavailable",
        "busy",
        "internal",
        "random",
        "intermittent",
        "went wrong",
        "unexpected error",
        "locked",
        "overload",
        "exhausted",
        "out of memory",
    ];
    mentions(text, &phrases)
}
