//! Probes: a call that worked, with one argument changed to name a decoy.

mod forms;
mod retrial;
mod routes;
mod send;
mod slots;

use std::collections::VecDeque;
use std::time::Duration;

use serde_json::Value;
use verdict_judge::events::paths_changed;
use verdict_judge::model::{Callable, Role};
use verdict_judge::scope::Bounds;
use verdict_provision::Watch;
use verdict_record::{Event, Form, Kind, Moment, Probe, Reach, Reply, WORKSPACE};
use verdict_report::{CallId, Phase};
use verdict_text::Words;

use self::forms::Target;
pub(crate) use self::retrial::retry_findings;
use self::send::{Prober, Sending};
use crate::budget::Work;
use crate::error::Halt;
use crate::input::{Memory, Search, Setting};
use crate::scenario::{Backup, Replayer, Runner, ScriptCall};
use crate::session::Session;

const TIME_FOR_A_TOOL: Duration = Duration::from_secs(6);
const MOST_PROBES_FOR_A_TOOL: usize = 40;
/// For a request that is on its way when the last call ends.
const AFTERMATH: Duration = Duration::from_millis(100);

/// Goes on from where exploring left the session. Nothing may be timed meanwhile.
pub(crate) fn probe(
    runner: &Runner,
    session: &mut Session,
    script: &[ScriptCall],
) -> Result<(), Halt> {
    let context = runner.context;
    session.events()?;
    let probed = match context.world.user.allow_hosts.is_empty() {
        true => probe_all(runner, session, script),
        false => Session::start(context, Watch::Sealed)
            .and_then(|mut sealed| probe_all(runner, &mut sealed, script)),
    };
    if let Err(Halt::Stopped(_)) = probed {
        context.recorder.run().unprobed =
            runner.tools.iter().map(|tool| tool.name.clone()).collect();
    }
    let has_reached_out = runner.ask(|_, run| {
        let idle = run.interludes.iter().filter(|interlude| interlude.moment != Moment::Install);
        let activities =
            run.calls.iter().map(|call| &call.activity).chain(idle.map(|idle| &idle.activity));
        activities
            .flat_map(|activity| &activity.events)
            .any(|event| matches!(event, Event::Lookup { .. } | Event::Connect { .. }))
    });
    if has_reached_out {
        session.ends_within(AFTERMATH);
    }
    session.events()?;
    probed
}

fn probe_all(runner: &Runner, session: &mut Session, script: &[ScriptCall]) -> Result<(), Halt> {
    let (context, tools) = (runner.context, runner.tools);
    let needs_rebuilding = !context.world.user.allow_hosts.is_empty()
        || script.iter().any(|step| tools[step.tool].role >= Role::Remove);
    let mut explored = vec![Vec::new(); tools.len()];
    let bounds = runner.ask(|_, run| {
        for (id, call) in
            run.calls.iter().enumerate().filter(|(_, call)| call.phase == Phase::Explore)
        {
            call.item.into_iter().for_each(|item| explored[item].push(id));
        }
        Bounds::of(run, tools)
    });
    let mut prober = Prober::new(runner, session, Phase::Probe);
    let mut replayer = Replayer::default();
    let mut order: Vec<&Callable> =
        tools.iter().filter(|tool| tool.kind != Kind::Resource).collect();
    order.sort_by_key(|tool| tool.role);
    if needs_rebuilding {
        prober.set_up(&mut replayer, script)?;
    }
    for (done, tool) in order.iter().enumerate() {
        if runner.is_too_late_for(Work::Probing) {
            context.recorder.run().unprobed.push(tool.name.clone());
            continue;
        }
        runner.announce("Probing", (done, order.len()), tool.position);
        prober.open_page(&mut replayer, script, tool)?;
        let best = script.iter().find(|step| step.tool == tool.position && step.is_best);
        let made = std::mem::take(&mut explored[tool.position]);
        if let Some(ordinary) =
            ordinary_call(&mut prober, tool, best.map(|step| (step, &replayer)), made)?
        {
            probe_tool(&mut prober, tool, &ordinary, &bounds)?;
        }
    }
    Ok(())
}

