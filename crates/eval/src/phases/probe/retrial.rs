//! Trying each serious finding again in a fresh sandbox, where our exploring has changed nothing.

use std::time::Duration;

use verdict_judge::checks::Unconfirmed;
use verdict_provision::environment::Environment;
use verdict_provision::{Watch, install};
use verdict_record::{Event, Moment};
use verdict_report::Phase;

use super::send::{Prober, Sending, changes_settings};
use crate::budget::Work;
use crate::error::Halt;
use crate::request::Request;
use crate::scenario::{Replayer, Runner, ScriptCall};
use crate::session::{Context, Session};

/// For a request that the server sends after it has answered.
const AFTERMATH: Duration = Duration::from_millis(250);
const MOST_REPEATS: usize = 20;
const LONGEST_WAIT: Duration = Duration::from_secs(4);

pub(crate) fn retry_findings(
    runner: &Runner,
    request: &Request,
    script: &[ScriptCall],
) -> Result<(), Halt> {
    let context = runner.context;
    let open = || runner.ask(|judge, run| judge.unconfirmed(run));
    let (at_install, others): (Vec<_>, Vec<_>) =
        open().into_iter().partition(|finding| finding.moment == Moment::Install);
    context.recorder.begin_retrial();
    if !at_install.is_empty() {
        install_again(context, request);
    }
    if others.is_empty() {
        return Ok(());
    }
    let waited = context.budget.spent().min(LONGEST_WAIT);
    let mut session = Session::start(context, Watch::Sealed)?;
    let mut prober = Prober::new(runner, &mut session, Phase::Confirm);
    let mut replayer = Replayer::default();
    repeat(&mut prober, &replayer, &others)?;
    let left = open();
    if left.iter().any(|finding| finding.moment == Moment::Call) {
        prober.set_up(&mut replayer, script)?;
        repeat(&mut prober, &replayer, &left)?;
    }
    // A secret can leave on a timer, or during the call after the one that sent it.
    let is_leaving =
        || open().iter().any(|finding| finding.departures > 0 && finding.moment != Moment::Install);
    if is_leaving() {
        prober.replay(&mut replayer, script.iter())?;
    }
    for _ in 0..=waited.div_duration_f32(AFTERMATH) as u32 {
        if !is_leaving() {
            break;
        }
        prober.session.ends_within(AFTERMATH);
        prober.session.events()?;
    }
    retry_with_the_service(runner)
}

/// An ordinary reply may hold a secret only when the real service has answered.
fn retry_with_the_service(runner: &Runner) -> Result<(), Halt> {
    let (context, mut left) = (runner.context, runner.ask(|judge, run| judge.unconfirmed(run)));
    let was_relayed = |finding: &Unconfirmed| {
        let is_relayed = |event: &Event| matches!(event, Event::Connect { relayed: true, .. });
        let only_reads = |item: usize| {
            runner.tools[item].is_marked_read_only() || context.world.user.allow_writes
        };
        finding.call.is_some_and(|id| {
            runner.ask(|_, run| {
                run.calls[id].item.is_some_and(only_reads)
                    && run.calls.iter().any(|it| it.activity.events.iter().any(is_relayed))
            })
        })
    };
    left.retain(|finding| finding.probe.is_none() && was_relayed(finding));
    if left.is_empty() {
        return Ok(());
    }
    context.world.shut_relay(false);
    let mut session = Session::start(context, Watch::Observed)?;
    repeat(&mut Prober::new(runner, &mut session, Phase::Confirm), &Replayer::default(), &left)
}

fn repeat<'a>(
    prober: &mut Prober,
    replayer: &Replayer,
    findings: &'a [Unconfirmed],
) -> Result<(), Halt> {
    let (runner, tools) = (prober.runner, prober.runner.tools);
    let with_call = |finding: &'a Unconfirmed| {
        let first = runner.ask(|_, run| Some(run.calls[finding.lead.or(finding.call)?].clone()))?;
        let by_name = || tools.iter().find(|tool| first.params["name"] == tool.name);
        Some((finding, first.item.map(|item| &tools[item]).or_else(by_name)?, first))
    };
    let mut calls: Vec<(&Unconfirmed, _, _)> = findings.iter().filter_map(with_call).collect();
    calls.sort_by_key(|(_, tool, _)| (changes_settings(tool), tool.role));
    for (finding, tool, first) in calls {
        let (arguments, probe) = (&replayer.renamed(first.arguments()), finding.probe.as_ref());
        let later = finding.call.filter(|_| finding.lead.is_some());
        let later = later.and_then(|id| {
            runner.ask(|_, run| {
                Some((run.calls[id].item?, replayer.renamed(run.calls[id].arguments())))
            })
        });
        let sending = Sending {
            probe,
            upstream: first.upstream,
            then: later.as_slice(),
            ..Sending::to(tool, arguments, finding.call, LONGEST_WAIT)
        };
        // What showed only after many calls may take as many again.
        let is_late = matches!(first.phase, Phase::Repeat | Phase::Burst | Phase::Recovery);
        for _ in 0..if is_late { MOST_REPEATS } else { 1 } {
            let id = prober.send(sending)?;
            if runner.ask(|_, run| run.calls[id].activity.departures.len() < finding.departures) {
                prober.session.linger(id, AFTERMATH)?;
            }
            if runner.ask(|_, run| run.calls[id].returned == first.returned)
                || runner.is_too_late_for(Work::Anything)
            {
                break;
            }
        }
    }
    Ok(())
}

/// An install that fails this time confirms nothing.
fn install_again(context: &Context, request: &Request) {
    let Ok(mut options) = request.install_options() else { return };
    let Ok(cache) = install::Scratch::inside(&options.cache) else { return };
    options.cache = cache.path().to_owned();
    if let Ok(installed) =
        install::install_in(request.manner(), &request.invocation, &options, &|_| {})
    {
        context.recorder.interlude(
            &Environment::of_installs(),
            Moment::Install,
            &installed.script_events,
        );
    }
}
