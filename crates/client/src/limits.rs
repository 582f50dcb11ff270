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

/// How often one request may be asked for more input.
pub(crate) const INPUT_ROUNDS: usize = 16;

impl Limits {
    /// The memory that the parsed replies of one call, burst or list may take together.
    pub fn reply_memory(&self) -> usize {
        self.message_bytes.saturating_mul(4).max(64 << 20)
    }

    /// Values are parsed, cloned and dropped recursively, so the stack sets a ceiling.
    pub(crate) fn depth(&self) -> usize {
        self.nesting.min(128)
    }

    /// The value of a limit in words, for the message that reports it.
    pub fn describe(&self, limit: Limit) -> String {
        match limit {
            Limit::MessageBytes => format!("{} bytes in one message", self.message_bytes),
            Limit::Nesting => format!("{} levels of nesting", self.depth()),
            Limit::Items => format!("{} items in one list", self.items),
            Limit::Pages => format!("{} pages of one list", self.pages),
            Limit::InputRounds => format!("{INPUT_ROUNDS} rounds of input requests"),
            Limit::Values => format!("{} MiB for one parsed message", self.reply_memory() >> 20),
            Limit::TotalBytes => {
                format!("{} MiB for the replies of one list or burst", self.reply_memory() >> 20)
            }
        }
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
    /// One message holds so many values that, parsed, it would pass [`Limits::reply_memory`].
    Values,
    /// The replies of one list or burst pass [`Limits::reply_memory`] together. The reply that
    /// was refused may be sound by itself.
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
