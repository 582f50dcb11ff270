//! All that a check may look at.

use serde_json::Value;

use crate::callable::Callable;
use crate::journal::Episode;

#[derive(Default)]
#[allow(dead_code)]
pub(crate) struct Dossier<'a> {
    /// Tools, resources and prompts, as first listed.
    pub callables: &'a [Callable],
    /// The tools as the same process listed them after use. `None` when no change was seen.
    pub relisted: Option<&'a [Value]>,
    /// It sent `list_changed` between the two lists.
    pub announced_change: bool,
    pub instructions: &'a str,
    pub readme: &'a str,
    pub episodes: &'a [Episode],
    /// False for a server that did not run in our sandbox.
    pub was_observed: bool,
}
