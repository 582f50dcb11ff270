//! What a server talked to while it was tested.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::words::wire_name;

/// What the server talked to. Grades on different bases are never averaged.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Basis {
    /// Nothing, or real services that we started.
    Sandbox,
    /// Answers that we made from a web API's description.
    StandIn,
    /// The real service.
    Live,
    /// The real service, with the tools that write held back.
    LiveReadOnly,
}

impl Basis {
    /// What must be shown beside a grade on it. Such a grade passes a gate only if its basis is accepted.
    pub fn caveat(self) -> Option<&'static str> {
        match self {
            Self::Sandbox | Self::Live => None,
            Self::StandIn => Some("against a stand-in"),
            Self::LiveReadOnly => Some("reading tools only"),
        }
    }

    /// Of graded evaluations, oldest first: the latest, but the real service before any other.
    pub fn of_grade(bases: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        let weight = |basis: &Self| (*basis == Self::Live, *basis == Self::LiveReadOnly);
        bases.into_iter().flatten().max_by_key(weight)
    }

    /// Whether an evaluation on this basis counts toward a grade on that one.
    pub fn counts(own: Option<Self>, of_grade: Option<Self>) -> bool {
        own.zip(of_grade).is_none_or(|(own, of_grade)| own == of_grade)
    }
}

impl fmt::Display for Basis {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&wire_name(*self))
    }
}

impl FromStr for Basis {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        serde_json::from_value(name.into()).map_err(|_| "give stand-in or live-read-only")
    }
}
