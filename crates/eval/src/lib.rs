//! Decides what to call on an MCP server, calls it, and records what happens.
//!
//! `check` installs the target and evaluates it. An evaluation explores the server in a watched
//! sandbox until it has a script of calls that work, then replays that script in an unwatched one
//! to repeat and time them. Every judgement is the judge's, from the record. It emits [`Progress`]
//! and never prints.

pub mod audit;
mod budget;
mod check;
mod config;
mod discovery;
mod equipped;
mod error;
mod input;
mod limits;
mod phases;
mod pipeline;
pub mod policy;
mod profile;
mod progress;
mod recorder;
mod replay;
mod request;
mod scanners;
mod scenario;
mod session;

pub use check::{check, check_and_record};
pub use error::Error;
#[doc(hidden)]
pub use input::first_inputs;
pub use limits::Limits;
pub use profile::{Profile, starter_profile};
pub use progress::Progress;
pub use replay::{Difference, Replay, ReplayOptions, replay};
pub use request::{Request, Scanner};
pub use verdict_judge::checks::checks;

#[doc(hidden)]
pub use verdict_provision::browser;

/// Makes a target ready to start in the sandbox.
pub mod install {
    #[doc(hidden)]
    pub use verdict_provision::install::Scratch;
    pub use verdict_provision::install::{
        InstallError, Installed, Options, Program, SERVER_FOLDER, ScriptSetting, default_cache,
        install, release_date, uv_off_path,
    };
}

/// What to evaluate: a package, a local command or a URL, however the user wrote it.
pub mod target {
    pub use verdict_provision::target::{Invocation, Manifest, Target, TargetError, parse_header};
}
