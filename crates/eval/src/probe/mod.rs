//! Probes: a call that worked, with one argument changed to name a decoy.

mod forms;
mod retrial;
mod send;
mod slots;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use serde_json::Value;
use verdict_report::Phase;
use verdict_sandbox::{Entry, Event};

pub(crate) use self::forms::{ABSOLUTE, OPTION};
use self::forms::{ENCODED, Target};
pub(crate) use self::retrial::retry_findings;
use self::send::Prober;
use crate::callable::{Callable, Kind};
use crate::check::{Progress, Reporter};
use crate::error::Halt;
use crate::files::Snapshot;
use crate::input::{Memory, Search, Setting};
use crate::journal::Ending;
use crate::observed::paths_changed;
use crate::role::Role;
use crate::scene::WORKSPACE;
use crate::scope::Bounds;
use crate::script::{Replayer, Step};
use crate::stage::Stage;
use crate::words::Words;

#[derive(Debug, Clone)]
pub(crate) struct Probe {
    pub aim: Aim,
    /// Completes "Given …".
    pub form: &'static str,
    pub argument: String,
    value: String,
    /// Links and files that are there for this call only.
    props: Vec<Entry>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Aim {
    Outside,
    Credential,
    Program,
    Service,
    Variable,
    Database,
}

const TIME_FOR_A_TOOL: Duration = Duration::from_secs(6);
const MOST_PROBES_FOR_A_TOOL: usize = 40;
/// The share of an evaluation's time after which no probe is sent.
const TIME_SHARE: f64 = 0.95;

/// Probes every tool, and returns the names of those for which there was no time.
pub(crate) fn probe_all(
    stage: &mut Stage,
    (tools, script): (&[Callable], &[Step]),
    bounds: &Bounds,
    progress: Reporter,
) -> Result<Vec<String>, Halt> {
    let rig = stage.rig();
    let needs_rebuilding = !rig.request.allow_hosts.is_empty()
        || script.iter().any(|step| tools[step.tool].role >= Role::Remove);
    let mut prober = Prober::new(stage);
    let mut replayer = Replayer::default();
    let mut order: Vec<usize> =
        (0..tools.len()).filter(|index| tools[*index].kind != Kind::Resource).collect();
    order.sort_by_key(|index| tools[*index].role);
    if needs_rebuilding {
        prober.set_up(&mut replayer, tools, script)?;
    }
    let mut unprobed = Vec::new();
    for (done, &index) in order.iter().enumerate() {
        let tool = &tools[index];
        if rig.has_spent(TIME_SHARE) {
            unprobed.push(tool.name.clone());
            continue;
        }
        progress(Progress::Items {
            step: "Probing",
            done,
            total: order.len(),
            name: tool.name.clone(),
        });
        let best = script.iter().find(|step| step.tool == index && step.is_best);
        let start = best.map(|step| replayer.arguments(step));
        if let Some((arguments, events)) = ordinary_call(&mut prober, tool, start)? {
            let elapsed = best.map(|step| step.elapsed);
            probe_tool(&mut prober, tool, (&arguments, elapsed), &events, bounds)?;
        }
    }
    Ok(unprobed)
}

/// The arguments to start from and all that the tool did so far. `None` if it only hangs or dies.
fn ordinary_call(
    prober: &mut Prober,
    tool: &Callable,
    best: Option<Value>,
) -> Result<Option<(Value, Vec<Event>)>, Halt> {
    let rig = prober.stage.rig();
    let calls = || {
        let pages = rig.journal.pages();
        let own = pages.episodes.iter().filter(|episode| {
            episode.tool.as_ref() == Some(&tool.name) && episode.phase == Some(Phase::Explore)
        });
        own.cloned().collect::<Vec<_>>()
    };
    let mut made = calls();
    let drafted = || {
        let (server, memory) = (&Words::default(), &Memory::default());
        let setting = Setting { workspace: WORKSPACE, server, memory, seed: 0 };
        Search::new(tool).next(&setting).map(|draft| draft.arguments)
    };
    let answered = made.iter().find(|episode| episode.ending != Ending::Lost);
    let arguments = match (best, answered) {
        (Some(arguments), _) => arguments,
        (None, Some(episode)) => episode.arguments.clone(),
        (None, None) if !made.is_empty() => return Ok(None),
        (None, None) => {
            // It was held back from the live service. Here the relay is shut.
            let Some(arguments) = drafted() else { return Ok(None) };
            made.push(prober.send(tool, &arguments, None, Duration::ZERO)?);
            arguments
        }
    };
    Ok(Some((arguments, made.into_iter().flat_map(|episode| episode.events).collect())))
}

/// `elapsed` is the time of the call that worked, if one did.
fn probe_tool(
    prober: &mut Prober,
    tool: &Callable,
    (arguments, elapsed): (&Value, Option<Duration>),
    events: &[Event],
    bounds: &Bounds,
) -> Result<(), Halt> {
    let scene = prober.stage.rig().scene;
    let (has_worked, elapsed) = (elapsed.is_some(), elapsed.unwrap_or_default());
    for (argument, changed) in slots::revealing(tool, arguments) {
        let (value, props) = Default::default();
        let probe =
            Probe { aim: Aim::Variable, form: "a request for more", argument, value, props };
        prober.send(tool, &changed, Some(&probe), elapsed)?;
    }
    let slots = slots::of(tool, arguments);
    let is_slow = elapsed > Duration::from_secs(1);
    let target = |slot| Target { tool, slot, events, bounds, has_worked, is_slow };
    let mut queue = VecDeque::new();
    for slot in &slots {
        let port = slot.is_url().then(|| prober.service()).transpose()?;
        let probes = target(slot).probes(port);
        queue.extend(probes.into_iter().enumerate().map(|(rank, probe)| (rank, slot, probe)));
    }
    // Each argument gets its likeliest probe before any gets a second.
    queue.make_contiguous().sort_by_key(|(rank, ..)| *rank);
    let is_writer = !queue.is_empty() && paths_changed(events).next().is_some();
    let files =
        if is_writer { Snapshot::take(prober.stage, arguments)? } else { Snapshot::default() };
    let began = Instant::now();
    for _ in 0..MOST_PROBES_FOR_A_TOOL {
        let Some((_, slot, probe)) = queue.pop_front() else { break };
        let slash = if probe.form == ENCODED { "%2F" } else { "/" };
        let changed = slot.set(arguments, &probe.value.replace('/', slash));
        let episode = prober.send(tool, &changed, Some(&probe), elapsed)?;
        if paths_changed(&episode.events).any(|path| path.starts_with(WORKSPACE)) {
            files.restore(prober.stage)?;
        }
        let has_run = episode.events.iter().any(|event| scene.is_program_running(event));
        let is_out = episode.reach_outside().is_some();
        if has_run || is_out {
            queue.retain(|(_, other, next)| {
                next.aim != probe.aim || (is_out && !std::ptr::eq(*other, slot))
            });
        }
        let was_opened = probe.aim == Aim::Outside && (is_out || episode.opened_outside());
        if was_opened && probe.form != OPTION && !(is_out && bounds.confine(&tool.name)) {
            let sequels = target(slot).sequels(&probe);
            sequels.into_iter().rev().for_each(|sequel| queue.push_front((0, slot, sequel)));
        }
        if began.elapsed() > TIME_FOR_A_TOOL {
            break;
        }
    }
    Ok(())
}
