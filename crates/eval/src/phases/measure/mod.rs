//! Reliability and latency: the script replayed, with repeats, in a sandbox with no tracer.

mod disturb;
mod measurer;
mod repeats;

use verdict_judge::model::Role;
use verdict_record::Kind;
use verdict_report::Outcome;

use self::measurer::Measurer;
use super::relist::Baseline;
use crate::budget::Work;
use crate::error::Halt;
use crate::scenario::{Replayer, Runner, ScriptCall};
use crate::session::Session;

/// Repeats the best call of each working tool. `session` has had no call yet.
pub(crate) fn measure(
    runner: &Runner,
    session: &mut Session,
    script: &[ScriptCall],
) -> Result<(), Halt> {
    let (tools, script) = (runner.tools, &to_measure(runner, script));
    let baseline = Baseline::take(session, tools)?;
    let mut measurer =
        Measurer { runner, session, script, played: 0, replayer: Replayer::default() };
    let first_removal =
        script.iter().position(|step| step.is_best && tools[step.tool].role >= Role::Remove);
    // The burst and the malformed calls need what the removals take away.
    let has_repeats = |at: &usize| script[..*at].iter().any(|step| step.is_best);
    let disturb_after = first_removal.filter(has_repeats).unwrap_or(script.len());
    for (position, step) in script.iter().enumerate() {
        if runner.is_too_late_for(Work::Measuring) {
            break;
        }
        if step.is_best {
            runner.announce("Repeating", (position, script.len()), step.tool);
            measurer.repeat(step)?;
        } else if step.is_worth_replaying(tools) {
            measurer.revive()?;
            measurer.replayer.play(runner, measurer.session, step)?;
        }
        measurer.played = position + 1;
        // What our repeats used up must not fail the tools that follow.
        if step.is_best && Role::holds(&tools[step.tool].words) && !runner.context.is_remote() {
            measurer.renew()?;
        }
        if measurer.played == disturb_after {
            measurer.disturb()?;
        }
    }
    Ok(baseline.compare(session)?)
}

/// The script with only the working tools marked for repeats. Resources and prompts count when there are no tools.
fn to_measure(runner: &Runner, script: &[ScriptCall]) -> Vec<ScriptCall> {
    let outcomes = runner.ask(|judge, run| judge.outcomes(run));
    let has_tools = runner.tools.iter().any(|tool| tool.kind == Kind::Tool);
    let is_graded = |step: &&ScriptCall| !has_tools || runner.tools[step.tool].kind == Kind::Tool;
    let marked = |step: &ScriptCall| ScriptCall {
        is_best: step.is_best && outcomes[step.tool] == Outcome::Worked,
        ..step.clone()
    };
    script.iter().filter(is_graded).map(marked).collect()
}
