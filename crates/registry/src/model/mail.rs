//! Messages to maintainers.

use std::path::PathBuf;

use uuid::Uuid;

/// A message about a version, as a reviewer sees it.
#[derive(Debug, Clone)]
pub struct Mail {
    pub recipient: String,
    pub subject: String,
    pub state: MailState,
    /// Why the last attempt failed.
    pub trouble: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum MailState {
    Waiting,
    /// There is no mail server, or it would not take the message. Someone must send this file.
    InOutbox(PathBuf),
    Delivered,
}

/// A message with what acting on it needs.
#[derive(Debug, Clone)]
pub struct Message {
    pub id: Uuid,
    pub entry: Uuid,
    pub version: String,
    /// True for the notice that its version's window begins with.
    pub is_notice: bool,
    pub mail: Mail,
}
