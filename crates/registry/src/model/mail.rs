//! Messages to maintainers.

use std::path::PathBuf;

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
