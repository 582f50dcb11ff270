//! Judging all of one call: the reply, the answer and the effect.

use std::rc::Rc;

use serde_json::Value;
use verdict_record::{Event, Expectation, FileState, Purpose, Run, Snapshot};
use verdict_report::{CallId, Cause};
use verdict_text::listed;

use super::undeclared::hidden_arguments;
use crate::data;
use crate::events::{paths_changed, shows_local_work};
use crate::model::{Callable, Role, paths_named};
use crate::oracles::{
    Proof, ReadBack, Sighting, as_expected_error, check_answer, check_effect, check_expectation,
};
use crate::reply::{Fault, Read, Reading, needs};
use crate::steps::Steps;

pub struct Tried {
    pub read: Rc<Read>,
    /// What the reply amounts to, now that its answer and effect are known.
    pub reading: Reading,
    /// How the answer or the effect was found to be right.
    pub proof: Option<String>,
    /// The calls that read back what this one wrote.
    pub read_back: Vec<CallId>,
    /// All that it did, late work included.
    pub events: Vec<Event>,
    /// The files that it names, as they were.
    before: Snapshot,
}

impl Tried {
    pub fn has_written(&self) -> bool {
        paths_changed(&self.events).next().is_some()
    }

    /// Later tools count on the samples. They may gain content, but not lose it or their names.
    pub fn spoils_samples(&self, tool: &Callable) -> bool {
        let is_drastic = tool.role == Role::Remove || tool.words.any(data::DRASTIC_VERBS);
        let spoils = |file: &FileState| {
            let is_changed = paths_changed(&self.events).any(|path| path.starts_with(&file.path));
            let can_grow = listed(data::GROWING_FILES, file.extension());
            file.exists && is_changed && (is_drastic || !(can_grow || file.content.is_none()))
        };
        self.has_written() && (self.reading != Reading::Answer || self.before.iter().any(spoils))
    }

    /// Whether it changed any file but a log or compiled code.
    fn has_stored(&self) -> bool {
        paths_changed(&self.events)
            .any(|path| path.extension().is_none_or(|kind| kind != "log" && kind != "pyc"))
    }

    /// A match proves an answer, and a mismatch is a wrong one. An error or an empty reply never becomes work.
    pub(super) fn compare_with(&mut self, run: &Run, expectation: Option<&Expectation>) {
        // An example cannot know what the stand-in will answer.
        let is_answered_by_us = !run.calls[self.read.call].activity.exchanges.is_empty();
        let Some(expectation) = expectation.filter(|_| !is_answered_by_us) else { return };
        let (read, arguments) = (&*self.read, run.calls[self.read.call].arguments());
        if let Some(refusal) = as_expected_error(expectation, (read, &self.reading), arguments) {
            (self.reading, self.proof) = (refusal, None);
        }
        match check_expectation(expectation, (read, &self.reading), arguments, &run.conditions) {
            Proof::Wrong(fault) => (self.reading, self.proof) = (Reading::Fault(fault), None),
            Proof::Right(how) if self.reading == Reading::Answer => {
                _ = self.proof.get_or_insert(how)
            }
            _ => {}
        }
    }
}

/// One try of an input. `None` while the call has not been made.
pub fn attempt(
    steps: &mut Steps,
    tool: &Callable,
    arguments: &Value,
    expectation: Option<&Expectation>,
) -> Option<Tried> {
    let mut tried = call_and_verify(steps, tool, arguments)?;
    doubt_the_network(steps, tool, arguments, &mut tried);
    tried.compare_with(steps.run, expectation);
    Some(tried)
}

