//! A record in; outcomes, flags and notes out.
//!
//! It can run nothing: `clippy.toml` keeps clocks, files and processes out. While a server is being
//! tested, the evaluator asks the same [`Judge`] what it makes of each scenario, and which step it
//! wants next.
#![doc(hidden)]

pub mod apis;
pub mod checks;
pub mod clients;
mod data;
mod evaluation;
pub mod events;
mod evidence;
mod judge;
pub mod model;
mod notes;
mod oracles;
mod our_trouble;
pub mod outcomes;
mod reliability;
pub mod reply;
mod scans;
pub mod scope;
pub mod startup;
mod steps;
pub mod trials;
pub mod wire;

pub use evaluation::{obstacle_at_start, report};
pub use judge::Judge;
pub use scans::add_scans;
pub use steps::{Action, Steps};
