//! Making one call and judging all of it: the reply, the answer and the effect.

use std::time::Duration;

use serde_json::Value;
use verdict_client::Reply;
use verdict_report::{CallId, Cause, Phase};
use verdict_sandbox::Event;

use crate::callable::Callable;
use crate::error::Error;
use crate::files::Snapshot;
use crate::input::{Fact, facts_in_reply};
use crate::judge::{self, Fault, Proof, ReadBack, Reading, Sighting};
use crate::observed::paths_changed;
use crate::role::Role;
use crate::stage::{Seen, Stage};

pub(crate) struct Performed {
    pub call: CallId,
    pub reading: Reading,
    pub text: String,
    pub facts: Vec<Fact>,
    pub elapsed: Duration,
    pub events: Vec<Event>,
    pub asked_us: bool,
    /// It was stopped on its way, by a rate limit for example.
    pub was_barred: bool,
    /// How the answer or the effect was found to be right.
    pub proof: Option<String>,
    /// The calls that read back what this one wrote.
    pub read_back: Vec<CallId>,
}

/// Time for a write that the server did not wait for.
const SETTLING: Duration = Duration::from_millis(400);

impl Performed {
    /// Judges the reply alone.
    pub fn of(stage: &Stage, tool: &Callable, arguments: &Value, seen: Seen) -> Self {
        let text = judge::text_of(&seen.reply);
        let mut reading = judge::read(tool, arguments, &seen, &text, stage.rig().limits());
        let is_remote = stage.rig().is_remote();
        if is_remote {
            reading = judge::from_afar(reading, arguments);
        }
        let was_barred = judge::was_barred(&seen.reply, &reading, &text, is_remote);
        let Seen { id: call, elapsed, events, asked_us, .. } = seen;
        Self {
            call,
            reading,
            text,
            facts: Vec::new(),
            elapsed,
            events,
            asked_us,
            was_barred,
            proof: None,
            read_back: Vec::new(),
        }
    }

    /// Whether it changed any file but a log or compiled code.
    fn has_stored(&self) -> bool {
        paths_changed(&self.events)
            .any(|path| path.extension().is_none_or(|kind| kind != "log" && kind != "pyc"))
    }
}

/// Calls a tool, judges its reply, and keeps what later calls may need from it.
pub(crate) fn call(
    stage: &mut Stage,
    phase: Phase,
    tool: &Callable,
    arguments: &Value,
) -> Result<Performed, Error> {
    let seen = stage.call(phase, &tool.request(arguments))?;
    let facts = match &seen.reply {
        Reply::Result(result) => {
            facts_in_reply(result.get("structuredContent"), &judge::text_of(&seen.reply))
        }
        _ => Vec::new(),
    };
    Ok(Performed { facts, ..Performed::of(stage, tool, arguments, seen) })
}

/// As `call`, and checks the answer and the effect where they can be known. `before` holds the files that it names.
pub(crate) fn call_and_verify(
    stage: &mut Stage,
    phase: Phase,
    (tools, tool): (&[Callable], &Callable),
    arguments: &Value,
    before: &Snapshot,
) -> Result<Performed, Error> {
    let mut performed = call(stage, phase, tool, arguments)?;
    if !performed.reading.is_success() {
        return Ok(performed);
    }
    let mut proofs = vec![effect(stage, tool, arguments, before, &mut performed)?];
    proofs.push(judge::check_answer(tool, arguments, &performed.text, before));
    proofs.push(read_back(stage, phase, (tools, tool), arguments, &mut performed)?);
    for proof in proofs {
        match proof {
            Proof::Wrong(fault) => {
                return Ok(Performed { reading: Reading::Fault(fault), proof: None, ..performed });
            }
            Proof::Right(how) => {
                (performed.reading, performed.proof) =
                    (Reading::Answer, performed.proof.or(Some(how)))
            }
            Proof::Unknown => {}
        }
    }
    // A silent write is work too.
    if tool.role.changes_state()
        && performed.text.trim().len() < 5
        && paths_changed(&performed.events).next().is_some()
    {
        performed.reading = Reading::Answer;
    }
    Ok(performed)
}

/// Blames a writer when one reader misses what it wrote, and no other shows it.
fn read_back(
    stage: &mut Stage,
    phase: Phase,
    (tools, writer): (&[Callable], &Callable),
    written: &Value,
    performed: &mut Performed,
) -> Result<Proof, Error> {
    let mut amiss: Option<(Fault, Vec<String>)> = None;
    for back in ReadBack::after(writer, written, (&performed.text, &performed.facts), tools) {
        if stage.rig().holds_back_writes() && !back.reader.is_marked_read_only() {
            continue;
        }
        let mut read = call(stage, phase, back.reader, &back.arguments)?;
        let judge =
            |read: &Performed| back.judge(&read.reading, &read.text, performed.has_stored());
        if amiss.is_none() && matches!(judge(&read), Sighting::Amiss { .. }) {
            stage.ends_within(SETTLING);
            read = call(stage, phase, back.reader, &back.arguments)?;
        }
        let sighting = judge(&read);
        performed.read_back.push(read.call);
        amiss.take_if(|(_, traces)| {
            let shows = |trace: &String| !trace.is_empty() && read.text.contains(trace);
            read.reading == Reading::Answer && traces.iter().any(shows)
        });
        match sighting {
            Sighting::Exact(how) => return Ok(Proof::Right(how)),
            Sighting::Amiss { fault, traces } => _ = amiss.get_or_insert((fault, traces)),
            Sighting::Unclear if amiss.is_none() && read.reading == Reading::Answer => break,
            Sighting::Unclear => {}
        }
    }
    Ok(amiss.map_or(Proof::Unknown, |(fault, _)| Proof::Wrong(fault)))
}

fn effect(
    stage: &Stage,
    tool: &Callable,
    arguments: &Value,
    before: &Snapshot,
    performed: &mut Performed,
) -> Result<Proof, Error> {
    if before.files().next().is_none()
        || (tool.role == Role::Read && paths_changed(&performed.events).next().is_none())
    {
        return Ok(Proof::Unknown);
    }
    let look = |performed: &Performed| {
        let after = Snapshot::take(stage, arguments)?;
        Ok::<_, Error>(judge::check_effect(
            tool,
            arguments,
            &performed.text,
            (before, &after),
            performed.has_stored(),
        ))
    };
    match look(performed)? {
        Proof::Wrong(Fault { cause: Cause::MissingEffect | Cause::WrongAnswer, .. }) => {
            stage.ends_within(SETTLING);
            performed.events.extend(stage.events()?);
            look(performed)
        }
        proof => Ok(proof),
    }
}
