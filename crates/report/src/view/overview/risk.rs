//! A risk of the way in which a server is configured. It never enters a grade.

use serde::Serialize;

use crate::words::wire_name;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Risk {
    pub kind: RiskKind,
    /// One sentence, which holds no value of the configuration's.
    pub message: String,
    pub remedy: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum RiskKind {
    BroadFolder,
    DatabaseSuperuser,
    PlaintextSecret,
    Unencrypted,
    Withdrawn,
    Unpinned,
}

impl Risk {
    pub fn new(kind: RiskKind, message: impl Into<String>) -> Self {
        let remedy = match kind {
            RiskKind::BroadFolder => "Give it only the folders that it is to work in.",
            RiskKind::DatabaseSuperuser => "Give it a user with only the rights that it needs.",
            RiskKind::PlaintextSecret => "Have your client fill it in from a variable.",
            RiskKind::Unencrypted => "Use an https address.",
            RiskKind::Withdrawn => "Move to a version or a server that is maintained.",
            RiskKind::Unpinned => "Name an exact version.",
        };
        Self { kind, message: message.into(), remedy }
    }

    /// As JSON and an approvals file name its kind.
    pub fn id(&self) -> String {
        wire_name(self.kind)
    }
}
