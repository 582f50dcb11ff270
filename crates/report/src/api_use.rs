//! How a server uses the web APIs that we stood in for.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How a server uses the web APIs that we stood in for. The real services were not contacted.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Apis {
    /// By host: the description that its requests were held to, or null where there is none.
    pub descriptions: BTreeMap<String, Option<String>>,
    /// By host: where its key goes, such as `the header authorization`.
    pub credentials: BTreeMap<String, String>,
    pub tools: Vec<ApiUse>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct ApiUse {
    pub tool: String,
    /// Each as a method, a host and a path.
    pub routes: Vec<String>,
    /// How it took each failure that there was time to try, such as `403`.
    pub failures: BTreeMap<String, Handling>,
}

/// How a tool took a failure of its web API.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Handling {
    Reported,
    /// It told of the failure in a result that lacks `isError`.
    Unmarked,
    /// A later request was answered, and it succeeded.
    Recovered,
    ClaimedSuccess,
    NoReply,
    Crashed,
}

impl Handling {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Reported => "reported",
            Self::Unmarked => "reported without isError",
            Self::Recovered => "tried again and succeeded",
            Self::ClaimedSuccess => "claimed success",
            Self::NoReply => "gave no reply in time",
            Self::Crashed => "crashed",
        }
    }
}

impl Apis {
    pub fn is_empty(&self) -> bool {
        self.tools.is_empty()
    }

    /// One sentence, for a reader who gets no more.
    pub fn summary(&self) -> Option<String> {
        let hosts = crate::words::names(self.descriptions.keys(), 3);
        let key =
            self.credentials.values().next().map(|place| format!(", with its key in {place}"));
        let tools = crate::words::count(self.tools.len(), "tool");
        (!self.is_empty())
            .then(|| format!("We saw {tools} call {hosts}{}.", key.unwrap_or_default()))
    }
}
