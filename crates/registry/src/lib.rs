//! The registry: store, queue, review, disclosure, site and API. It never runs a server.
//!
//! Every operation is a method of [`Registry`]. What the public may read is in [`published`], and
//! comes only from the tables that `publish` writes. Anything else needs a [`Reviewer`] or a
//! maintainer's [`Link`], or is for the operator and the workers.

#[macro_use]
mod store;

pub mod accounts;
mod address;
mod cache;
mod category;
mod clock;
pub mod current;
pub mod directory;
pub mod disclosure;
mod docket;
mod error;
mod export;
mod feed;
pub mod fetch;
pub mod fleet;
pub mod http;
mod input;
mod launch;
pub mod limits;
mod log;
pub mod lookup;
pub mod mail;
pub mod maintainer;
pub mod operator;
mod publish;
pub mod published;
pub mod queue;
pub mod ratings;
mod registry;
pub mod review;
mod search;
mod settings;
mod signing;
mod site;
mod standing;
pub mod submissions;
mod subregistry;
mod target;
mod throttle;
mod token;
pub mod wire;

pub use accounts::Reviewer;
pub use category::Category;
pub use clock::Clock;
pub use error::{Error, Result};
pub use launch::Launch;
pub use limits::Limits;
pub use maintainer::Link;
pub use registry::Registry;
pub use settings::Settings;
pub use target::Target;
pub use throttle::Client;
pub use uuid::Uuid;
