//! Sending the recorded calls, process by process, with each one's ids in place of the recorded ones.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;
use std::time::Duration;

use serde_json::Value;
use verdict_judge::model::{Callable, Catalogue, facts_in_reply};
use verdict_judge::outcomes::call_and_verify;
use verdict_judge::reply::{Fault, Read, Reading, text_of};
use verdict_provision::Watch;
use verdict_record::Kind;
use verdict_report::{Call, CallId, Cause, Evaluation, Outcome, Phase, Reply};
use verdict_text::excerpt;

use super::result::refusal;
use super::{Difference, Replay, compare};
use crate::budget::Work;
use crate::error::Halt;
use crate::phases::list::list;
use crate::progress::{Progress, Reporter};
use crate::scenario::{Play, Replayer, Runner, ScriptCall};
use crate::session::{Context, Outgoing, Session};

pub(super) fn play(
    context: &Context,
    recorded: &Evaluation,
    progress: Reporter,
    replay: &mut Replay,
) -> Result<(), Halt> {
    progress(Progress::Step("Starting the server".to_owned()));
    let mut session = Session::start(context, Watch::Observed)?;
    list(&mut session)?;
    let catalogue = Catalogue::of(&context.recorder.run());
    let runner = Runner::new(context, &catalogue, progress);
    let tools = runner.tools;
    replay.differences.extend(compare::catalogues(recorded, tools));
    let by_name: HashMap<&str, usize> = tools
        .iter()
        .enumerate()
        .filter(|(_, tool)| tool.kind == Kind::Tool)
        .map(|(index, tool)| (&*tool.name, index))
        .collect();

    let script = script(recorded);
    let mut process = script.first().map(|call| call.process);
    let mut replayer = Replayer::default();
    let mut pairs: Vec<(&Call, CallId)> = Vec::new();
    let mut held_back = 0;
    for (done, call) in script.iter().enumerate() {
        let name = call.name().unwrap_or_default();
        progress(Progress::Items {
            step: "Replaying",
            done,
            total: script.len(),
            name: name.to_owned(),
        });
        if runner.is_too_late_for(Work::Anything) {
            return Err(
                refusal("the replay passed --evaluation-timeout", "raise that limit").into()
            );
        }
        if process.replace(call.process) != Some(call.process) {
            (session, replayer) = (Session::start(context, Watch::Observed)?, Replayer::default());
        } else if !session.is_usable() {
            session.restart()?;
        }
        if call.method != "tools/call" {
            let request = verdict_client::Request::new(
                &call.method,
                replayer.arguments(&step(recorded, call, &call.params)),
            );
            pairs.push((call, session.call(Outgoing::by_hand(request, call.phase))?));
        } else if let Some(tool) = by_name.get(name).map(|index| &tools[*index]) {
            if context.world.user.holds_back_writes() && !tool.is_marked_read_only() {
                held_back += 1;
                continue;
            }
            let step = step(recorded, call, call.arguments().unwrap_or(&Value::Null));
            let (read, reading) =
                play_one(&runner, &mut session, tool, call, &replayer.arguments(&step))?;
            replayer.learn(&step, &read);
            replay.differences.extend(verdict_change(recorded, call, &reading, &read.text));
            pairs.push((call, read.call));
        }
    }
    drop(session);

    let now = runner.evaluation();
    let told: BTreeSet<_> =
        replay.differences.iter().filter_map(|difference| difference.call).collect();
    let untold = pairs.iter().filter(|(call, _)| !told.contains(&call.id));
    replay.differences.extend(untold.filter_map(|(call, id)| {
        compare::replies(call, reply_of(recorded, call), reply_of(&now, now.call(*id)?))
    }));
    replay.calls = pairs.len();
    let is_trial = |id: &CallId| recorded.trial_calls.contains(id);
    let failed = recorded.tools.iter().filter(|tool| tool.outcome == Outcome::Broken);
    replay.warnings.extend(failed.filter(|tool| tool.calls.first().is_some_and(is_trial)).map(
        |tool| {
            format!(
                "`{}` failed a trial, which is not replayed; run `check` again for that.",
                excerpt(&tool.name)
            )
        },
    ));
    replay.warnings.extend((held_back > 0).then(|| {
        format!("{held_back} calls that may write were not made without --allow-writes.")
    }));
    Ok(())
}

