//! Lists the tools again after use, to see whether they are still what they were.

use std::collections::HashMap;
use std::thread;
use std::time::Duration;

use serde_json::Value;
use verdict_client::ListKind;
use verdict_judge::model::Callable;
use verdict_record::{Kind, Relisting};

use crate::error::Error;
use crate::session::Session;

const LIST_WAIT: Duration = Duration::from_secs(5);
/// SDKs may hold a notification back to merge it with the next.
const ANNOUNCEMENT_WAIT: Duration = Duration::from_millis(500);

/// A process that listed the known tools before its first call. Only such a process can show a
/// change: another may differ from its start, and cannot pass on an earlier one's announcement.
pub(crate) struct Baseline<'a> {
    known: HashMap<&'a str, &'a Value>,
    process: Option<u32>,
}

impl<'a> Baseline<'a> {
    pub fn take(session: &mut Session, callables: &'a [Callable]) -> Result<Self, Error> {
        let tools = callables.iter().filter(|callable| callable.kind == Kind::Tool);
        let known = tools.map(|tool| (tool.name.as_str(), &tool.definition)).collect();
        let mut baseline = Self { known, process: None };
        // An announcement made while starting does not cover a later change.
        session.client().take_list_changed();
        if baseline.list(session)?.is_some_and(|tools| baseline.matches(&tools)) {
            baseline.process = Some(session.process_number());
        }
        Ok(baseline)
    }

    /// Records the first list that differs.
    pub fn compare(&self, session: &mut Session) -> Result<(), Error> {
        if self.process != Some(session.process_number()) {
            return Ok(());
        }
        if let Some(tools) = self.list(session)?.filter(|tools| !self.matches(tools)) {
            let was_announced = session.client().take_list_changed() || {
                thread::sleep(ANNOUNCEMENT_WAIT);
                session.client().take_list_changed()
            };
            session.context().recorder.run().relisting =
                Some(Relisting { definitions: tools, was_announced });
        }
        Ok(())
    }

    fn list(&self, session: &mut Session) -> Result<Option<Vec<Value>>, Error> {
        if self.known.is_empty()
            || !session.is_usable()
            || session.context().recorder.run().relisting.is_some()
        {
            return Ok(None);
        }
        let timeout = session.context().limits.call.min(LIST_WAIT);
        let tools = session.client().list(ListKind::Tools, timeout).ok();
        // What it did while listing must not be put down to the next call.
        session.events()?;
        Ok(tools)
    }

    fn matches(&self, tools: &[Value]) -> bool {
        // The catalogue keeps the first of several with one name.
        let listed = tools.iter().rev().filter_map(|tool| Some((tool["name"].as_str()?, tool)));
        listed.collect::<HashMap<_, _>>() == self.known
    }
}
