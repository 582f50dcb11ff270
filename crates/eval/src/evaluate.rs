//! One evaluation, from starting the server to its measures.

use std::collections::BTreeMap;
use std::panic::resume_unwind;
use std::thread;

use verdict_method::OutcomeCounts;
use verdict_report::{
    Cause, Evaluation, Functional, Item, Obstacle, ObstacleKind, Outcome, Server,
};

use crate::callable::{Callable, Kind};
use crate::catalogue::Catalogue;
use crate::check::{Progress, Reporter};
use crate::diagnosis::{obstacle, remote_remedy};
use crate::error::{Error, Halt};
use crate::examine::Examination;
use crate::explore::Explorer;
use crate::log::milliseconds;
use crate::measure::{Measured, measure};
use crate::notes;
use crate::observed::observations;
use crate::relist::Baseline;
use crate::rig::Rig;
use crate::script::Step;
use crate::stage::{Stage, Watch};

pub(crate) fn evaluate(rig: Rig, seed: u64, progress: Reporter) -> Result<Evaluation, Error> {
    let mut evaluation = Evaluation { seed, ..Evaluation::default() };
    let mut examination = Examination::default();
    match thread::scope(|threads| {
        exercise(threads, &rig, progress, &mut evaluation, &mut examination)
    }) {
        Ok(()) => conclude(&mut evaluation),
        Err(Halt::Ours(error)) => return Err(error),
        Err(Halt::Obstacle(obstacle)) => {
            evaluation = Evaluation { server: evaluation.server, ..stopped_by(*obstacle, seed) }
        }
    }
    evaluation.notes.extend(rig.anomalies().into_iter().map(notes::of_anomaly));
    examination.conclude(&rig, &mut evaluation)?;
    evaluation.observed_at_install = observations(&rig.installed.script_events);
    evaluation.duration_ms = milliseconds(rig.began.elapsed());
    evaluation.calls = rig.log.into_calls();
    Ok(evaluation)
}

/// An evaluation that ended before any tool was called.
pub(crate) fn stopped_by(obstacle: Obstacle, seed: u64) -> Evaluation {
    let functional = obstacle.kind.is_servers_fault().then_some(Functional::Fail);
    Evaluation { functional, obstacle: Some(obstacle), seed, ..Evaluation::default() }
}

/// What kept the server from starting or from listing what it offers.
pub(crate) fn obstacle_at_start(evaluation: &Evaluation) -> Option<&Obstacle> {
    let has_listed = evaluation.graded_items().next().is_some();
    let obstacle = evaluation.obstacle.as_ref();
    obstacle.filter(|obstacle| !has_listed && obstacle.kind != ObstacleKind::TooLittleTested)
}

fn exercise<'scope, 'a>(
    threads: &'scope thread::Scope<'scope, 'a>,
    rig: &'a Rig<'a>,
    progress: Reporter<'a>,
    evaluation: &mut Evaluation,
    examination: &mut Examination,
) -> Result<(), Halt> {
    let step = if rig.is_remote() { "Connecting" } else { "Starting the server" };
    progress(Progress::Step(step.to_owned()));
    // The watched server is needed first, so it gets a head start. The other is due after exploring.
    let mut unwatched = None;
    let mut watched = Stage::start_after(rig, Watch::Observed, || {
        let start = || Stage::start(rig, Watch::Unobserved);
        unwatched = (!rig.is_remote()).then(|| threads.spawn(start));
    })?;
    evaluation.server = Some(describe_server(&watched));
    let Catalogue { callables, notes } = Catalogue::read(&mut watched)?;
    evaluation.notes = notes;
    evaluation.notes.extend(notes::of_definitions(&callables));
    evaluation
        .notes
        .extend(crate::launch::unlisted_tools(rig.installed.readme.as_deref(), &callables));
    evaluation.observed_at_start = observations(&watched.start_events);

    let baseline = Baseline::take(&mut watched, &callables)?;
    let mut explorer = Explorer::new(watched, &callables, evaluation.seed, progress);
    only_ours(explorer.explore())?;
    baseline.compare(explorer.stage())?;
    let unwatched =
        unwatched.map(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic)));
    let mut spare = unwatched.and_then(Result::ok);
    evaluation.timing.startup_ms = spare.as_ref().map(|stage| milliseconds(stage.startup()));
    let (mut items, notes, measured) = loop {
        let last_call = std::time::Instant::now();
        let (items, notes) = explorer.outcomes();
        let script = script_to_measure(explorer.script(), &callables, &items);
        let stage = spare.take().map_or_else(|| Stage::start(rig, Watch::Unobserved), Ok);
        let measured = only_ours(stage.and_then(|mut stage| {
            let measured = measure(&mut stage, &callables, &script, progress);
            threads.spawn(|| drop(stage));
            measured
        }))?;
        // A crash with a long fuse shows only now. Its tool is broken, and the others deserve a fair count.
        if explorer.outlives(last_call)
            || rig.has_spent(0.5)
            || !only_ours(explorer.find_late_culprit())?
        {
            break (items, notes, measured);
        }
    };
    let script = explorer.script().to_vec();
    *examination = Examination::of(explorer.stage(), (&callables, &script), progress)?;
    evaluation.notes.extend(notes);
    record_measures(evaluation, &mut items, measured);
    for (callable, mut item) in callables.iter().zip(items) {
        if let Some(remedy) = item.cause.and_then(remote_remedy).filter(|_| rig.is_remote()) {
            item.remedy = Some(remedy.to_owned());
        }
        match callable.kind {
            Kind::Tool => evaluation.tools.push(item),
            Kind::Resource | Kind::Template => evaluation.resources.push(item),
            Kind::Prompt => evaluation.prompts.push(item),
        }
    }
    drop(explorer);
    examination.callables = callables;
    Ok(())
}

