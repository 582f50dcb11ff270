//! Why a server was never called.

use serde::{Deserialize, Serialize};
use verdict_report::Obstacle;

use crate::call::Reply;
use crate::event::Event;
use crate::exit::Exit;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// As the installer explained it.
    NotInstalled(Obstacle),
    MissingProgram(String),
    /// It offered only these revisions of the protocol.
    UnknownRevisions(Vec<String>),
    Unanswered(Box<Unanswered>),
    /// It answered in a form that the official client refuses. `flaw` is a clause.
    Unreadable {
        question: Question,
        flaw: String,
    },
}

/// A request that a client cannot do without, and what the server left behind when it failed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Unanswered {
    pub question: Question,
    pub reply: Reply,
    pub exit: Option<Exit>,
    /// The limit that it passed, with its value and its setting.
    pub limit: Option<String>,
    pub stdout: String,
    pub stderr: String,
    pub events: Vec<Event>,
    pub local: LocalFiles,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    Handshake,
    ToolList,
}

/// What the user's folder shows of the files that a local command missed.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct LocalFiles {
    /// The words of the command that name no file there.
    pub absent: Vec<String>,
    /// The project's manifest that declares the package which it could not import.
    pub declared_in: Option<String>,
    /// The file that it could not import, if that is on this machine and out of the sandbox's view.
    pub hidden_import: Option<String>,
}

/// What else was tried for a server that no launch started.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct LaunchSearch {
    pub other_stops: Vec<Stop>,
    /// Every launch had settings that only stand in for real ones.
    pub has_stand_ins: bool,
    pub cure: Option<Cure>,
}

/// A way to install the server with which it was seen to start.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Cure {
    /// Completes "works …".
    pub how: String,
    pub flags: String,
}