/// The calls of the processes that explored. The others only repeat these, or probe with that run's decoys.
fn script(recorded: &Evaluation) -> Vec<&Call> {
    let trials: BTreeSet<_> = recorded.trial_calls.iter().collect();
    let exploring = recorded
        .calls
        .iter()
        .filter(|call| call.phase == Phase::Explore && !trials.contains(&call.id));
    let processes: BTreeSet<u32> = exploring.map(|call| call.process).collect();
    let mut probed = BTreeSet::new();
    let is_played = |call: &&Call| {
        probed.extend((call.phase == Phase::Probe).then_some(call.process));
        processes.contains(&call.process)
            && !trials.contains(&call.id)
            && !probed.contains(&call.process)
            && matches!(call.phase, Phase::Explore | Phase::Control | Phase::Prepare)
            && ["tools/call", "resources/read", "prompts/get"].contains(&&*call.method)
    };
    recorded.calls.iter().filter(is_played).collect()
}

fn reply_of<'a>(evaluation: &'a Evaluation, call: &'a Call) -> &'a Reply {
    match &call.reply {
        Reply::Same { call: first } => &evaluation.call(*first).unwrap_or(call).reply,
        reply => reply,
    }
}

fn step(recorded: &Evaluation, call: &Call, arguments: &Value) -> ScriptCall {
    let facts = match reply_of(recorded, call) {
        Reply::Result { result, .. } => {
            facts_in_reply(result.get("structuredContent"), &text_of(result))
        }
        _ => Vec::new(),
    };
    ScriptCall {
        tool: 0,
        arguments: arguments.clone(),
        call: call.id,
        facts,
        elapsed: Duration::ZERO,
        is_undone: false,
        is_best: false,
        example: None,
    }
}

/// Puts spoiled samples back just as exploring did, which leaves no trace in the report.
fn play_one(
    runner: &Runner,
    session: &mut Session,
    tool: &Callable,
    call: &Call,
    arguments: &Value,
) -> Result<(Rc<Read>, Reading), Halt> {
    if call.phase == Phase::Control {
        let read =
            runner.read(runner.call(session, call.phase, (tool.position, arguments), None)?);
        return Ok((read.clone(), read.reading.clone()));
    }
    let mut play = Play::new(call.phase, None);
    let tried =
        runner.play(session, &mut play, |_, steps| call_and_verify(steps, tool, arguments))?;
    let tried = tried.expect("a play that never gives up makes its call");
    if tried.spoils_samples(tool) && !call.is_example {
        play.restore(session)?;
    }
    Ok((tried.read, tried.reading))
}

/// A reply can keep its form and still turn from right to wrong, or back.
fn verdict_change(
    recorded: &Evaluation,
    call: &Call,
    reading: &Reading,
    text: &str,
) -> Option<Difference> {
    let item = recorded.tools.iter().find(|item| item.calls.first() == Some(&call.id))?;
    // What a profile expected is not in the report, so there any other answer is another outcome.
    let was = match reply_of(recorded, call) {
        Reply::Result { result, cut_from_bytes: None } => Some(text_of(result)),
        _ => None,
    };
    let is_alike = was.is_some_and(|was| compare::is_alike(&was, text));
    let (then, now) = match (reading, item.outcome) {
        (Reading::Fault(Fault { cause, detail, .. }), Outcome::Worked) => {
            ("worked".to_owned(), format!("{}: {detail}", cause.label()))
        }
        (Reading::Refusal { .. } | Reading::Empty | Reading::Lacks { .. }, Outcome::Worked)
            if !is_alike =>
        {
            ("worked".to_owned(), format!("did not work: {text}"))
        }
        (Reading::Answer, Outcome::Worked) if call.is_example && item.verified && !is_alike => {
            ("the expected answer".to_owned(), format!("another answer: {text}"))
        }
        (Reading::Answer, Outcome::Broken)
            if !(is_alike && item.cause == Some(Cause::WrongAnswer))
                && item.cause != Some(Cause::Crashed) =>
        {
            (format!("broken: {}", item.detail), format!("answered: {text}"))
        }
        _ => return None,
    };
    Some(Difference {
        outcome: true,
        name: Some(item.name.clone()),
        call: Some(call.id),
        recorded: then,
        now,
    })
}
