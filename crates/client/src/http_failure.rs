//! Why an HTTP request brought no MCP reply.

use std::fmt;

use reqwest::StatusCode;

/// None holds a header, or more of a URL than its origin and path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HttpFailure {
    /// No connection was made, so the server saw nothing.
    Unreachable(String),
    Tls(String),
    /// Status 401. `wants_oauth` when it points to metadata for OAuth.
    Unauthorized {
        wants_oauth: bool,
    },
    /// Status 429, for longer than we wait.
    Throttled,
    /// It sent us on to this place in another origin, where nothing was sent.
    Redirected(String),
    /// Any other response that is no reply, with the start of its body or else its type.
    Status {
        status: u16,
        text: String,
    },
    /// The call was not sent: the tool's `x-mcp-header` annotations are invalid, as this says.
    Disqualified(String),
}

impl HttpFailure {
    /// True when the request was stopped on its way, so that it shows nothing about the server.
    pub fn is_barrier(&self) -> bool {
        !matches!(self, Self::Status { .. } | Self::Disqualified(_))
    }
}

impl fmt::Display for HttpFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreachable(cause) => write!(f, "no connection: {cause}"),
            Self::Tls(cause) => write!(f, "no secure connection: {cause}"),
            Self::Unauthorized { .. } => f.write_str("HTTP 401 Unauthorized"),
            Self::Throttled => f.write_str("HTTP 429, for longer than we wait"),
            Self::Redirected(place) => write!(f, "a redirect to another origin, {place}"),
            Self::Status { status, text } => {
                let name = StatusCode::from_u16(*status).ok().and_then(|s| s.canonical_reason());
                write!(f, "HTTP {status}")?;
                name.map_or(Ok(()), |name| write!(f, " {name}"))?;
                if text.is_empty() { Ok(()) } else { write!(f, " ({text})") }
            }
            Self::Disqualified(why) => write!(f, "an invalid x-mcp-header annotation: {why}"),
        }
    }
}
