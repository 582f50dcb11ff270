//! Lists the tools again after use, to see whether they are still what they were.

use std::collections::HashMap;
use std::thread;
use std::time::Duration;

use serde_json::Value;
use verdict_client::ListKind;

use crate::callable::{Callable, Kind};
use crate::error::Error;
use crate::stage::Stage;

const LIST_WAIT: Duration = Duration::from_secs(5);
/// SDKs may hold a notification back to merge it with the next.
const ANNOUNCEMENT_WAIT: Duration = Duration::from_millis(500);

/// A later list that differs from the first.
pub(crate) struct Relisting {
    pub tools: Vec<Value>,
    pub was_announced: bool,
}

/// A process that listed the known tools before its first call. Only such a process can show a
/// change: another may differ from its start, and cannot pass on an earlier one's announcement.
pub(crate) struct Baseline<'a> {
    known: HashMap<&'a str, &'a Value>,
    process: Option<u32>,
}

impl<'a> Baseline<'a> {
    pub fn take(stage: &mut Stage, callables: &'a [Callable]) -> Result<Self, Error> {
        let tools = callables.iter().filter(|callable| callable.kind == Kind::Tool);
        let known = tools.map(|tool| (tool.name.as_str(), &tool.definition)).collect();
        let mut baseline = Self { known, process: None };
        // An announcement made while starting does not cover a later change.
        stage.client().take_list_changed();
        if baseline.list(stage)?.is_some_and(|tools| baseline.matches(&tools)) {
            baseline.process = Some(stage.process_number());
        }
        Ok(baseline)
    }

    /// Leaves the first differing list with the rig.
    pub fn compare(&self, stage: &mut Stage) -> Result<(), Error> {
        if self.process != Some(stage.process_number()) {
            return Ok(());
        }
        if let Some(tools) = self.list(stage)?.filter(|tools| !self.matches(tools)) {
            let was_announced = stage.client().take_list_changed() || {
                thread::sleep(ANNOUNCEMENT_WAIT);
                stage.client().take_list_changed()
            };
            stage.rig().relisting.get_or_init(|| Relisting { tools, was_announced });
        }
        Ok(())
    }

    fn list(&self, stage: &mut Stage) -> Result<Option<Vec<Value>>, Error> {
        if self.known.is_empty() || !stage.is_usable() || stage.rig().relisting.get().is_some() {
            return Ok(None);
        }
        let timeout = stage.rig().limits().call.min(LIST_WAIT);
        let tools = stage.client().list(ListKind::Tools, timeout).ok();
        // What it did while listing must not be put down to the next call.
        stage.events()?;
        Ok(tools)
    }

    fn matches(&self, tools: &[Value]) -> bool {
        // The catalogue keeps the first of several with one name.
        let listed = tools.iter().rev().filter_map(|tool| Some((tool["name"].as_str()?, tool)));
        listed.collect::<HashMap<_, _>>() == self.known
    }
}
