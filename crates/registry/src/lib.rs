//! The registry: store, queue, review, disclosure, site and API. It never runs a server.
//!
//! Every operation is a method of [`Registry`]. What the public may read comes only from the tables
//! that `publish` writes. Anything else needs a [`Reviewer`] or a maintainer's [`Link`], or is for
//! the operator and the workers.
//!
//! Each layer uses only those after it: `web`; `registry`; `upkeep`, `community` and `fleet`;
//! `review`; `publish`; `context`; `mail` and `fetch`; `store`; `model`.

mod community;
mod context;
pub mod fetch;
pub mod fleet;
pub mod mail;
mod model;
mod publish;
mod registry;
pub mod review;
mod store;
mod upkeep;
mod web;

pub use model::category::Category;
pub use model::client::Client;
pub use model::clock::Clock;
pub use model::error::{Error, Result};
pub use model::launch::Launch;
pub use model::limits::Limits;
pub use model::settings::Settings;
pub use model::target::Target;
pub use model::warning::Removal;
pub use model::{disclosure, limits};
pub use registry::Registry;
pub use review::accounts::Reviewer;
pub use review::links::Link;
pub use uuid::Uuid;

/// Reviewers' accounts.
pub mod accounts {
    pub use crate::review::accounts::{Reviewer, new_password};
}

/// Staying current with other registries.
pub mod current {
    pub use crate::model::record::Status;
    pub use crate::upkeep::options::Upkeep;
    pub use crate::upkeep::sync::Synced;
}

/// Published results as a user of a registry reads them.
pub mod directory {
    pub use crate::fetch::directory::{Directory, Export};
}

/// The registry over HTTP.
pub mod http {
    pub use crate::web::routing::{Audience, Route, Routes, SIGN_IN_PATH};
    pub use crate::web::{routes, serve};
}

/// What is published about a purl, as 0.1.0 had it. [`served`] has the later fields too.
pub mod lookup {
    pub use crate::model::lookup::{AnswerStatus, Lookup};
    pub use crate::model::released::{Answer, Answers};
}

/// A maintainer's private link.
pub mod maintainer {
    pub use crate::review::links::{Link, PATH};
}

/// What the operator does from the command line.
pub mod operator {
    pub use crate::upkeep::operator::{Listed, STARTER_LIST, Starter, State};
}

/// What anyone may ask for.
pub mod published {
    pub use crate::model::search::Query;
}

/// A worker's side of an evaluation.
pub mod queue {
    pub use crate::model::queue::{Job, Trouble};
}

/// Builders' ratings of published scores.
pub mod ratings {
    pub use verdict_bridging::Answer;

    pub use crate::community::builders::Builder;
    pub use crate::model::ratings::{
        ModeratedNote, OwnRating, PATH, Rating, SIGN_IN_PATH, Settings, limits, owns,
    };
}

/// The public formats that hold a score, with every field that the API serves.
pub mod served {
    pub use crate::model::lookup::{Answer, Answers};
    pub use crate::model::wire::{Change, Coverage, Details, Entry, History, Page, Release, Score};
}

/// What an entry is tested with beyond its launch.
pub mod setup {
    pub use crate::model::setup::{PROFILE_FILE, SIGN_IN, Secrets, TestSetup};
}

/// What the public sends in.
pub mod submissions {
    pub use crate::model::submission::{Kind, Note, Proposal, Submission};
}

/// The public formats, as 0.1.0 had them. [`served`] has the later fields too.
pub mod wire {
    pub use crate::model::released::{
        Change, Coverage, Details, Entry, History, Page, Release, Score,
    };
    pub use crate::model::wire::{
        Act, Community, Consensus, Decision, Flag, Log, Problem, Ruling, Run, Statement, SubScores,
        Tool,
    };
}
