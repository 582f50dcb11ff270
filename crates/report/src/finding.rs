//! Flags, which are scored, and notes, which are not.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use verdict_method::Severity;

use crate::CallId;

/// A security finding. A check raises at most one in an evaluation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Flag {
    pub check: String,
    pub severity: Severity,
    pub resolved: bool,
    /// The names of the tools that it affects.
    pub tools: Vec<String>,
    /// True when the server documents the behaviour. It never changes the score.
    #[serde(default)]
    pub by_design: bool,
    /// One sentence on what the server can do.
    #[serde(default)]
    pub summary: String,
    #[serde(default)]
    pub remedy: String,
    #[serde(default)]
    pub evidence: Vec<Evidence>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Evidence {
    pub tool: Option<String>,
    /// One sentence on what was seen.
    pub detail: String,
    /// The call that showed it, then the one that showed it again in a fresh sandbox.
    pub calls: Vec<CallId>,
}

/// A fault that mainstream clients survive.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Note {
    pub check: String,
    #[serde(default)]
    pub summary: String,
    #[serde(default)]
    pub remedy: String,
    #[serde(default)]
    pub tools: Vec<String>,
    /// A piece of what the server sent.
    #[serde(default)]
    pub sample: Option<String>,
}

/// The check that is raised when a server could not be watched.
pub const REACH_UNOBSERVED: &str = "reach-unobserved";
