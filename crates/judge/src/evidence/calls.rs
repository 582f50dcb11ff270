//! A run's calls, cut to the size of a report.

use std::collections::HashSet;

use verdict_record::{self as record, Aim, Purpose, Run};
use verdict_report::{Call, CallId, Reply};
use verdict_text::{shortened, start_of};

use super::observations::observations;
use crate::reply::{ending_of, result_of};

/// Replies are kept whole up to the first size until the budget is spent, and up to the second after.
const REPLY_BYTES: [usize; 2] = [24 * 1024, 600];
const BUDGET_BYTES: usize = 6 << 20;

pub(crate) fn calls(run: &Run) -> Vec<Call> {
    let examples = run.scenarios.iter().filter(
        |scenario| matches!(&scenario.aim, Aim::Attempt { input, .. } if input.example.is_some()),
    );
    let examples: HashSet<_> = examples.flat_map(|one| one.calls_for(Purpose::Main)).collect();
    let mut bytes_kept = 0;
    let shown = |(id, call): (CallId, &record::Call)| Call {
        id,
        phase: call.phase,
        process: call.process,
        method: call.method.clone(),
        params: call.params.clone(),
        reply: reply(run, call, &mut bytes_kept),
        elapsed_ms: call.milliseconds(),
        is_example: examples.contains(&id),
        observed: observations([&call.activity].into_iter()),
    };
    run.calls.iter().enumerate().map(shown).collect()
}

fn reply(run: &Run, call: &record::Call, bytes_kept: &mut usize) -> Reply {
    use record::Reply as Whole;
    let is_routine = record::Call::is_routine(call.phase);
    let room = REPLY_BYTES[usize::from(is_routine || *bytes_kept > BUDGET_BYTES)];
    match &call.reply {
        Whole::Same(first) if is_routine => Reply::Same { call: *first },
        Whole::Same(_) | Whole::Result { .. } => {
            let whole = result_of(run, call).unwrap_or_default();
            let size = whole.bytes;
            *bytes_kept += size.min(room);
            match size <= room {
                true => Reply::Result { result: whole.value, cut_from_bytes: None },
                false => Reply::Result {
                    result: shortened(&whole.value, &mut { room }),
                    cut_from_bytes: Some(size),
                },
            }
        }
        Whole::Error { code, message, data } => {
            *bytes_kept += message.len().min(room);
            let data = data.as_ref().map(|data| shortened(data, &mut room.min(4000)));
            Reply::Error { code: *code, message: start_of(message, room).to_owned(), data }
        }
        Whole::Invalid(problem) | Whole::Http { said: problem, .. } => {
            Reply::Invalid { problem: problem.clone() }
        }
        Whole::TimedOut => Reply::TimedOut,
        Whole::Closed { exit, is_over_http, .. } => {
            Reply::Closed { exit: ending_of(*exit, *is_over_http), stderr: call.stderr.clone() }
        }
        Whole::OverLimit { of, .. } => Reply::OverLimit { limit: of.clone() },
    }
}