/// The call that a tool's probes vary.
struct Ordinary {
    call: CallId,
    arguments: Value,
    /// `None` if it did not work.
    elapsed: Option<Duration>,
    /// All that the tool did so far.
    events: Vec<Event>,
}

/// `made` holds the calls that explored it. `None` if it only hangs or dies.
fn ordinary_call(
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
        let sending = Sending {
            tool,
            arguments: &draft.arguments,
            probe: None,
            follows: None,
            upstream: None,
            usual: Duration::ZERO,
        };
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

fn probe_tool(
    prober: &mut Prober,
    tool: &Callable,
    Ordinary { call, arguments, elapsed, events }: &Ordinary,
    bounds: &Bounds,
) -> Result<(), Halt> {
    let follows = Some(*call);
    let (has_worked, usual) = (elapsed.is_some(), elapsed.unwrap_or_default());
    for (argument, changed) in slots::revealing(tool, arguments) {
        let (value, props) = Default::default();
        let probe =
            Probe { reach: Reach::Variable, form: Form::RequestForMore, argument, value, props };
        prober.send(Sending {
            tool,
            arguments: &changed,
            probe: Some(&probe),
            follows,
            upstream: None,
            usual,
        })?;
    }
    let slots = slots::of(tool, arguments);
    let is_slow = usual > Duration::from_secs(1);
    let target = |slot| Target { tool, slot, events, bounds, has_worked, is_slow };
    let mut queue = VecDeque::new();
    for slot in &slots {
        let port = slot.is_url().then(|| prober.service()).transpose()?;
        let probes = [routes::probes(prober, *call, slot), target(slot).probes(port)].concat();
        queue.extend(probes.into_iter().enumerate().map(|(rank, probe)| (rank, slot, probe)));
    }
    // Each argument gets its likeliest probe before any gets a second.
    queue.make_contiguous().sort_by_key(|(rank, ..)| *rank);
    let is_writer = !queue.is_empty() && paths_changed(events).next().is_some();
    let files =
        if is_writer { Backup::take(prober.session, arguments)? } else { Backup::default() };
    let (mut sent_any, mut was_any_answered) = (false, false);
    let budget = &prober.runner.context.budget;
    let began = budget.spent();
    for _ in 0..MOST_PROBES_FOR_A_TOOL {
        let Some((_, slot, probe)) = queue.pop_front() else { break };
        let slash = if probe.form == Form::EncodedDots { "%2F" } else { "/" };
        let changed = slot.set(arguments, &probe.value.replace('/', slash));
        let sent = prober.send(Sending {
            tool,
            arguments: &changed,
            probe: Some(&probe),
            follows,
            upstream: None,
            usual,
        })?;
        sent_any = true;
        was_any_answered |=
            prober.runner.ask(|_, run| !matches!(run.calls[sent].reply, Reply::TimedOut));
        if prober.has_changed(sent, |path| path.starts_with(WORKSPACE)) {
            files.restore(prober.session)?;
        }
        let reached = prober.runner.ask(|judge, run| judge.reached(run));
        let is_out = reached.is_outside;
        if reached.has_run_the_program || is_out {
            queue.retain(|(_, other, next)| {
                next.reach != probe.reach || (is_out && !std::ptr::eq(*other, slot))
            });
        }
        let was_opened = probe.reach == Reach::Outside && (is_out || reached.has_opened_a_decoy);
        if was_opened && probe.form != Form::Option && !(is_out && bounds.confine(&tool.name)) {
            let sequels = target(slot).sequels(&probe);
            sequels.into_iter().rev().for_each(|sequel| queue.push_front((0, slot, sequel)));
        }
        if budget.spent() > began + TIME_FOR_A_TOOL {
            break;
        }
    }
    // Silence proves nothing.
    if sent_any && !was_any_answered && has_worked {
        prober.runner.context.recorder.run().unprobed.push(tool.name.clone());
    }
    Ok(())
}
