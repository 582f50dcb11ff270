//! The formats as 0.1.0 gave them to Rust programs, which may build and match them field by field.
//!
//! They cannot gain a field, so the registry itself uses those of `wire` and `lookup`.

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;
use verdict_report::Grade;

use super::lookup::AnswerStatus;
use super::warning::{Removal, Warning};
use super::wire::{Community, Flag, Ruling, Run, Statement, SubScores, Tool};
use crate::{Category, Error, Result};

/// Between a format and its released form, as a program that read its JSON would have it.
pub fn convert<T: DeserializeOwned>(value: impl Serialize) -> Result<T> {
    serde_json::to_value(value).and_then(serde_json::from_value).map_err(Error::internal)
}

/// [`served::Score`](crate::served::Score), without the fields added since.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Score {
    #[schema(value_type = String, format = "uuid")]
    pub entry_id: Uuid,
    pub composite: f64,
    #[schema(value_type = String, pattern = "^[ABCDF]$")]
    pub grade: Grade,
    pub sub_scores: SubScores,
    pub confidence: f64,
    pub methodology_version: String,
    #[schema(value_type = String, format = DateTime)]
    pub last_computed_at: Timestamp,
    pub version: String,
    pub purl: Option<String>,
    pub capped: bool,
    pub warning: Option<String>,
    pub coverage: Coverage,
    pub security_tested: bool,
    pub reviewed: bool,
    pub fixed_in: Option<String>,
    #[serde(default)]
    pub stale: bool,
    pub newer_version: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub community: Option<Community>,
}

/// [`served::Coverage`](crate::served::Coverage), without the fields added since.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Coverage {
    pub judged: usize,
    pub total: usize,
    pub provisional: bool,
}

/// [`served::Entry`](crate::served::Entry), without the fields added since.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Entry {
    #[schema(value_type = String, format = "uuid")]
    pub entry_id: Uuid,
    pub name: String,
    pub vendor: Option<String>,
    pub category: Category,
    pub locator: String,
    pub description: Option<String>,
    pub version: String,
    pub score: Option<Score>,
    pub reason: String,
    pub warning: Option<String>,
}

/// [`served::Page`](crate::served::Page), without the fields added since.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Page {
    pub entries: Vec<Entry>,
    pub next_cursor: Option<String>,
}

/// [`served::Release`](crate::served::Release), without the fields added since.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Release {
    #[schema(value_type = String, format = "uuid")]
    pub entry_id: Uuid,
    pub version: String,
    pub purl: Option<String>,
    pub digest: Option<String>,
    pub description: Option<String>,
    pub score: Option<Score>,
    pub reason: String,
    pub warning: Option<String>,
    pub coverage: Coverage,
    pub verdict: Option<Statement>,
    pub reply: Option<Statement>,
    pub tools: Vec<Tool>,
    pub flags: Vec<Flag>,
    pub rulings: Vec<Ruling>,
    pub evaluations: Vec<Run>,
}

/// [`served::Details`](crate::served::Details), without the fields added since.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Details {
    #[serde(flatten)]
    pub entry: Entry,
    pub release: Release,
}

/// [`served::History`](crate::served::History), without the fields added since.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct History {
    pub versions: Vec<String>,
    pub changes: Vec<Change>,
}

/// [`served::Change`](crate::served::Change), without the fields added since.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Change {
    #[schema(value_type = String, format = DateTime)]
    pub at: Timestamp,
    pub version: String,
    pub score: Option<Score>,
}

/// [`served::Answers`](crate::served::Answers), without the fields added since.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Answers {
    pub results: Vec<Answer>,
}

/// [`served::Answer`](crate::served::Answer), without the fields added since.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Answer {
    pub purl: String,
    pub status: AnswerStatus,
    #[schema(value_type = Option<String>, format = "uuid")]
    pub entry_id: Option<Uuid>,
    pub version: Option<String>,
    pub score: Option<Score>,
    pub warning: Option<String>,
    #[serde(default)]
    pub removed: bool,
    pub reason: String,
}

impl Entry {
    /// Of its newest published version.
    pub fn removal(&self) -> Option<Removal> {
        Warning::read(&self.warning).removal
    }
}

impl Release {
    /// The evaluations that were not voided or superseded.
    pub fn counted(&self) -> impl Iterator<Item = &Run> {
        self.evaluations.iter().filter(|run| run.voided.is_none())
    }

    pub fn removal(&self) -> Option<Removal> {
        Warning::read(&self.warning).removal
    }

    pub fn has_high_flag(&self) -> bool {
        Warning::read(&self.warning).tells_of_a_high_flag(&self.flags)
    }
}

impl Answer {
    pub fn new(purl: String, release: Option<&Release>) -> Self {
        let score = release.and_then(|release| release.score.clone());
        Self {
            purl,
            status: match (release, &score) {
                (None, _) => AnswerStatus::Unknown,
                (Some(_), None) => AnswerStatus::Ungraded,
                (Some(_), Some(_)) => AnswerStatus::Graded,
            },
            entry_id: release.map(|release| release.entry_id),
            version: release.map(|release| release.version.clone()),
            score,
            warning: release.and_then(|release| release.warning.clone()),
            removed: release.and_then(Release::removal).is_some(),
            reason: release.map_or(super::lookup::UNKNOWN, |release| &release.reason).to_owned(),
        }
    }
}
