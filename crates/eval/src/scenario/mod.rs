//! Running scenarios: taking the steps that the judge wants, and replaying calls on a fresh server.

mod backup;
mod runner;
mod script;

pub(crate) use self::backup::Backup;
pub(crate) use self::runner::{Play, Runner};
pub(crate) use self::script::{Replayer, ScriptCall, page_openers};
