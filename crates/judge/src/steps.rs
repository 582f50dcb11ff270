//! A scenario's steps, as the judge walks through them.
//!
//! Judging code asks for each step in turn, as if it took them. A step that the scenario holds is
//! given to it. The first that it does not hold is wanted: the evaluator takes that step and asks
//! again from the start, while a stored record is judged without it.

use std::rc::Rc;

use serde_json::Value;
use verdict_record::{Event, Purpose, Run, Snapshot, Step, Upstream};

use crate::model::Callable;
use crate::reply::{Read, Reader};

/// A step that is still to be taken.
#[derive(Debug, Clone)]
pub enum Action {
    Call {
        item: usize,
        arguments: Value,
        purpose: Purpose,
        upstream: Option<Upstream>,
    },
    /// At these paths.
    Look(Vec<String>),
    Wait,
    Restore,
    /// Each path with its text.
    Put(Vec<(String, String)>),
    /// The sample file at this path, as it was at first.
    Renew(String),
    /// These calls of one item, all in flight at once.
    Together {
        item: usize,
        arguments: Vec<Value>,
    },
    Restart,
}

pub struct Steps<'a> {
    pub(crate) run: &'a Run,
    reader: &'a Reader<'a>,
    left: &'a [Step],
    wanted: Option<Action>,
}

impl<'a> Steps<'a> {
    pub(crate) fn new(run: &'a Run, reader: &'a Reader<'a>, taken: &'a [Step]) -> Self {
        Self { run, reader, left: taken, wanted: None }
    }

    pub fn into_wanted(self) -> Option<Action> {
        self.wanted
    }

    /// False once a step was asked for that the scenario does not hold.
    pub(crate) fn is_whole(&self) -> bool {
        self.wanted.is_none()
    }

    /// Changes with each step that is passed.
    pub(crate) fn place(&self) -> usize {
        self.left.len()
    }

    pub(crate) fn tools(&self) -> &'a [Callable] {
        self.reader.tools
    }

    pub(crate) fn call(
        &mut self,
        tool: &Callable,
        arguments: &Value,
        purpose: Purpose,
    ) -> Option<Rc<Read>> {
        self.call_while(None, tool, arguments, purpose)
    }

    /// With its web API answering in this way.
    pub(crate) fn call_while(
        &mut self,
        upstream: Option<Upstream>,
        tool: &Callable,
        arguments: &Value,
        purpose: Purpose,
    ) -> Option<Rc<Read>> {
        let (run, item) = (self.run, tool.position);
        let is_it = |id: usize| {
            let call = &run.calls[id];
            call.item == Some(item) && call.arguments() == arguments && call.upstream == upstream
        };
        let id = self.next(
            || Action::Call { item, arguments: arguments.clone(), purpose, upstream },
            |step| match step {
                Step::Call { id, purpose: its } if *its == purpose && is_it(*id) => Some(*id),
                _ => None,
            },
        )?;
        Some(self.reader.read(run, id))
    }

    /// Empty for a server whose files we cannot see.
    pub(crate) fn look(&mut self, paths: Vec<String>) -> Option<&'a Snapshot> {
        static NOTHING: Snapshot = Snapshot::new();
        if paths.is_empty() || self.run.conditions.is_remote {
            return Some(&NOTHING);
        }
        self.next(
            || Action::Look(paths.clone()),
            |step| match step {
                Step::Look(files) if files.iter().map(|file| &file.path).eq(&paths) => Some(files),
                _ => None,
            },
        )
    }

    /// Gives it time for a write that it did not wait for, and returns what it did meanwhile.
    pub(crate) fn wait(&mut self) -> Option<&'a [Event]> {
        self.next(
            || Action::Wait,
            |step| if let Step::Wait(events) = step { Some(events.as_slice()) } else { None },
        )
    }

    /// Puts back the files that were looked at before the calls since the last restoring.
    pub(crate) fn restore(&mut self) -> Option<()> {
        self.next(|| Action::Restore, |step| matches!(step, Step::Restore).then_some(()))
    }

    pub(crate) fn put(&mut self, files: Vec<(String, String)>) -> Option<()> {
        let is_it = |paths: &[String]| files.iter().map(|(path, _)| path).eq(paths);
        self.next(
            || Action::Put(files.clone()),
            |step| matches!(step, Step::Put(paths) if is_it(paths)).then_some(()),
        )
    }

    pub(crate) fn renew(&mut self, sample: String) -> Option<()> {
        self.next(
            || Action::Renew(sample.clone()),
            |step| matches!(step, Step::Put(paths) if paths.iter().eq([&sample])).then_some(()),
        )
    }

    pub(crate) fn together(&mut self, tool: &Callable, all: &[Value]) -> Option<Vec<Rc<Read>>> {
        if self.left.is_empty() {
            let (item, arguments) = (tool.position, all.to_vec());
            self.wanted.get_or_insert(Action::Together { item, arguments });
        }
        all.iter().map(|arguments| self.call(tool, arguments, Purpose::Main)).collect()
    }

    pub(crate) fn restart(&mut self) -> Option<()> {
        self.next(|| Action::Restart, |step| matches!(step, Step::Restart).then_some(()))
    }

    /// Passes over steps that an earlier judge wanted and this one does not, but never a main call.
    fn next<T>(
        &mut self,
        action: impl FnOnce() -> Action,
        fits: impl Fn(&'a Step) -> Option<T>,
    ) -> Option<T> {
        for (at, step) in self.left.iter().enumerate() {
            if let Some(found) = fits(step) {
                self.left = &self.left[at + 1..];
                return Some(found);
            }
            if matches!(step, Step::Call { purpose: Purpose::Main, .. }) {
                break;
            }
        }
        self.wanted.get_or_insert_with(action);
        None
    }
}