/// A server that started once and will not start again keeps what was found out until then.
fn only_ours<T: Default>(result: Result<T, Halt>) -> Result<T, Halt> {
    match result {
        Err(Halt::Obstacle(_)) => Ok(T::default()),
        other => other,
    }
}

fn describe_server(stage: &Stage) -> Server {
    let session = stage.session().clone();
    Server {
        name: session.name,
        version: session.version,
        revision: session.revision,
        transport: stage.transport().name().to_owned(),
        instructions: session.instructions,
        capabilities: session.capabilities,
    }
}

/// The script with only the working tools marked for repeats. Resources and prompts count when there are no tools.
fn script_to_measure(script: &[Step], callables: &[Callable], items: &[Item]) -> Vec<Step> {
    let has_tools = callables.iter().any(|callable| callable.kind == Kind::Tool);
    let is_graded = |step: &&Step| !has_tools || callables[step.tool].kind == Kind::Tool;
    let marked = |step: &Step| Step {
        is_best: step.is_best && items[step.tool].outcome == Outcome::Worked,
        ..step.clone()
    };
    script.iter().filter(is_graded).map(marked).collect()
}

fn record_measures(evaluation: &mut Evaluation, items: &mut [Item], measured: Measured) {
    let Measured { attempts, tools, notes } = measured;
    for (index, repeated) in tools {
        let item = &mut items[index];
        item.median_ms = verdict_method::median(repeated.times_ms.iter().copied());
        (item.repeats, item.times_ms) = (repeated.tally, repeated.times_ms);
    }
    let tallies = [attempts.repeats, attempts.burst, attempts.recovery];
    let (good, bad) =
        tallies.iter().fold((0, 0), |(good, bad), tally| (good + tally.good, bad + tally.bad));
    evaluation.reliability = verdict_method::reliability(good, bad);
    evaluation.latency_ms = verdict_method::median(items.iter().filter_map(|item| item.median_ms));
    let mut times: Vec<f64> = items.iter().flat_map(|item| item.times_ms.iter().copied()).collect();
    times.sort_by(f64::total_cmp);
    evaluation.timing.p95_ms =
        times.get((times.len() * 95).div_ceil(100).saturating_sub(1)).copied();
    let timed = items.iter().filter_map(|item| Some((item.median_ms?, &item.name)));
    evaluation.timing.slowest_tool =
        timed.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name.clone());
    evaluation.attempts = attempts;
    evaluation.notes.extend(notes);
}

fn conclude(evaluation: &mut Evaluation) {
    let counts: OutcomeCounts = evaluation.graded_items().map(|item| item.outcome).collect();
    evaluation.functional = counts.functional();
    if evaluation.functional.is_none() {
        evaluation.obstacle = Some(too_little_tested(evaluation, counts));
    }
}

fn too_little_tested(evaluation: &Evaluation, counts: OutcomeCounts) -> Obstacle {
    let mut causes: BTreeMap<Cause, Vec<&Item>> = BTreeMap::new();
    for item in evaluation.graded_items().filter(|item| item.outcome == Outcome::Untested) {
        causes.entry(item.cause.unwrap_or(Cause::NoValidInput)).or_default().push(item);
    }
    // When nothing works, a missing service or program explains the refused input too.
    let is_a_lack = |cause: Cause| {
        counts.judged() == 0
            && matches!(cause, Cause::NeedsCredentials | Cause::NeedsNetwork | Cause::NeedsProgram)
    };
    let main = causes.iter().max_by_key(|(cause, items)| (is_a_lack(**cause), items.len()));
    let Some((cause, items)) = main else {
        let hint = "Check that it was started with the arguments that make it offer them.";
        return obstacle(
            ObstacleKind::TooLittleTested,
            "It offers no tools, resources or prompts.",
            hint,
        );
    };
    let kind = match cause {
        Cause::NeedsCredentials => ObstacleKind::NeedsCredentials,
        Cause::NeedsNetwork => ObstacleKind::NeedsNetwork,
        Cause::NeedsProgram => ObstacleKind::NeedsProgram,
        _ => ObstacleKind::TooLittleTested,
    };
    let what = if evaluation.tools.is_empty() { "resources and prompts" } else { "tools" };
    let judged = match counts.judged() {
        0 if counts.total() == 1 && !evaluation.tools.is_empty() => {
            "Its one tool could not".to_owned()
        }
        0 => format!("None of {} {what} could", counts.total()),
        few => format!("Only {few} of {} {what} could", counts.total()),
    };
    let message =
        format!("{judged} be judged, and a grade takes half; the main cause: {}.", cause.label());
    Obstacle { kind, message, hint: items[0].remedy.clone(), output: None }
}
