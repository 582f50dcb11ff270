//! The top of a report: what was tested, how it was set up, and the result.

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};
use verdict_method::Score;

use crate::{Basis, Evaluation, Suite, SuiteScore};

pub const FORMAT: &str = "mcp-verdict.report.v1";

/// What a report holds in place of a value that could be secret.
pub const SECRET: &str = "{secret}";

/// Everything one `check` found out about one version of a server.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct Report {
    /// Always `mcp-verdict.report.v1`.
    pub format: String,
    /// The program and version that made the report.
    pub generator: String,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
    pub subject: Subject,
    pub status: Status,
    /// That of the grade, or else the latest that was run.
    #[serde(default, skip_serializing_if = "Suite::is_first")]
    pub suite: Suite,
    /// Likewise. Absent from what was stored before it was told.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub basis: Option<Basis>,
    /// Null when there is no grade.
    #[schemars(with = "Option<SuiteScore>")]
    pub score: Option<Score>,
    /// One sentence: why this grade, or why there is none.
    pub reason: String,
    /// Present while a high flag is unresolved, with or without a grade.
    pub warning: Option<String>,
    pub coverage: Coverage,
    pub setup: Setup,
    pub evaluations: Vec<Evaluation>,
}

impl Report {
    /// Its score as it is written.
    pub(crate) fn suite_score(&self) -> Option<SuiteScore> {
        self.score.clone().map(|score| SuiteScore::new(score, self.suite, self.basis))
    }
}

// By hand, since the written score holds the suite and `Score` has no such field.
impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeStruct;

        let Self {
            format,
            generator,
            created_at,
            subject,
            status,
            suite,
            basis,
            score: _,
            reason,
            warning,
            coverage,
            setup,
            evaluations,
        } = self;
        let mut fields = serializer.serialize_struct(
            "Report",
            11 + usize::from(!suite.is_first()) + usize::from(basis.is_some()),
        )?;
        fields.serialize_field("format", format)?;
        fields.serialize_field("generator", generator)?;
        fields.serialize_field("created_at", created_at)?;
        fields.serialize_field("subject", subject)?;
        fields.serialize_field("status", status)?;
        if !suite.is_first() {
            fields.serialize_field("suite", suite)?;
        }
        if let Some(basis) = basis {
            fields.serialize_field("basis", basis)?;
        }
        fields.serialize_field("score", &self.suite_score())?;
        fields.serialize_field("reason", reason)?;
        fields.serialize_field("warning", warning)?;
        fields.serialize_field("coverage", coverage)?;
        fields.serialize_field("setup", setup)?;
        fields.serialize_field("evaluations", evaluations)?;
        fields.end()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Graded,
    Ungraded,
}

/// The server that was tested.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Subject {
    /// As `check` takes it, pinned where it can be: `npm:example@1.0.0`.
    pub target: String,
    pub name: String,
    pub version: Option<String>,
    /// Null for a local command or a remote server.
    pub purl: Option<String>,
    /// Of the archive that was installed, in Subresource Integrity form.
    pub digest: Option<String>,
    pub description: Option<String>,
    /// Its publisher advises against this version. That never enters the score.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub withdrawal: Option<Withdrawal>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Withdrawal {
    pub kind: WithdrawalKind,
    /// In the publisher's words. It may be empty.
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WithdrawalKind {
    Deprecated,
    Yanked,
}

impl Withdrawal {
    pub fn new(kind: WithdrawalKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub(crate) fn label(&self) -> &'static str {
        match self.kind {
            WithdrawalKind::Deprecated => "deprecated",
            WithdrawalKind::Yanked => "yanked",
        }
    }
}

impl Subject {
    /// Names the server, whatever its version.
    pub(crate) fn identity(&self) -> &str {
        match &self.purl {
            Some(purl) => purl.rsplit_once('@').map_or(purl, |(name, _)| name),
            None => self.target.trim_start_matches("-- "),
        }
    }
}

/// How many of the server's tools were judged. A server with no tools is
/// counted by its resources and prompts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Coverage {
    pub judged: usize,
    pub total: usize,
    /// True when a grade rests on under three quarters of the tools, or on a stand-in.
    pub provisional: bool,
    /// How many tools gave an answer or had an effect that matched a value known independently.
    /// Absent under suite 1, which did not count them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verified: Option<usize>,
}

/// What it takes to run the same evaluation again.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Setup {
    pub launch: Launch,
    /// The date to which dependencies were resolved, if not today.
    pub as_of: Option<String>,
    /// The bounds that the user put on dependencies. The grade is of that install.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub constraints: Vec<String>,
    /// Packages that were installed beside the server at the user's wish.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub beside: Vec<String>,
    /// Every installed package, as `name@version` (npm) or `name==version` (PyPI).
    pub dependencies: Vec<String>,
    /// Versions of the programs involved, by name: `node`, `python`, `npm`, `uv`.
    pub runtimes: BTreeMap<String, String>,
    /// Versions of the real services that it was given, by name: `postgres`, `browser`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub services: BTreeMap<String, String>,
    /// What a profile added to a service's sample data.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub service_seeds: BTreeMap<String, String>,
    /// The hosts that the server was allowed to reach.
    pub allowed_hosts: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<ProfileUse>,
    /// Things a reader should know about the set-up, each a sentence.
    pub remarks: Vec<String>,
    /// The shell line that runs it again: pinned, seeded and without secrets.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
}

/// The profile that was given, and what it added.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ProfileUse {
    /// The name of its file.
    pub name: String,
    /// Of its text as UTF-8, in Subresource Integrity form.
    pub digest: String,
    /// False when it was set aside for hiding a tool or a flag. A remark says which.
    pub applied: bool,
    /// The program, arguments, variables and files that it gives.
    pub sets: Vec<String>,
    /// How many example calls it holds.
    pub examples: usize,
}

/// How the server was started. `{workspace}` stands for the scratch folder.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Launch {
    /// The package's program, or the first word of a local command.
    pub bin: String,
    pub args: Vec<String>,
    /// Values that could be secret are replaced by `{secret}`.
    pub env: BTreeMap<String, String>,
    /// Files added to the workspace, or to the home folder after `~/`, with their text. A folder's path ends in `/`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, String>,
    /// Where the arguments and variables came from, if not from the user.
    pub source: Option<String>,
}
