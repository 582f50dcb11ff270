//! One version of one server, as the subregistry keeps it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::lookup::Answer;
use super::record::Status;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ServerRow {
    pub server: Value,
    pub status: Status,
    #[serde(default)]
    pub status_message: Option<String>,
    pub is_latest: bool,
    pub published_at: Timestamp,
    /// `None` once the version is listed under another name.
    pub answer: Option<Answer>,
}

/// By name and version.
pub type ServerRows = BTreeMap<(String, String), ServerRow>;
