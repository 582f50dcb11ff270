//! Installs, exercises and judges an MCP server.
//!
//! `check` installs the target and evaluates it. An evaluation explores the server in a watched
//! sandbox until it has a script of calls that work, then replays that script in an unwatched one
//! to repeat and time them. It emits [`Progress`] and never prints.

pub mod audit;
mod callable;
mod catalogue;
mod check;
mod checks;
mod config;
mod diagnosis;
mod error;
mod evaluate;
mod examine;
mod explore;
mod files;
mod input;
pub mod install;
mod journal;
mod json;
mod judge;
mod launch;
mod limits;
mod log;
mod measure;
mod notes;
mod observed;
mod perform;
mod probe;
mod profile;
mod relist;
mod replay;
mod rig;
mod role;
mod samples;
mod scanners;
mod scene;
mod schema;
mod scope;
mod script;
mod secrets;
mod server;
mod stage;
pub mod target;
mod touched;
mod words;

pub use check::{Progress, Request, check};
pub use checks::checks;
pub use error::Error;
pub use limits::Limits;
pub use profile::{Profile, starter_profile};
pub use replay::{Difference, Replay, ReplayOptions, replay};
pub use scanners::Scanner;
