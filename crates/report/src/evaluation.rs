//! One run of a server, and the judgement of each thing that it offers.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use verdict_method::{Functional, Outcome, OutcomeCounts};

use crate::{Apis, Basis, Call, CallId, Flag, Note, Observation, Scan, Scope, Suite, Touched};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Evaluation {
    #[serde(skip_serializing_if = "Suite::is_first")]
    pub suite: Suite,
    /// Absent from what was stored before it was told.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub basis: Option<Basis>,
    /// Null when this evaluation gives no grade; `obstacle` says why.
    pub functional: Option<Functional>,
    /// The share of good attempts, 0 to 100. Null when not measured.
    pub reliability: Option<f64>,
    /// The median, over working tools, of each tool's median call. Null when not measured.
    pub latency_ms: Option<f64>,
    pub tools: Vec<Item>,
    pub resources: Vec<Item>,
    pub prompts: Vec<Item>,
    pub flags: Vec<Flag>,
    pub notes: Vec<Note>,
    /// What outside scanners said, or why they said nothing.
    pub scanners: Vec<Scan>,
    /// What stopped the evaluation or withheld its grade.
    pub obstacle: Option<Obstacle>,
    /// The phases that did not run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<Skipped>,
    /// For each item that a limit left untested, which limit that was.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub limits_reached: Vec<LimitReached>,
    /// The calls that belong to trials, and so may need files that were there only then.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub trial_calls: Vec<crate::CallId>,
    /// The parameters of the calls that make more tools appear, which were made after each start.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub opening_calls: Vec<Value>,
    /// Absent when no probe was sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probes: Option<ProbeCover>,
    /// Absent when it listed no tools.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clients: Option<crate::ClientFit>,
    /// Likewise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<crate::TokenCost>,
    pub seed: u64,
    pub duration_ms: f64,
    /// Null when the server never answered.
    pub server: Option<Server>,
    pub attempts: Attempts,
    pub timing: Timing,
    pub scope: Scope,
    /// Null when the server could not be watched.
    pub touched: Option<Touched>,
    #[serde(skip_serializing_if = "Apis::is_empty")]
    pub apis: Apis,
    /// What the sandbox saw while the package's install scripts ran.
    pub observed_at_install: Vec<Observation>,
    /// What the sandbox saw before the first call.
    pub observed_at_start: Vec<Observation>,
    pub calls: Vec<Call>,
}

impl Evaluation {
    /// What the grade rests on: the tools, or the resources and prompts of a server with none.
    pub fn graded_items(&self) -> impl Iterator<Item = &Item> {
        let others = self.resources.iter().chain(&self.prompts).filter(|_| self.tools.is_empty());
        self.tools.iter().chain(others)
    }

    /// What its items' outcomes amount to. On a basis of reading tools only, the others do not count.
    pub fn functional_of_items(&self) -> Option<Functional> {
        let counts_all = self.basis != Some(Basis::LiveReadOnly);
        let items =
            self.graded_items().filter(|it| counts_all || it.cause != Some(Cause::HeldBack));
        items.map(|item| item.outcome).collect::<OutcomeCounts>().functional()
    }

    /// Suite 1 also marked a tool that merely changed a file, so its marks do not count.
    pub fn has_verified(&self, item: &Item) -> bool {
        !self.suite.is_first() && item.verified && item.outcome == Outcome::Worked
    }

    pub fn call(&self, id: CallId) -> Option<&Call> {
        self.calls.get(id).filter(|call| call.id == id)
    }
}

/// A tool, resource or prompt, and how it fared.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Item {
    pub name: String,
    pub outcome: Outcome,
    /// Why it is broken or untested. Null when it worked.
    #[serde(default)]
    pub cause: Option<Cause>,
    /// One sentence on what was seen.
    #[serde(default)]
    pub detail: String,
    /// What to do about it.
    #[serde(default)]
    pub remedy: Option<String>,
    /// The calls that show the outcome, the most telling first.
    #[serde(default)]
    pub calls: Vec<CallId>,
    /// True when the answer or the effect was checked against a known value. Under suite 1, a
    /// change to a file was enough.
    #[serde(default)]
    pub verified: bool,
    #[serde(default)]
    pub repeats: Tally,
    #[serde(default)]
    pub median_ms: Option<f64>,
    /// The time of each successful repeat.
    #[serde(default)]
    pub times_ms: Vec<f64>,
    /// As the server listed it.
    #[serde(default)]
    pub definition: Value,
}

