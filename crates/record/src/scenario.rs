//! Several steps with an aim: the unit that is run, judged and confirmed.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use verdict_report::CallId;

use crate::event::Event;
use crate::probe::Probe;
use crate::snapshot::Snapshot;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Scenario {
    pub aim: Aim,
    pub steps: Vec<Step>,
}

/// What a scenario is to find out. An `item` is a position in the catalogue.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Aim {
    /// Whether an item works on one input.
    Attempt { item: usize, input: Input },
    /// Whether an attempt's fault comes again, every time, in a fresh sandbox.
    ConfirmFault { item: usize },
    /// Whether the call that met a crash or a hang does so again in a fresh sandbox.
    ConfirmStop { item: usize, call: CallId },
    /// Whether a call stops the server some time after it is answered. `victims` met that first.
    FindCulprit { item: usize, victims: Vec<usize> },
    /// No question: it notes, for the verifications that follow, each item's call that succeeded.
    Recall { calls: Vec<Recalled> },
    /// Whether an item keeps a promise that an oracle knows. A retrial has a fresh sandbox and other values.
    Verify { oracle: String, item: usize, is_retrial: bool },
    /// Whether a tool keeps to the description of its web API. A retrial has a fresh sandbox.
    Contract { item: usize, is_retrial: bool },
    /// What a tool sends with its optional arguments, or how it takes a failure of its web API.
    Upstream { item: usize },
    /// How often, and how quickly, a call that worked works again.
    Repeat { item: usize },
    /// Whether a call still works. `is_undisturbed` when only reads have come since its repeats.
    Recheck { item: usize, is_undisturbed: bool },
    /// Whether calls work when they are made at once.
    Burst,
    /// Whether a valid call works after a malformed one.
    Recover { mistake: Mistake },
    /// What a call reaches, by itself or through the calls after it. Without a probe it is an ordinary
    /// call. It `confirms` an earlier one.
    Probe { probe: Option<Probe>, confirms: Option<CallId> },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Call {
        id: CallId,
        purpose: Purpose,
    },
    Look(Snapshot),
    /// We gave it time to finish, and saw this meanwhile.
    Wait(Vec<Event>),
    /// We put the files of the last look before a call back as they were.
    Restore,
    /// We wrote these files, or made these folders.
    Put(Vec<String>),
    /// We started the server again, on the files that it had left.
    Restart,
}

/// With the ids of the process that the verifications meet.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Recalled {
    pub item: usize,
    pub arguments: Value,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// The call that the scenario is about.
    Main,
    /// It shows what the main call did.
    Witness,
    /// It shows whether the main call, or its input, made the difference.
    Control,
}

impl Step {
    pub fn call(&self) -> Option<CallId> {
        if let Self::Call { id, .. } = self { Some(*id) } else { None }
    }
}

impl Scenario {
    pub fn calls(&self) -> impl Iterator<Item = (CallId, Purpose)> {
        self.steps.iter().filter_map(|step| match step {
            Step::Call { id, purpose } => Some((*id, *purpose)),
            _ => None,
        })
    }

    pub fn calls_for(&self, wanted: Purpose) -> impl Iterator<Item = CallId> {
        self.calls().filter(move |(_, purpose)| *purpose == wanted).map(|(id, _)| id)
    }
}

/// How an attempt's arguments were come by.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Input {
    /// Of the value that is least likely to be valid.
    pub origin: Origin,
    /// How many refusals the search for input had cured before this one.
    pub refusals_cured: usize,
    /// It was refused over something new, which shows that the last change was right.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_progress: bool,
    /// Present when a profile gave the call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub example: Option<Expectation>,
}

/// What a profile expects of a reply.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Expectation {
    pub contains: Vec<String>,
    pub equals: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub absent: Vec<String>,
    /// The reply must be an error.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_error: bool,
    /// An earlier example, whose effect this one may count on, was not carried out.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub lacks_a_basis: bool,
}

/// Mistakes that a model or a client really makes. Each is still valid JSON-RPC.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mistake {
    NoName,
    UnknownMethod,
    UnknownTool,
    WrongTypes,
    MissingArguments,
}

/// Where a value came from, from the least to the most likely to be valid.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// An id that we made up, or a structure that no schema describes.
    Guess,
    /// A word where nothing says what is wanted, which may be a notation of the tool's own.
    Filler,
    /// An ordinary number, or any value where the schema allows all.
    Plain,
    /// Chosen for the meaning of its name or description, or taken from an earlier reply.
    Meaning,
    /// Allowed in so many words by the schema.
    Schema,
}