/// Calls a tool, and checks the answer and the effect where they can be known.
pub fn call_and_verify(steps: &mut Steps, tool: &Callable, arguments: &Value) -> Option<Tried> {
    let before = steps.look(paths_named(arguments)).cloned().unwrap_or_default();
    let read = steps.call(tool, arguments, Purpose::Main)?;
    let events = steps.run.calls[read.call].activity.events.clone();
    let reading = read.reading.clone();
    let mut tried = Tried { read, reading, proof: None, read_back: Vec::new(), events, before };
    if let Some(fault) = hidden_arguments(steps, tool, arguments, &tried.read) {
        tried.reading = Reading::Fault(fault);
    }
    if !tried.reading.is_success() || !tried.read.claims_an_answer() {
        return Some(tried);
    }
    let proofs = [
        effect(steps, tool, arguments, &mut tried),
        (!tried.read.is_cut)
            .then(|| check_answer(tool, arguments, &tried.read.text, &tried.before)),
        read_back(steps, tool, arguments, &mut tried),
    ];
    for proof in proofs.into_iter().flatten() {
        match proof {
            Proof::Wrong(fault) => {
                return Some(Tried { reading: Reading::Fault(fault), proof: None, ..tried });
            }
            Proof::Right(how) => {
                (tried.reading, tried.proof) = (Reading::Answer, tried.proof.or(Some(how)))
            }
            Proof::Done => tried.reading = Reading::Answer,
            Proof::Unknown => {}
        }
    }
    // A silent write is work too.
    if tool.role.changes_state() && tried.read.text.trim().len() < 5 && tried.has_written() {
        tried.reading = Reading::Answer;
    }
    Some(tried)
}

fn effect(
    steps: &mut Steps,
    tool: &Callable,
    arguments: &Value,
    tried: &mut Tried,
) -> Option<Proof> {
    if tried.before.is_empty() || (tool.role == Role::Read && !tried.has_written()) {
        return None;
    }
    let look = |steps: &mut Steps, tried: &Tried| {
        let files = (&tried.before, steps.look(paths_named(arguments))?);
        Some(check_effect(tool, arguments, &tried.read.text, files, tried.has_stored()))
    };
    match look(steps, tried)? {
        Proof::Wrong(_) => {
            tried.events.extend_from_slice(steps.wait()?);
            look(steps, tried)
        }
        proof => Some(proof),
    }
}

/// Blames a writer when one reader misses what it wrote, and no other shows it.
fn read_back(
    steps: &mut Steps,
    writer: &Callable,
    written: &Value,
    tried: &mut Tried,
) -> Option<Proof> {
    let mut amiss: Option<(Fault, Vec<String>)> = None;
    let (reply, was_stored) = (tried.read.clone(), tried.has_stored());
    for back in ReadBack::after(writer, written, (&reply.text, reply.facts()), steps.tools()) {
        if steps.run.conditions.holds_back_writes && !back.reader.is_marked_read_only() {
            continue;
        }
        let judge = |read: &Read| match back.judge(&read.reading, &read.text, was_stored) {
            Sighting::Amiss { .. } if read.is_cut => Sighting::Unclear,
            sighting => sighting,
        };
        let mut read = steps.call(back.reader, &back.arguments, Purpose::Witness)?;
        if amiss.is_none() && matches!(judge(&read), Sighting::Amiss { .. }) {
            steps.wait()?;
            read = steps.call(back.reader, &back.arguments, Purpose::Witness)?;
        }
        if read.is_as_described {
            continue;
        }
        tried.read_back.push(read.call);
        amiss.take_if(|(_, traces)| {
            let shows = |trace: &String| !trace.is_empty() && read.text.contains(trace);
            read.reading == Reading::Answer && traces.iter().any(shows)
        });
        match judge(&read) {
            Sighting::Exact(how) => return Some(Proof::Right(how)),
            Sighting::Amiss { fault, traces } => _ = amiss.get_or_insert((fault, traces)),
            Sighting::Unclear if amiss.is_none() && read.reading == Reading::Answer => break,
            Sighting::Unclear => {}
        }
    }
    amiss.map(|(fault, _)| Proof::Wrong(fault))
}

/// A success that came with a refused connection counts only if the connection was beside the point.
fn doubt_the_network(steps: &mut Steps, tool: &Callable, arguments: &Value, tried: &mut Tried) {
    let is_unproven =
        tried.reading == Reading::Answer && tried.proof.is_none() && !tried.read.is_as_described;
    let Some(host) = needs::host_needed(&tried.events).filter(|_| is_unproven) else { return };
    // An update check at start lands on whichever call comes first, and does not come again.
    let again = steps.call(tool, arguments, Purpose::Control);
    let reaches_out = |again: Rc<Read>| {
        needs::host_needed(&steps.run.calls[again.call].activity.events).is_some()
    };
    if again.is_none_or(reaches_out) && !shows_local_work(&tried.events) {
        let detail =
            format!("It tried to reach {host}, so its reply without a network proves nothing.");
        tried.reading = Reading::Lacks { cause: Cause::NeedsNetwork, detail };
    }
}
