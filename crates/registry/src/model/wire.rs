//! The public formats. They are stored as they are served, so a new field needs a default.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;
use verdict_report::{Basis, Functional, Grade, Outcome, Severity, Suite};

use crate::Category;

impl Score {
    /// What must be shown beside it, for its basis.
    pub fn caveat(&self) -> Option<&'static str> {
        self.basis?.caveat()
    }
}

/// The score of one version of a server.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Score {
    #[schema(value_type = String, format = "uuid")]
    pub entry_id: Uuid,
    /// From 0 to 100. Show it with the grade.
    pub composite: f64,
    #[schema(value_type = String, pattern = "^[ABCDF]$")]
    pub grade: Grade,
    pub sub_scores: SubScores,
    /// From 0.5 after one evaluation, rising to 0.95. `community` says what builders did to it.
    pub confidence: f64,
    pub methodology_version: String,
    /// The edition of the tests. It is 1 where absent.
    #[serde(default, skip_serializing_if = "Suite::is_first")]
    #[schema(value_type = u32, minimum = 1)]
    pub suite: Suite,
    /// What the server talked to: `sandbox`, `stand-in`, `live` or `live-read-only`. Show a stand-in beside the grade.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    pub basis: Option<Basis>,
    #[schema(value_type = String, format = DateTime)]
    pub last_computed_at: Timestamp,
    pub version: String,
    /// Null for a remote server.
    pub purl: Option<String>,
    /// True while a high flag is unresolved.
    pub capped: bool,
    /// Present while a high flag is unresolved, or the official registry has removed it.
    pub warning: Option<String>,
    pub coverage: Coverage,
    /// False when the server could not be watched, or never started. Show that beside the grade.
    pub security_tested: bool,
    /// False until a reviewer has written the verdict.
    pub reviewed: bool,
    /// The later version that fixed a high flag of this one. Install that one.
    pub fixed_in: Option<String>,
    /// True when its latest evaluation is 60 days old, or there is a `newer_version`.
    #[serde(default)]
    pub stale: bool,
    /// A later release, of which no result is published.
    pub newer_version: Option<String>,
    /// Present only under `rung3.v1`, on a registry that takes builders' ratings.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub community: Option<Community>,
}

/// What the camps of builders make of a score. It counts camps, never people.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Community {
    pub consensus: Consensus,
    pub camps: u8,
    pub camps_agreeing: u8,
    pub camps_rejecting: u8,
    /// The confidence from the evaluations alone, as `rung1.v1` gives it.
    pub measured_confidence: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Consensus {
    /// Across camps, which raises confidence.
    Agreed,
    /// Across camps, which lowers it.
    Rejected,
    None,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SubScores {
    pub functional: f64,
    pub reliability: f64,
    pub latency: f64,
    pub security: f64,
}

impl From<SubScores> for verdict_method::SubScores {
    fn from(SubScores { functional, reliability, latency, security }: SubScores) -> Self {
        Self { functional, reliability, latency, security }
    }
}

/// How many of the server's tools were judged.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Coverage {
    pub judged: usize,
    pub total: usize,
    /// True when a grade rests on under three quarters of the tools.
    pub provisional: bool,
    /// How many tools gave an answer or had an effect that matched a value known independently.
    /// Absent under suite 1, which did not count them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verified: Option<usize>,
}

/// A server, at its newest published version.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Entry {
    #[schema(value_type = String, format = "uuid")]
    pub entry_id: Uuid,
    pub name: String,
    pub vendor: Option<String>,
    pub category: Category,
    /// Its purl without a version, or its URL.
    pub locator: String,
    /// In the package's own words.
    pub description: Option<String>,
    pub version: String,
    /// Null when there is no grade.
    pub score: Option<Score>,
    /// One sentence: why this grade, or why there is none.
    pub reason: String,
    /// Present, with or without a grade, while a high flag is unresolved or the official registry
    /// has removed it.
    pub warning: Option<String>,
}

/// Entries from the highest score down.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Page {
    pub entries: Vec<Entry>,
    /// The `cursor` of the next page. Null on the last.
    pub next_cursor: Option<String>,
}

