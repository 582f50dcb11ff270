//! What an oracle concludes.

use verdict_report::Cause;
use verdict_text::excerpt;

use crate::reply::Fault;

/// What a comparison with a known answer or effect showed.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Proof {
    Unknown,
    /// Something was done, and nothing shows whether it was the right thing.
    Done,
    Right(String),
    Wrong(Fault),
}

impl Proof {
    pub fn wrong(cause: Cause, detail: String) -> Self {
        Self::Wrong(Fault::certain(cause, detail))
    }
}

pub(super) fn wrong(expected: &str, text: &str) -> Proof {
    let detail = format!("The right answer is {expected}, and it said: {}", excerpt(text));
    Proof::wrong(Cause::WrongAnswer, detail)
}
