//! Trials: scenarios in which an oracle makes its own data, and holds a tool to a promise.
//!
//! An oracle is a function that takes its steps as if it ran them, and concludes something of the tools
//! that it met. To add one, write its file and give it a line in [`ORACLES`].

mod arguments;
mod catalogue;
mod computing;
mod drawing;
mod files;
mod known_data;
mod options;
mod repository;
mod store;
mod storing;
mod texts;
mod trial;
mod verdicts;
mod web;

use self::trial::Trial;
pub(crate) use self::verdicts::Verdict;
pub use self::verdicts::{ORACLES, Verdicts};
