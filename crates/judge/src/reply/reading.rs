//! What one reply amounts to.

use verdict_report::Cause;
use verdict_text::mentions;

use crate::data;

#[derive(Debug, Clone, PartialEq)]
pub enum Reading {
    Answer,
    /// A success with nothing in it, which proves little.
    Empty,
    /// It turned the input down. `marked` is false when it called that a success.
    Refusal {
        marked: bool,
    },
    /// It cannot work without something that we do not give it.
    Lacks {
        cause: Cause,
        detail: String,
    },
    Fault(Fault),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Fault {
    pub cause: Cause,
    pub detail: String,
    /// False when input that we got wrong could also have led to it.
    pub is_certain: bool,
}

impl Reading {
    pub fn is_success(&self) -> bool {
        matches!(self, Self::Answer | Self::Empty)
    }

    /// True when the server is of no further use.
    pub fn is_fatal(&self) -> bool {
        matches!(self, Self::Fault(Fault { cause: Cause::Crashed | Cause::Hung, .. }))
    }
}

impl Fault {
    pub fn certain(cause: Cause, detail: impl Into<String>) -> Self {
        Self { cause, detail: detail.into(), is_certain: true }
    }

    /// The same but for words with digits, which may be times or ids.
    pub fn is_like(&self, other: &Self) -> bool {
        let is_steady = |word: &&str| !word.contains(|letter: char| letter.is_ascii_digit());
        self.detail.split(' ').filter(is_steady).eq(other.detail.split(' ').filter(is_steady))
    }

    /// True when code took a part of a match or a split that was not there.
    pub fn is_a_failed_parse(&self) -> bool {
        data::FAILED_PARSE.is_match(&self.detail)
    }

    /// True when sound code could fail in this way on a Node or Python that it was not made for.
    pub fn may_be_the_runtimes(&self) -> bool {
        self.cause == Cause::Crashed
            || (self.cause == Cause::InternalError && mentions(&self.detail, data::MISSING_FEATURE))
    }
}
