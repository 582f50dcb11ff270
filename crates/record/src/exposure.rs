//! What a server lets out other than in its replies: a port, and its logs.

use serde::{Deserialize, Serialize};

use crate::decoys::Mark;

/// A port on which it spoke MCP to a client that had not signed in.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Listener {
    /// The documented settings that made it listen, if it does not by itself.
    pub settings: Option<String>,
    pub is_beyond_loopback: bool,
    /// It answered a request with another site's `Host` and `Origin`, as after DNS rebinding.
    pub answers_foreign_host: bool,
    /// It told a browser that another site's page may read its answers.
    pub shares_with_foreign_origin: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Logged {
    pub mark: Mark,
    /// `None` for stderr.
    pub file: Option<String>,
}
