//! One install, and what was asked of it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use jiff::civil::Date;
use verdict_sandbox::{Entry, Limits};

use super::error::InstallError;
use super::prune::Hold;
use super::time::Deadline;
use crate::target::Invocation;

#[derive(Debug, Clone)]
pub struct Options {
    pub cache: PathBuf,
    pub cache_bytes: u64,
    /// Resolve as at the end of this day, in UTC.
    pub as_of: Option<Date>,
    /// Bounds on dependencies: `mcp<2` for PyPI, `zod@3` for npm.
    pub constraints: Vec<String>,
    pub sandbox_limits: Limits,
    /// For the whole install, scripts and builds included.
    pub timeout: Duration,
    pub scripts: ScriptSetting,
}

/// The decoys to plant while install scripts and source builds run.
#[derive(Debug, Clone, Default)]
pub struct ScriptSetting {
    pub files: Vec<Entry>,
    pub env: BTreeMap<String, String>,
    pub watched: Vec<PathBuf>,
}

/// One call of [`install`].
pub(super) struct Job<'a> {
    pub invocation: &'a Invocation,
    pub options: &'a Options,
    pub progress: &'a dyn Fn(&str),
    pub deadline: Deadline,
    pub manner: Manner,
    /// Of those that were fetched for it, which must stay in the cache meanwhile.
    pub runtimes: RefCell<Vec<Option<Hold>>>,
    /// On what could not be fetched.
    pub remarks: RefCell<Vec<String>>,
}

#[derive(Debug, Clone, Copy)]
pub struct Manner {
    /// What the cache holds of the package is replaced, however new it is.
    pub is_afresh: bool,
    /// A runtime or a service may be fetched.
    pub downloads: bool,
}

impl<'a> Job<'a> {
    pub fn new(
        invocation: &'a Invocation,
        options: &'a Options,
        manner: Manner,
        progress: &'a dyn Fn(&str),
    ) -> Self {
        let (deadline, (runtimes, remarks)) =
            (Deadline::after(options.timeout), Default::default());
        Self { invocation, options, progress, deadline, manner, runtimes, remarks }
    }

    /// Where the caller narrowed the resolution, a conflict proves nothing about the package.
    pub fn own_conflict(&self, cause: &str) -> Option<InstallError> {
        let is_narrowed = self.options.as_of.is_some()
            || !self.options.constraints.is_empty()
            || !self.invocation.with.is_empty();
        let lead = "with the date or packages given, its dependencies cannot be installed";
        is_narrowed.then(|| InstallError::input(format!("{lead}: {cause}")))
    }
}
