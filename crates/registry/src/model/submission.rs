//! What the public sends in.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::token;
use super::wire::Details;
use crate::Launch;

/// Where the site tells a submission's outcome. Its receipt follows after a slash.
pub const OUTCOME_PATH: &str = "/submissions";
/// Duplicates past this many are counted, and their words dropped.
const NOTES_KEPT: usize = 20;

/// A form or a JSON body, as it was sent. An empty field is one that was left out.
#[derive(Debug, Clone, Default, Deserialize, ToSchema)]
#[serde(default)]
pub struct Proposal {
    pub kind: Kind,
    /// For a server: a target as `check` takes it, a package's name or page, the command that
    /// starts it, or its repository.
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

/// A submission as it is stored.
#[derive(Serialize, Deserialize)]
pub struct Filed {
    #[serde(flatten)]
    pub submission: Submission,
    /// What was sent, when a reviewer must say which package that is.
    #[serde(default)]
    pub unresolved: Option<String>,
    /// The reviewer's reason for closing it, which the sender can read.
    #[serde(default)]
    pub answer: Option<String>,
}

impl Filed {
    pub fn new(launch: Option<Launch>, unresolved: Option<String>) -> Self {
        let submission = Submission { id: token::id(), launch, notes: Vec::new(), times_sent: 0 };
        Self { submission, unresolved, answer: None }
    }

    /// The server that was asked for. `None` for a problem.
    pub fn subject(&self) -> Option<String> {
        let launch = self.submission.launch.as_ref();
        launch.map(|launch| launch.target.to_string()).or(self.unresolved.clone())
    }
}

/// What the sender is told. An accepted submission looks like one that waits until its result is
/// published, or a result that never came would be known to be held.
pub struct Outcome {
    /// What was sent. `None` for a problem.
    pub subject: Option<String>,
    pub is_closed: bool,
    pub answer: Option<String>,
    /// What is published of the servers that it can mean.
    pub listed: Vec<Details>,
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