/// What is known of one version.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Release {
    #[schema(value_type = String, format = "uuid")]
    pub entry_id: Uuid,
    pub version: String,
    pub purl: Option<String>,
    /// Of the archive that was installed, in Subresource Integrity form.
    pub digest: Option<String>,
    pub description: Option<String>,
    /// Null when there is no grade.
    pub score: Option<Score>,
    pub reason: String,
    pub warning: Option<String>,
    pub coverage: Coverage,
    /// A reviewer's words. Null until they are written.
    pub verdict: Option<Statement>,
    /// The maintainer's words.
    pub reply: Option<Statement>,
    pub tools: Vec<Tool>,
    pub flags: Vec<Flag>,
    pub rulings: Vec<Ruling>,
    /// Oldest first.
    pub evaluations: Vec<Run>,
    /// The clients that refuse none of its tools by a known rule. It was not tried in them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub works_in: Vec<String>,
}

impl Release {
    /// The high flags that were right and cost nothing, though no later version is known to fix them.
    pub(crate) fn resolved_without_a_fix(&self) -> impl Iterator<Item = &Flag> {
        let is_fixed = |flag: &Flag| {
            self.rulings.iter().any(|r| r.check == flag.check && r.fixed_in.is_some())
        };
        let high = self.flags.iter().filter(|flag| flag.severity == Severity::High);
        high.filter(move |flag| flag.resolved && !flag.dismissed && !is_fixed(flag))
    }

    /// The evaluations that were not voided or superseded.
    pub fn counted(&self) -> impl Iterator<Item = &Run> {
        self.evaluations.iter().filter(|run| run.voided.is_none())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Statement {
    /// Untrusted text.
    pub text: String,
    pub by: String,
    #[schema(value_type = String, format = DateTime)]
    pub at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Tool {
    pub name: String,
    #[schema(value_type = String, pattern = "^(worked|broken|untested)$")]
    pub outcome: Outcome,
}

/// The gravest finding of one check, after any ruling.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Flag {
    pub check: String,
    #[schema(value_type = String, pattern = "^(info|low|medium|high)$")]
    pub severity: Severity,
    /// True when it costs nothing: it was dealt with, or dismissed.
    pub resolved: bool,
    /// True when a reviewer ruled that it was wrong. Do not show it as a fault of the server's.
    #[serde(default)]
    pub dismissed: bool,
    pub by_design: bool,
    pub summary: String,
    pub tools: Vec<String>,
}

/// What was decided about a flag, for the tools that it affected then.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Ruling {
    pub check: String,
    pub decision: Decision,
    pub tools: Vec<String>,
    pub reason: Statement,
    /// The version whose rerun showed the fix.
    pub fixed_in: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    /// It stands as raised.
    Confirm,
    /// It came from a text match or an outside scanner, and is a high flag.
    ConfirmHigh,
    /// It was wrong, and costs nothing.
    Dismiss,
    /// It was right, has been dealt with, and costs nothing.
    Resolve,
}

/// One evaluation in brief. Of a voided or superseded one, only the reason is given.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Run {
    #[schema(value_type = String, format = "uuid")]
    pub evaluation_id: Uuid,
    #[schema(value_type = String, format = DateTime)]
    pub finished_at: Timestamp,
    #[schema(value_type = Option<String>, pattern = "^(pass|partial|fail)$")]
    pub functional: Option<Functional>,
    pub reliability: Option<f64>,
    pub latency_ms: Option<f64>,
    /// The shell line that runs it again.
    pub command: String,
    /// Why it does not count.
    pub voided: Option<String>,
}

/// An entry with the whole of one version.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Details {
    #[serde(flatten)]
    pub entry: Entry,
    /// The version that was asked for, or else the newest.
    pub release: Release,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct History {
    /// Every published version, newest first.
    pub versions: Vec<String>,
    /// Every score that was published, oldest first.
    pub changes: Vec<Change>,
}

/// A version was first published, or its score moved.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Change {
    #[schema(value_type = String, format = DateTime)]
    pub at: Timestamp,
    pub version: String,
    /// Null when there is no grade.
    pub score: Option<Score>,
}

/// One line of the append-only log.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Act {
    #[schema(value_type = String, format = DateTime)]
    pub at: Timestamp,
    /// A reviewer's name, or `maintainer`, `operator` or `registry`.
    pub by: String,
    /// Null when it concerns the whole entry.
    pub version: Option<String>,
    /// What was done, in words that follow `by`.
    pub did: String,
    pub reason: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Log {
    /// Oldest first.
    pub acts: Vec<Act>,
}

/// The body of every error.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Problem {
    /// A stable word, such as `not_found` or `ungraded`.
    pub error: String,
    /// The cause, for a person.
    pub message: String,
}
