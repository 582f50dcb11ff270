//! Withholding a grade that a busy machine or a lost service may have decided.

use verdict_record::{Run, Stop};
use verdict_report::{Cause, Evaluation, Obstacle, ObstacleKind, Outcome};
use verdict_text::mentions;

use crate::data;
use crate::startup::obstacle;

pub(crate) fn obstacle_of(run: &Run, evaluation: &Evaluation) -> Option<Obstacle> {
    let hint = "Check it again. `mcp-verdict doctor` tests this machine.";
    let lost =
        run.lost_service.as_ref().map(|loss| obstacle(ObstacleKind::NeedsProgram, loss, hint));
    lost.or_else(|| load(run, evaluation))
}

/// Timeouts and latency leave the delays out. What that cannot mend gives no grade.
fn load(run: &Run, evaluation: &Evaluation) -> Option<Obstacle> {
    let was_cut_short = match &run.stop {
        Some(Stop::Unanswered(stop)) => {
            let own_ms = run.duration_ms - run.delay_ms;
            let had_no_time = matches!(stop.reply, verdict_record::Reply::TimedOut)
                && own_ms < run.conditions.start_timeout.as_secs_f64() * 500.0;
            had_no_time || mentions(&stop.stderr, data::MISSED_DEADLINE)
        }
        Some(_) => false,
        None => {
            let is_unreached = |item: &verdict_report::Item| {
                let is_held_up =
                    |id: &usize| run.calls[*id].was_held_up() && !run.calls[*id].reply.is_lost();
                item.cause == Some(Cause::OutOfTime) && item.calls.iter().all(is_held_up)
            };
            !run.unprobed.is_empty() || evaluation.graded_items().any(is_unreached)
        }
    };
    (was_cut_short && run.was_held_up() && evaluation.functional.is_some()).then(|| {
        let share = (100.0 * run.delay_ms / run.duration_ms).round();
        let message = format!(
            "This machine kept it waiting for {share}% of the time, and it ran out of time."
        );
        obstacle(ObstacleKind::OverLimit, message, "Check it again when the machine is less busy.")
    })
}

/// An item that failed after its service had gone is not known to be broken.
pub(crate) fn withdraw_blame(run: &Run, evaluation: &mut Evaluation) {
    let Some(loss) = &run.lost_service else { return };
    let Evaluation { tools, resources, prompts, .. } = evaluation;
    let items = tools.iter_mut().chain(resources.iter_mut()).chain(prompts.iter_mut());
    for item in items.filter(|item| item.outcome == Outcome::Broken) {
        (item.outcome, item.cause, item.remedy) =
            (Outcome::Untested, Some(Cause::NeedsProgram), None);
        item.detail.clone_from(loss);
    }
}