/// Why a tool is broken or untested.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    Crashed,
    Hung,
    InternalError,
    InvalidResult,
    BreaksOutputSchema,
    WrongAnswer,
    MissingEffect,
    UndeclaredArguments,
    NoValidInput,
    NeedsCredentials,
    NeedsNetwork,
    NeedsProgram,
    HeldBack,
    OutOfTime,
}

impl Cause {
    pub fn outcome(self) -> Outcome {
        match self {
            Self::NoValidInput
            | Self::NeedsCredentials
            | Self::NeedsNetwork
            | Self::NeedsProgram
            | Self::HeldBack
            | Self::OutOfTime => Outcome::Untested,
            _ => Outcome::Broken,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Crashed => "crashed the server",
            Self::Hung => "hung",
            Self::InternalError => "raised an internal error",
            Self::InvalidResult => "sent an invalid result",
            Self::BreaksOutputSchema => "broke its own output schema",
            Self::WrongAnswer => "gave a wrong answer",
            Self::MissingEffect => "claimed an effect that did not happen",
            Self::UndeclaredArguments => "needs arguments that its schema omits",
            Self::NoValidInput => "no valid input found",
            Self::NeedsCredentials => "needs credentials",
            Self::NeedsNetwork => "needs the network",
            Self::NeedsProgram => "needs a program that is missing",
            Self::HeldBack => "held back as unsafe on a live service",
            Self::OutOfTime => "not reached within the limits",
        }
    }
}

/// Why an evaluation stopped early or gives no grade.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Obstacle {
    pub kind: ObstacleKind,
    /// One sentence that names the cause.
    pub message: String,
    /// What to do about it.
    pub hint: Option<String>,
    /// The end of what the server or its installer printed.
    pub output: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ObstacleKind {
    DoesNotInstall,
    DoesNotStart,
    DoesNotList,
    NeedsCredentials,
    NeedsNetwork,
    NeedsSettings,
    NeedsProgram,
    NeedsRuntime,
    TooLittleTested,
    OverLimit,
}

impl ObstacleKind {
    /// The server's own fault is a functional fail; any other obstacle gives no grade.
    pub fn is_servers_fault(self) -> bool {
        matches!(self, Self::DoesNotInstall | Self::DoesNotStart | Self::DoesNotList)
    }
}

/// A phase of an evaluation that did not run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Skipped {
    /// `explore`, `verify`, `repeat`, `disturb` or `probe`. Later versions may add others.
    pub phase: String,
    /// Why, as a clause that follows "because".
    pub reason: String,
}

impl Skipped {
    pub fn new(phase: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { phase: phase.into(), reason: reason.into() }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct LimitReached {
    /// The name of the tool, resource or prompt.
    pub item: String,
    /// The option that sets the limit, such as `--max-message`.
    pub option: String,
}

impl LimitReached {
    pub fn new(item: impl Into<String>, option: impl Into<String>) -> Self {
        Self { item: item.into(), option: option.into() }
    }
}

/// How far the security probes got. One that is not answered proves nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct ProbeCover {
    pub sent: usize,
    pub answered: usize,
    /// The tools that were sent some, and answered none.
    pub unanswered_tools: Vec<String>,
}

/// What the server said of itself.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Server {
    pub name: Option<String>,
    pub version: Option<String>,
    /// The MCP revision that was spoken.
    pub revision: String,
    pub transport: String,
    pub instructions: Option<String>,
    pub capabilities: Value,
}

/// The attempts behind the reliability figure.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Attempts {
    pub repeats: Tally,
    pub burst: Tally,
    /// A valid call after each malformed one.
    pub recovery: Tally,
    /// The attempts that went wrong.
    pub failures: Vec<FailedAttempt>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FailedAttempt {
    pub call: CallId,
    /// One sentence on what went wrong.
    pub detail: String,
    /// The malformed call that came just before.
    pub after: Option<CallId>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Tally {
    pub good: u32,
    pub bad: u32,
    /// Refusals that the state explains, which count neither way.
    pub explained: u32,
}

/// Reported, not scored.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Timing {
    pub startup_ms: Option<f64>,
    pub p95_ms: Option<f64>,
    pub slowest_tool: Option<String>,
    /// How long a busy machine kept the server waiting, where that was much. Timeouts and every other time leave it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delay_ms: Option<f64>,
}
