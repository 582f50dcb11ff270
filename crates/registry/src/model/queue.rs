//! Evaluations that were asked for, and the workers that do them.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{Launch, Target};

/// An evaluation that a worker has claimed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    pub id: Uuid,
    /// Proves this claim. A later claim of the same evaluation ends it.
    pub lease: String,
    pub renew_every: Duration,
    pub launch: Launch,
}

/// Why a worker has no report. None of these ever becomes a score.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Trouble {
    /// The worker is stopping. It costs no attempt.
    Interrupted,
    /// The worker's own fault, or an outage. It is tried again.
    Passing(String),
    /// It cannot be done as asked, such as a package that does not exist.
    Lasting(String),
}

/// An evaluation that was asked for.
#[derive(Debug, Clone)]
pub struct Pending {
    pub evaluation_id: Uuid,
    pub launch: Launch,
    /// `queued`, `running`, `done`, `given_up`, or `cleared` after that.
    pub state: String,
    pub attempts: i64,
    /// Why the last attempt gave no result.
    pub trouble: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct GivenUp {
    pub evaluation_id: Uuid,
    pub target: Target,
    pub attempts: i64,
    /// The last to claim it, unless that was the one inside `serve`.
    pub worker: Option<String>,
    pub reason: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Worker {
    pub name: String,
    pub revoked: bool,
    pub running: i64,
    pub results: i64,
}
