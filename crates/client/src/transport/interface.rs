//! What every transport offers.

use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TransportKind {
    Stdio,
    StreamableHttp,
    /// The HTTP+SSE of 2024-11-05.
    Sse,
}

impl TransportKind {
    /// As a `server.json` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Stdio => "stdio",
            Self::StreamableHttp => "streamable-http",
            Self::Sse => "sse",
        }
    }
}

/// No method blocks: a server that stops reading must not hold the caller past a deadline.
/// Dropping a transport ends the connection.
pub(crate) trait Transport: Send + Sync {
    fn kind(&self) -> TransportKind;

    /// Takes the message itself, since some transports copy parts of it into headers.
    fn send(&self, message: &Value);

    /// Lets all that `send` sends arrive together, where the transport can.
    fn together(&self, send: &mut dyn FnMut()) {
        send();
    }

    /// Tells the server that nobody waits for this request any more.
    fn cancel(&self, id: u64) {
        self.send(&cancellation(id));
    }

    /// Goes on in the transport's older form, if it has one.
    fn fall_back(&self) {}

    /// Shows it the tools, whose schemas say which arguments go into headers.
    fn learn_tools(&self, _tools: &[Value]) {}
}

pub(super) fn cancellation(id: u64) -> Value {
    json!({
        "jsonrpc": "2.0",
        "method": "notifications/cancelled",
        "params": {"requestId": id, "reason": "timed out"},
    })
}
