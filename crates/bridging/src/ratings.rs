//! What goes in: raters and their answers.

use std::collections::BTreeMap;
use std::str::FromStr;

/// Whatever is rated, as the caller numbers it. Memory grows with the highest number.
pub type Item = u32;

/// Whether a score matches a rater's experience.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    No,
    Partly,
    Yes,
}

impl FromStr for Answer {
    type Err = &'static str;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        let found = Self::ALL.into_iter().find(|answer| answer.word() == word);
        found.ok_or("an answer is yes, partly or no")
    }
}

impl Answer {
    pub const ALL: [Self; 3] = [Self::Yes, Self::Partly, Self::No];

    pub fn word(self) -> &'static str {
        match self {
            Self::No => "no",
            Self::Partly => "partly",
            Self::Yes => "yes",
        }
    }

    pub(crate) fn value(self) -> f64 {
        match self {
            Self::No => 0.0,
            Self::Partly => 0.5,
            Self::Yes => 1.0,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Rater {
    /// The day of signing up, from any fixed day. Within a day, the earlier in the list is older.
    pub joined: i64,
    /// Named by the operator, and so older than every account that was not.
    pub invited: bool,
    pub ratings: BTreeMap<Item, Answer>,
}
