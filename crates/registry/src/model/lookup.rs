//! What is published about a purl, for other programs.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::wire::{Release, Score};

pub const UNKNOWN: &str = "Nothing is published for it, so it is not known to work or to be safe.";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Lookup {
    /// Each is a purl, with or without a version, or a target as `check` takes it.
    #[schema(max_items = 500, example = json!(["pkg:npm/example@1.0.0"]))]
    pub purls: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Answers {
    /// One for each purl, in the same order.
    pub results: Vec<Answer>,
}

/// What is published about one server.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Answer {
    /// As it was asked.
    pub purl: String,
    pub status: AnswerStatus,
    #[schema(value_type = Option<String>, format = "uuid")]
    pub entry_id: Option<Uuid>,
    /// The version that was tested.
    pub version: Option<String>,
    /// Null unless it is graded.
    pub score: Option<Score>,
    /// Present, with or without a grade, while a high flag is unresolved or it is `removed`.
    pub warning: Option<String>,
    /// True when the official MCP Registry has removed the server or this version.
    #[serde(default)]
    pub removed: bool,
    /// One sentence: why this grade, or why there is none.
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AnswerStatus {
    Graded,
    /// It was evaluated, and got no grade.
    Ungraded,
    /// Nothing is published for that server or that version.
    Unknown,
    /// It is not a purl or a target of a kind that is listed, or its version is a range or a tag.
    Invalid,
}

impl Answer {
    pub fn new(purl: String, release: Option<&Release>) -> Self {
        let Some(release) = release else {
            return Self::without_result(purl, AnswerStatus::Unknown, UNKNOWN.to_owned());
        };
        Self {
            purl,
            status: match release.score {
                Some(_) => AnswerStatus::Graded,
                None => AnswerStatus::Ungraded,
            },
            entry_id: Some(release.entry_id),
            version: Some(release.version.clone()),
            score: release.score.clone(),
            warning: release.warning.clone(),
            removed: release.removal().is_some(),
            reason: release.reason.clone(),
        }
    }

    pub(crate) fn without_result(purl: String, status: AnswerStatus, reason: String) -> Self {
        Self {
            purl,
            status,
            entry_id: None,
            version: None,
            score: None,
            warning: None,
            removed: false,
            reason,
        }
    }
}
