//! Sending the recorded calls, process by process, with each one's ids in place of the recorded ones.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use serde_json::Value;
use verdict_report::{Call, CallId, Cause, Evaluation, Outcome, Phase, Reply};

use super::{Difference, Replay, compare};
use crate::callable::{Callable, Kind};
use crate::catalogue::Catalogue;
use crate::check::{Progress, Reporter};
use crate::error::Halt;
use crate::explore::spoils_samples;
use crate::files::Snapshot;
use crate::input::facts_in_reply;
use crate::judge::{Fault, Reading};
use crate::perform::{self, Performed};
use crate::rig::Rig;
use crate::script::{Replayer, Step};
use crate::stage::{Stage, Watch};

pub(super) fn play(
    rig: Rig,
    recorded: &Evaluation,
    progress: Reporter,
    replay: &mut Replay,
) -> Result<(), Halt> {
    progress(Progress::Step("Starting the server".to_owned()));
    let mut stage = Stage::start(&rig, Watch::Observed)?;
    let tools = Catalogue::read(&mut stage)?.callables;
    replay.differences.extend(compare::catalogues(recorded, &tools));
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
        if rig.has_spent(1.0) {
            return Err(super::refusal(
                "the replay passed --evaluation-timeout",
                "raise that limit",
            )
            .into());
        }
        if process.replace(call.process) != Some(call.process) {
            (stage, replayer) = (Stage::start(&rig, Watch::Observed)?, Replayer::default());
        } else if !stage.is_usable() {
            stage.restart()?;
        }
        if call.method != "tools/call" {
            let request = verdict_client::Request::new(
                &call.method,
                replayer.arguments(&step(recorded, call, &call.params)),
            );
            pairs.push((call, stage.call(call.phase, &request)?.id));
        } else if let Some(tool) = by_name.get(name).map(|index| &tools[*index]) {
            if rig.holds_back_writes() && !tool.is_marked_read_only() {
                held_back += 1;
                continue;
            }
            let step = step(recorded, call, call.arguments().unwrap_or(&Value::Null));
            let performed = play_one(&mut stage, (&tools, tool), call, &replayer.arguments(&step))?;
            replayer.learn(&step, &performed.facts);
            replay.differences.extend(verdict_change(recorded, call, &performed));
            pairs.push((call, performed.call));
        }
    }
    drop(stage);

    let now = Evaluation { calls: rig.log.into_calls(), ..Evaluation::default() };
    let told: BTreeSet<_> =
        replay.differences.iter().filter_map(|difference| difference.call).collect();
    let untold = pairs.iter().filter(|(call, _)| !told.contains(&call.id));
    replay.differences.extend(untold.filter_map(|(call, id)| {
        compare::replies(call, reply_of(recorded, call), reply_of(&now, now.call(*id)?))
    }));
    replay.calls = pairs.len();
    replay.warnings.extend((held_back > 0).then(|| {
        format!("{held_back} calls that may write were not made without --allow-writes.")
    }));
    Ok(())
}

/// The calls of the processes that explored. The others only repeat these, or probe with that run's decoys.
fn script(recorded: &Evaluation) -> Vec<&Call> {
    let exploring = recorded.calls.iter().filter(|call| call.phase == Phase::Explore);
    let processes: BTreeSet<u32> = exploring.map(|call| call.process).collect();
    let mut probed = BTreeSet::new();
    let is_played = |call: &&Call| {
        probed.extend((call.phase == Phase::Probe).then_some(call.process));
        processes.contains(&call.process)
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

fn step(recorded: &Evaluation, call: &Call, arguments: &Value) -> Step {
    let facts = match reply_of(recorded, call) {
        Reply::Result { result, .. } => {
            facts_in_reply(result.get("structuredContent"), &compare::text_of(result))
        }
        _ => Vec::new(),
    };
    Step {
        tool: 0,
        arguments: arguments.clone(),
        facts,
        elapsed: Duration::ZERO,
        is_undone: false,
        is_best: false,
    }
}

/// Puts spoiled samples back just as exploring did, which leaves no trace in the report.
fn play_one(
    stage: &mut Stage,
    (tools, tool): (&[Callable], &Callable),
    call: &Call,
    arguments: &Value,
) -> Result<Performed, Halt> {
    if call.phase == Phase::Control {
        return Ok(perform::call(stage, call.phase, tool, arguments)?);
    }
    let before = Snapshot::take(stage, arguments)?;
    let performed = perform::call_and_verify(stage, call.phase, (tools, tool), arguments, &before)?;
    let has_written = crate::observed::paths_changed(&performed.events).next().is_some();
    let is_spoiling =
        performed.reading != Reading::Answer || spoils_samples(tool, &before, &performed.events);
    if has_written && is_spoiling && !call.is_example {
        before.restore(stage)?;
    }
    Ok(performed)
}

/// A reply can keep its form and still turn from right to wrong, or back.
fn verdict_change(recorded: &Evaluation, call: &Call, performed: &Performed) -> Option<Difference> {
    let item = recorded.tools.iter().find(|item| item.calls.first() == Some(&call.id))?;
    // What a profile expected is not in the report, so there any other answer is another outcome.
    let was = match reply_of(recorded, call) {
        Reply::Result { result, cut_from_bytes: None } => Some(compare::text_of(result)),
        _ => None,
    };
    let is_alike = was.is_some_and(|was| compare::is_alike(&was, &performed.text));
    let (then, now) = match (&performed.reading, item.outcome) {
        (Reading::Fault(Fault { cause, detail, .. }), Outcome::Worked) => {
            ("worked".to_owned(), format!("{}: {detail}", cause.label()))
        }
        (Reading::Refusal { .. } | Reading::Empty | Reading::Lacks { .. }, Outcome::Worked)
            if !is_alike =>
        {
            ("worked".to_owned(), format!("did not work: {}", performed.text))
        }
        (Reading::Answer, Outcome::Worked) if call.is_example && item.verified && !is_alike => {
            ("the expected answer".to_owned(), format!("another answer: {}", performed.text))
        }
        (Reading::Answer, Outcome::Broken)
            if !(is_alike && item.cause == Some(Cause::WrongAnswer))
                && item.cause != Some(Cause::Crashed) =>
        {
            (format!("broken: {}", item.detail), format!("answered: {}", performed.text))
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
