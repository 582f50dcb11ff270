//! What the public sends in.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::Launch;

/// Duplicates past this many are counted, and their words dropped.
const NOTES_KEPT: usize = 20;

/// A form or a JSON body, as it was sent. An empty field is one that was left out.
#[derive(Debug, Clone, Default, Deserialize, ToSchema)]
#[serde(default)]
pub struct Proposal {
    pub kind: Kind,
    /// For a server: `npm:NAME[@VERSION]`, `pypi:NAME[==VERSION]`, a purl or a URL.
    pub target: String,
    /// For a server: its arguments, as typed in a shell.
    pub args: String,
    /// The problem, or anything that a reviewer should know about the server.
    pub note: String,
    /// An e-mail address, which only reviewers see.
    pub contact: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A server to test.
    #[default]
    Server,
    /// A problem with the method, or with a finding.
    Problem,
}

/// A proposal and its duplicates, waiting for a reviewer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Submission {
    pub id: Uuid,
    /// `None` for a problem.
    pub launch: Option<Launch>,
    /// One for each distinct proposal, oldest first.
    pub notes: Vec<Note>,
    pub times_sent: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    pub at: Timestamp,
    pub text: String,
    pub args: String,
    pub contact: Option<String>,
}

impl Submission {
    pub(crate) fn merge(&mut self, note: Note) {
        self.times_sent += 1;
        let is_new = self.notes.iter().all(|kept| Note { at: note.at, ..kept.clone() } != note);
        if is_new && self.notes.len() < NOTES_KEPT {
            self.notes.push(note);
        }
    }
}
