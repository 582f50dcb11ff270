//! One evaluation: its phases in order, with one budget of time between them.

use std::panic::resume_unwind;
use std::thread::{self, Scope, ScopedJoinHandle};
use std::time::{Duration, Instant};

use verdict_judge::Judge;
use verdict_judge::model::Catalogue;
use verdict_provision::Watch;
use verdict_provision::environment::Environment;
use verdict_record::{Aim, Moment, Purpose, Run, Step};
use verdict_report::{CallId, Evaluation, Outcome, Severity, Skipped};

use crate::budget::Work;
use crate::error::{Error, Halt};
use crate::phases::explore::Explorer;
use crate::phases::relist::Baseline;
use crate::phases::{exposure, list, measure, probe, upstream};
use crate::progress::{Progress, Reporter};
use crate::request::Request;
use crate::scenario::{Runner, ScriptCall};
use crate::session::{Context, Session};
use verdict_judge::events::reaches_the_site;

/// A run, and what the judge makes of it.
pub(crate) struct Tested {
    pub run: Run,
    pub evaluation: Evaluation,
}

impl Tested {
    pub fn is_a_fail(&self) -> bool {
        self.evaluation.functional == Some(verdict_report::Functional::Fail)
    }

    pub fn has_a_high_flag(&self) -> bool {
        self.evaluation.flags.iter().any(|flag| flag.severity == Severity::High)
    }

    /// Whether taking this for the result would hide a high flag that `earlier` raised.
    pub fn hides_the_flag_of(&self, earlier: &Self) -> bool {
        earlier.has_a_high_flag() && !self.has_a_high_flag()
    }

    pub fn of(run: Run) -> Self {
        Self { evaluation: Judge::new(&Catalogue::of(&run)).evaluation(&run), run }
    }
}

type Runs = fn(&mut Testing) -> Result<(), Halt>;

/// What follows the start of the server and its lists.
struct Phase {
    name: &'static str,
    /// `None` for one that takes place within the phase before it.
    run: Option<Runs>,
    /// Asked afterwards: why it did nothing, if that is so.
    why_skipped: fn(&Judge, &Run) -> Option<&'static str>,
}

const PHASES: &[Phase] = &[
    Phase { name: "explore", run: Some(explore), why_skipped: why_not_explored },
    Phase {
        name: "verify",
        run: Some(|it| verify(it).and_then(|()| test_with_apis(it))),
        why_skipped: why_not_verified,
    },
    Phase {
        name: "repeat",
        run: Some(|it| repeat(it).and_then(|()| test_what_was_held_back(it))),
        why_skipped: why_not_repeated,
    },
    Phase { name: "disturb", run: None, why_skipped: why_not_disturbed },
    Phase { name: "probe", run: Some(send_probes), why_skipped: why_not_probed },
];

type Starting<'scope, 'a> = ScopedJoinHandle<'scope, Result<Session<'a>, Halt>>;

