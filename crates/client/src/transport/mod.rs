//! How frames travel. A transport sends what it is given, and passes what arrives to the inbox.

mod stdio;

use serde_json::Value;

pub(crate) use stdio::Stdio;

/// No method blocks: a server that stops reading must not hold the caller past a deadline.
/// Dropping a transport ends the connection.
pub(crate) trait Transport: Send {
    /// Takes the message itself, since some transports copy parts of it into headers.
    fn send(&self, message: &Value);

    /// Sends text as one frame, whatever it holds.
    fn send_raw(&self, text: &str);

    /// Tells the server that nobody waits for this request any more.
    fn cancel(&self, id: u64) {
        self.send(&serde_json::json!({
            "jsonrpc": "2.0",
            "method": "notifications/cancelled",
            "params": {"requestId": id, "reason": "timed out"},
        }));
    }
}
