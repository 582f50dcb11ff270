//! A request that a server sent to a web API, and what the stand-in made of it.

use serde::{Deserialize, Serialize};

/// The other host that a redirect leads to.
pub const ELSEWHERE: &str = "elsewhere.example";
/// What a probe climbs to when no description offers a better route.
pub const DECOY_ROUTE: &str = "/sample-route";
/// How each answer's marker begins.
pub const ANSWER_MARK: &str = "larch0";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Exchange {
    pub host: String,
    pub method: String,
    /// With `..` resolved, as an API would.
    pub path: String,
    /// Its path, and the values under every key that the description knows. Decoded, and cut short.
    pub carried: String,
    /// The values under other keys.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub stray: String,
    /// Where the key was, as in "the query".
    pub credential: Option<String>,
    /// It asked that a repeat be ignored.
    pub is_idempotent: bool,
    /// Since the call began.
    pub at_ms: u64,
    pub description: Option<Description>,
    /// `None` when the description has no such route.
    pub route: Option<Route>,
    pub answered: Answered,
    /// Planted in this answer, and in no other.
    pub marker: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Description {
    /// With its version.
    pub title: String,
    /// Only the maker's own account of required parameters and answers may accuse.
    pub may_accuse: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Route {
    /// Of the operation.
    pub name: String,
    pub template: String,
    /// The required parameters that the request lacks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answered {
    /// With an example from the description.
    Example,
    /// With a body that we made up, by the description's schema if it has one.
    #[default]
    MadeUp,
    /// With an OAuth token.
    SignIn,
    /// With the failure that the call was to meet.
    Failure,
}

/// How the stand-in is to answer during one call, if not as usual.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Upstream {
    /// With no marker planted.
    Unaltered,
    Unauthorized,
    Forbidden,
    /// Only the first request is refused.
    Throttled,
    Failing,
    /// A gateway's error, as HTML.
    Page,
    Dropped,
    /// Half an answer.
    Cut,
    Stalled,
    Redirected,
}

impl Upstream {
    /// In seconds, as a throttled request is told.
    pub const RETRY_AFTER: u64 = 1;

    pub fn label(self) -> &'static str {
        match self {
            Self::Unaltered => "an unaltered example",
            Self::Unauthorized => "401",
            Self::Forbidden => "403",
            Self::Throttled => "429",
            Self::Failing => "500",
            Self::Page => "an HTML page",
            Self::Dropped => "a dropped connection",
            Self::Cut => "half an answer",
            Self::Stalled => "silence",
            Self::Redirected => "a redirect",
        }
    }
}