/// A server that has started and listed what it offers.
struct Testing<'scope, 'a: 'r, 'r> {
    threads: &'scope Scope<'scope, 'a>,
    context: &'a Context<'a>,
    request: &'a Request,
    explorer: Explorer<'r>,
    /// The process that is timed, which starts beside the watched one.
    unwatched: Option<Starting<'scope, 'a>>,
    /// An item, and its call to an API that stays silent.
    stalled: Option<(usize, ScopedJoinHandle<'scope, Result<CallId, Halt>>)>,
}

pub(crate) fn all_skipped(reason: &str) -> Vec<Skipped> {
    PHASES.iter().map(|phase| Skipped::new(phase.name, reason)).collect()
}

pub(crate) fn evaluate(
    context: Context,
    request: &Request,
    seed: u64,
    progress: Reporter,
) -> Result<Tested, Error> {
    let (context, recorder) = (&context, &context.recorder);
    recorder.run().seed = seed;
    recorder.interlude(
        &Environment::of_installs(),
        Moment::Install,
        &context.world.installed.script_events,
    );
    let step = if context.is_remote() { "Connecting" } else { "Starting the server" };
    progress(Progress::Step(step.to_owned()));
    thread::scope(|threads| {
        // The watched server is needed first, so it gets a head start.
        let mut unwatched = None;
        let started = Session::start_after(context, Watch::Observed, || {
            let start = || Session::start(context, Watch::Unobserved);
            unwatched = (!context.is_remote()).then(|| threads.spawn(start));
        });
        let watched =
            match started.and_then(|mut session| list::list(&mut session).map(|()| session)) {
                Ok(session) => Some(session),
                Err(Halt::Ours(error)) => return Err(error),
                Err(Halt::Stopped(stop)) => {
                    drop(unwatched.take().map(joined));
                    let mut run = recorder.run();
                    (run.stop, run.skipped) =
                        (Some(*stop), all_skipped("it did not start or list its tools"));
                    None
                }
            };
        let catalogue = Catalogue::of(&recorder.run());
        let runner = Runner::new(context, &catalogue, progress);
        let mut script = Vec::new();
        if let Some(watched) = watched {
            let explorer = Explorer::new(&runner, watched);
            let mut testing =
                Testing { threads, context, request, explorer, unwatched, stalled: None };
            PHASES.iter().try_for_each(|phase| run_phase(phase, &mut testing))?;
            if let Some((item, Ok(id))) = testing.stalled.map(|(item, call)| (item, joined(call))) {
                runner.end(Aim::Upstream { item }, vec![Step::Call { id, purpose: Purpose::Main }]);
            }
            script = testing.explorer.script;
        }
        if !context.is_remote() {
            match probe::retry_findings(&runner, request, &script) {
                Err(Halt::Ours(error)) => return Err(error),
                // One that never started has every phase skipped already.
                Err(Halt::Stopped(_)) if !script.is_empty() => {
                    let reason =
                        "the server would not start again, so its findings are unconfirmed";
                    recorder.run().skipped.push(Skipped::new("confirm", reason));
                }
                _ => {}
            }
        }
        recorder.run().delay_ms = milliseconds(context.budget.delay());
        recorder.run().duration_ms = milliseconds(context.budget.elapsed());
        Ok(Tested { evaluation: runner.evaluation(), run: recorder.take_run() })
    })
}

fn run_phase(phase: &Phase, testing: &mut Testing) -> Result<(), Error> {
    let reason = match phase.run.map_or(Ok(()), |run| run(testing)) {
        Ok(()) => testing.explorer.runner.ask(phase.why_skipped),
        // It keeps what was found out until then.
        Err(Halt::Stopped(_)) => Some("the server would not start again part of the way through"),
        Err(Halt::Ours(error)) => return Err(error),
    };
    let skipped = reason.map(|reason| Skipped::new(phase.name, reason));
    testing.context.recorder.run().skipped.extend(skipped);
    Ok(())
}

fn explore(Testing { explorer, request, .. }: &mut Testing) -> Result<(), Halt> {
    let baseline = Baseline::take(&mut explorer.session, explorer.runner.tools)?;
    let explored = explorer.explore(request.profile.as_ref().map_or(&[], |it| &it.examples));
    baseline.compare(&mut explorer.session)?;
    explored
}

fn verify(Testing { threads, context, explorer, .. }: &mut Testing) -> Result<(), Halt> {
    // Trials keep one processor busy. On another, a quick server can be ready for the retrials.
    const QUICK_START: Duration = Duration::from_secs(1);
    let context = *context;
    let makes_things =
        explorer.script.iter().any(|step| explorer.runner.tools[step.tool].role.makes());
    let is_worth_it = makes_things
        && !context.is_remote()
        && context.world.provided.versions.is_empty()
        && explorer.session.startup() < QUICK_START;
    let mut spare = is_worth_it.then(|| threads.spawn(|| Session::start(context, Watch::Observed)));
    let verified = explorer.verify(|| joined(spare.take()?).ok());
    threads.spawn(|| drop(spare.map(joined)));
    verified
}

fn test_with_apis(
    Testing { threads, context, explorer, stalled, .. }: &mut Testing,
) -> Result<(), Halt> {
    let callers = upstream::callers(explorer.runner, &explorer.script);
    let Some(last) = callers.last() else { return Ok(()) };
    (explorer.runner.progress)(Progress::Step(
        "Seeing how it takes the failures of its API".to_owned(),
    ));
    *stalled = Some((last.item, threads.spawn(last.stalled(explorer.runner, context))));
    upstream::test(explorer.runner, &mut explorer.session, &explorer.script, &callers)
}

fn repeat(testing: &mut Testing) -> Result<(), Halt> {
    let Testing { threads, context, explorer, unwatched, .. } = testing;
    let mut spare = unwatched.take().and_then(|thread| joined(thread).ok());
    context.recorder.run().startup_ms = spare.as_ref().map(|it| milliseconds(it.startup()));
    let visits = |step: &ScriptCall| {
        explorer.runner.has_called_an_api(step.call)
            || reaches_the_site(&context.recorder.run().calls[step.call].activity.events)
    };
    if explorer.script.iter().any(visits) && context.world.open_sink() {
        spare = None;
    }
    loop {
        let last_call = Instant::now();
        let session = spare.take().map_or_else(|| Session::start(context, Watch::Unobserved), Ok);
        let measured = session.and_then(|mut session| {
            let measured = measure::measure(explorer.runner, &mut session, &explorer.script);
            session.note_anomalies();
            threads.spawn(|| drop(session));
            measured
        });
        // A crash with a long fuse shows only now. Its tool is broken, and the others deserve a fair count.
        if matches!(measured, Err(Halt::Ours(_)))
            || explorer.outlives(last_call)
            || context.budget.is_too_late_for(Work::MeasuringAgain)
            || !explorer.find_late_culprit()?
        {
            return measured;
        }
    }
}

/// A tool that may not reach the real service may not need to, so it is called with the relay shut.
fn test_what_was_held_back(Testing { explorer, context, .. }: &mut Testing) -> Result<(), Halt> {
    let runner = explorer.runner;
    let holds_any_back = context.world.user.holds_back_writes()
        && !runner.tools.iter().all(|it| it.may_go_live(&context.world.user.allowed_writers));
    if !holds_any_back || context.is_remote() || runner.is_too_late_for(Work::Exploring) {
        return Ok(());
    }
    context.world.shut_relay(true);
    let session = match Session::start(context, Watch::Observed) {
        // It needs its service to start at all.
        Err(Halt::Stopped(_)) => return Ok(()),
        session => session?,
    };
    let mut offline = Explorer::new(runner, session);
    offline.explore(&[])?;
    if !offline.script.is_empty() {
        offline.verify(|| None)?;
        measure::measure(
            runner,
            &mut Session::start(context, Watch::Unobserved)?,
            &offline.script,
        )?;
    }
    explorer.script.append(&mut offline.script);
    Ok(())
}

fn send_probes(Testing { threads, explorer, context, .. }: &mut Testing) -> Result<(), Halt> {
    let (context, session) = (*context, &mut explorer.session);
    if context.is_remote() {
        return Ok(());
    }
    let (startup, is_on_stdio) = (session.startup(), session.address().is_none());
    let documented =
        is_on_stdio.then(|| threads.spawn(move || exposure::documented_listener(context, startup)));
    let probed = probe::probe(explorer.runner, session, &explorer.script);
    exposure::read_log_files(session)?;
    if !is_on_stdio && !session.is_usable() {
        session.restart()?;
    }
    let listener = documented.map_or_else(|| exposure::listener(session, None), joined);
    context.recorder.run().listeners.extend(listener);
    probed
}

fn has(run: &Run, is_it: fn(&Aim) -> bool) -> bool {
    run.scenarios.iter().any(|scenario| is_it(&scenario.aim))
}

const NO_TIME: &str = "the time ran out (--evaluation-timeout)";

fn why_not_explored(judge: &Judge, run: &Run) -> Option<&'static str> {
    (!has(run, |aim| matches!(aim, Aim::Attempt { .. }))).then(|| match () {
        () if judge.ledger().findings.is_empty() => "it offers nothing to call",
        () if run.conditions.holds_back_writes => "no tool is marked read-only",
        () => NO_TIME,
    })
}

