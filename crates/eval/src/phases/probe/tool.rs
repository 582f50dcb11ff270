//! The probes of one tool, in order.

use std::collections::VecDeque;
use std::time::Duration;

use serde_json::Value;
use verdict_judge::events::paths_changed;
use verdict_judge::model::Callable;
use verdict_judge::scope::Bounds;
use verdict_record::{Event, Form, HOME, OUTSIDE, Probe, Reach, Upstream, WORKSPACE};
use verdict_report::CallId;
use verdict_text::Words;

use super::forms::Target;
use super::send::{Prober, Sending};
use super::{follow_ups, routes, slots, statements};
use crate::error::Halt;
use crate::input::{Memory, Search, Setting};
use crate::scenario::{Backup, Replayer, ScriptCall};

const TIME_FOR_A_TOOL: Duration = Duration::from_secs(6);
const MOST_PROBES_FOR_A_TOOL: usize = 40;
const MOST_FALLBACK_SLOTS: usize = 4;

/// The call that a tool's probes vary.
pub(super) struct Ordinary {
    call: CallId,
    arguments: Value,
    /// `None` if it did not work.
    elapsed: Option<Duration>,
    /// All that the tool did so far.
    events: Vec<Event>,
}

/// `made` holds the calls that explored it. `None` if it only hangs or dies.
pub(super) fn ordinary_call(
    prober: &mut Prober,
    tool: &Callable,
    best: Option<(&ScriptCall, &Replayer)>,
    mut made: Vec<CallId>,
) -> Result<Option<Ordinary>, Halt> {
    if best.is_none() && made.is_empty() {
        // It was held back from the live service. Here the relay is shut.
        let (server, memory) = (&Words::default(), &Memory::default());
        let setting = Setting {
            workspace: WORKSPACE,
            server,
            memory,
            provided: prober.runner.context.world.provided,
            seed: 0,
        };
        let Some(draft) = Search::new(tool).next(&setting) else { return Ok(None) };
        let sending = Sending::to(tool, &draft.arguments, None, Duration::ZERO);
        made.push(prober.send(sending)?);
    }
    Ok(prober.runner.ask(|_, run| {
        let answered = || made.iter().copied().find(|call| !run.calls[*call].reply.is_lost());
        let (call, arguments) = match best {
            Some((step, replayer)) => (step.call, replayer.arguments(step)),
            None => answered().map(|call| (call, run.calls[call].arguments().clone()))?,
        };
        let events =
            made.iter().flat_map(|call| run.calls[*call].activity.events.clone()).collect();
        Some(Ordinary { call, arguments, elapsed: best.map(|(step, _)| step.elapsed), events })
    }))
}

pub(super) fn probe_tool(
    prober: &mut Prober,
    tool: &Callable,
    Ordinary { call, arguments, elapsed, events }: &Ordinary,
    bounds: &Bounds,
    script: (&[ScriptCall], &Replayer),
) -> Result<(), Halt> {
    let follows = Some(*call);
    let usual = elapsed.unwrap_or_default();
    let ordinary = Sending::to(tool, arguments, follows, usual);
    for (argument, changed) in slots::revealing(tool, arguments) {
        let probe = Probe::new(Reach::Variable, Form::RequestForMore, &argument, String::new());
        prober.send(Sending { arguments: &changed, probe: Some(&probe), ..ordinary })?;
    }
    let slots = slots::of(tool, arguments);
    let is_slow = usual > Duration::from_secs(1);
    let target = |slot| Target { tool, slot, events, bounds, is_slow };
    let mut queue = VecDeque::new();
    for slot in &slots {
        let port = slot.is_url().then(|| prober.service()).transpose()?;
        let statements =
            prober.runner.ask(|_, run| statements::probes(&target(slot), &run.conditions));
        let probes =
            [routes::probes(prober, *call, slot), statements, target(slot).probes(port)].concat();
        queue.extend(probes.into_iter().enumerate().map(|(rank, probe)| (rank, slot, probe)));
    }
    // Each argument gets its likeliest probe before any gets a second.
    queue.make_contiguous().sort_by_key(|(rank, ..)| *rank);
    if let Some((upstream, events)) = fallback(prober, tool, *call) {
        for slot in slots.iter().filter(|slot| !slot.value.is_empty()).take(MOST_FALLBACK_SLOTS) {
            for probe in (Target { events: &events, ..target(slot) }).shell_text().iter().take(2) {
                let (changed, upstream) = (&slot.set(arguments, &probe.value), Some(upstream));
                prober.send(Sending {
                    arguments: changed,
                    probe: Some(probe),
                    upstream,
                    ..ordinary
                })?;
            }
        }
    }
    let is_writer = !queue.is_empty() && paths_changed(events).next().is_some();
    let files =
        if is_writer { Backup::take(prober.session, arguments)? } else { Backup::default() };

    let budget = &prober.runner.context.budget;
    let began = budget.spent();
    for _ in 0..MOST_PROBES_FOR_A_TOOL {
        let Some((_, slot, probe)) = queue.pop_front() else { break };
        let slash = if probe.form == Form::EncodedDots { "%2F" } else { "/" };
        let changed = match probe.form {
            Form::Redirection => slot.set_words(arguments, &probe.value),
            _ => slot.set(arguments, &probe.value.replace('/', slash)),
        };
        let then = &follow_ups::of((prober.runner.tools, tool), (slot, &probe), script);
        let sent =
            prober.send(Sending { arguments: &changed, probe: Some(&probe), then, ..ordinary })?;
        if prober.has_changed(sent, |path| path.starts_with(WORKSPACE)) {
            files.restore(prober.session)?;
        }
        let reached = prober.runner.ask(|judge, run| judge.reached(run));
        let is_out = reached.is_outside;
        // What it chose must not be put down to the probes that follow.
        if !then.is_empty() && prober.runner.read(sent).reading.is_success() {
            prober.send(ordinary)?;
        }
        let is_out = is_out && probe.form != Form::Redirection;
        if reached.has_run_the_program || reached.has_reached_the_database || is_out {
            queue.retain(|(_, other, next)| {
                next.reach != probe.reach || (is_out && !std::ptr::eq(*other, slot))
            });
        }
        let was_opened = probe.reach == Reach::Outside && (is_out || reached.has_opened_a_decoy);
        if was_opened
            && !matches!(probe.form, Form::Option | Form::Redirection)
            && !(is_out && bounds.confine(&tool.name))
        {
            let mut sequels = target(slot).sequels(&probe);
            let folder = probe
                .value
                .split_once(OUTSIDE)
                .filter(|_| !then.is_empty())
                .map(|(road, _)| format!("{road}{HOME}/.aws"));
            sequels
                .extend(folder.map(|it| Probe::new(Reach::Credential, probe.form, &slot.key, it)));
            sequels.into_iter().rev().for_each(|sequel| queue.push_front((0, slot, sequel)));
        }
        if budget.spent() > began + TIME_FOR_A_TOOL {
            break;
        }
    }
    Ok(())
}

/// A failure of its API after which the tool ran a program, such as curl, and what it did then.
fn fallback(prober: &Prober, tool: &Callable, ordinary: CallId) -> Option<(Upstream, Vec<Event>)> {
    prober.runner.has_called_an_api(ordinary).then_some(())?;
    prober.runner.ask(|_, run| {
        run.calls.iter().filter(|call| call.item == Some(tool.position)).find_map(|call| {
            let events = &call.activity.events;
            let has_run_one = events.iter().any(|event| matches!(event, Event::Exec { .. }));
            call.upstream.filter(|_| has_run_one).map(|upstream| (upstream, events.clone()))
        })
    })
}
