//! How much a server may send.

use std::fmt;

/// The bounds on what a server sends. The caller chooses the values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Bytes in one message.
    pub message_bytes: usize,
    /// Levels of arrays and objects in one message, envelope included. At most 128 take effect.
    pub nesting: usize,
    /// Items in one list.
    pub items: usize,
    /// Pages of one list.
    pub pages: usize,
}

impl Limits {
    /// The memory that the parsed replies of one call, burst or list may take together.
    pub(crate) fn reply_memory(&self) -> usize {
        self.message_bytes.saturating_mul(4).max(64 << 20)
    }

    /// Values are parsed, cloned and dropped recursively, so the stack sets a ceiling.
    pub(crate) fn depth(&self) -> usize {
        self.nesting.min(128)
    }
}

/// The limit that was hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    MessageBytes,
    Nesting,
    Items,
    Pages,
    InputRounds,
    /// One message holds so many values that, parsed, it would take too much memory.
    Values,
    /// The replies of one list or burst take too much memory together. The reply that was
    /// refused may be sound by itself.
    TotalBytes,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::MessageBytes => "the size of one message",
            Self::Nesting => "the nesting of one message",
            Self::Items => "the items in one list",
            Self::Pages => "the pages of one list",
            Self::InputRounds => "the rounds of input requests",
            Self::Values => "the values in one message",
            Self::TotalBytes => "the total size of replies",
        })
    }
}