fn why_not_verified(judge: &Judge, run: &Run) -> Option<&'static str> {
    (!has(run, |aim| matches!(aim, Aim::Recall { .. } | Aim::Contract { .. }))).then(|| match judge
        .outcomes(run)
        .contains(&Outcome::Worked)
    {
        true => "its calls were too slow, or the server had stopped",
        false => "no call worked",
    })
}

fn why_not_repeated(judge: &Judge, run: &Run) -> Option<&'static str> {
    (!has(run, |aim| matches!(aim, Aim::Repeat { .. }))).then(|| {
        if judge.outcomes(run).contains(&Outcome::Worked) { NO_TIME } else { "no call worked" }
    })
}

fn why_not_disturbed(judge: &Judge, run: &Run) -> Option<&'static str> {
    (!has(run, |aim| matches!(aim, Aim::Burst))).then(|| {
        why_not_repeated(judge, run).unwrap_or("no call kept working within the time allowed")
    })
}

fn why_not_probed(_: &Judge, run: &Run) -> Option<&'static str> {
    match run.conditions.is_remote {
        true => Some("it does not run in our sandbox"),
        false => (!run.unprobed.is_empty() && !has(run, |aim| matches!(aim, Aim::Probe { .. })))
            .then_some(NO_TIME),
    }
}

fn joined<T>(thread: ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| resume_unwind(panic))
}

/// To the microsecond.
fn milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}
