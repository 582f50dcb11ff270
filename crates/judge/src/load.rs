//! Withholding a grade that a busy machine may have decided.

use verdict_record::{Run, Stop};
use verdict_report::{Cause, Evaluation, Obstacle, ObstacleKind};
use verdict_text::mentions;

use crate::data;
use crate::startup::obstacle;

/// Timeouts and latency leave the delays out. What that cannot mend gives no grade.
pub(crate) fn obstacle_of(run: &Run, evaluation: &Evaluation) -> Option<Obstacle> {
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
