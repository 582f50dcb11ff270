//! What outside scanners said.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use verdict_method::Severity;

/// One outside scanner's result for this server.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Scan {
    pub name: String,
    pub version: Option<String>,
    pub status: ScanStatus,
    /// Where the result came from, and what it lacks.
    #[serde(default)]
    pub detail: String,
    #[serde(default)]
    pub findings: Vec<ScanFinding>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ScanStatus {
    /// It covered the server and found nothing.
    Clean,
    /// It covered the server and found something.
    Flagged,
    /// It covered part of the server, with or without findings.
    Partial,
    Failed,
    /// It was turned off, or had nothing of this server to look at.
    Skipped,
    /// It is not installed.
    Absent,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ScanFinding {
    /// The scanner's name for what it found.
    pub rule: String,
    /// On our scale, and medium at most.
    pub severity: Severity,
    /// Empty when it is about the server as a whole.
    pub tools: Vec<String>,
    /// In the scanner's words.
    pub message: String,
}
