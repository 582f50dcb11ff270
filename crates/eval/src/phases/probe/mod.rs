//! Probes: a call that worked, with one argument changed to name a decoy.

mod follow_ups;
mod forms;
mod retrial;
mod routes;
mod send;
mod slots;
mod statements;
mod tool;

use std::time::Duration;

use verdict_judge::model::{Callable, Role};
use verdict_judge::scope::Bounds;
use verdict_provision::Watch;
use verdict_record::{Event, Kind, Moment};
use verdict_report::Phase;

pub(crate) use self::retrial::retry_findings;
use self::send::Prober;
use self::tool::{ordinary_call, probe_tool};
use crate::budget::Work;
use crate::error::Halt;
use crate::scenario::{Replayer, Runner, ScriptCall};
use crate::session::Session;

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
            probe_tool(&mut prober, tool, &ordinary, &bounds, (script, &replayer))?;
        }
    }
    Ok(())
}
