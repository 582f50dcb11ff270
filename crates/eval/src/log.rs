//! The record of every call in one evaluation.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Mutex, PoisonError};

use serde_json::Value;
use verdict_client::Request;
use verdict_report::{Call, CallId, Phase, Reply};

use crate::observed::observations;
use crate::stage::Seen;
use crate::words::start_of;

#[derive(Default)]
pub(crate) struct CallLog(Mutex<Pages>);

#[derive(Default)]
struct Pages {
    calls: Vec<Call>,
    /// The first call that got each result, by the result's hash.
    first_with: HashMap<u64, CallId>,
    hasher: RandomState,
    bytes_kept: usize,
}

/// Replies are kept whole up to the first size until the budget is spent, and up to the second after.
const REPLY_BYTES: [usize; 2] = [24 * 1024, 600];
const BUDGET_BYTES: usize = 6 << 20;

impl CallLog {
    pub fn record(&self, phase: Phase, process: u32, request: &Request, seen: &Seen) -> CallId {
        let mut pages = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let id = pages.calls.len();
        let reply = pages.reply(id, phase, seen);
        pages.calls.push(Call {
            id,
            phase,
            process,
            method: request.method.clone(),
            params: request.params.clone(),
            reply,
            elapsed_ms: milliseconds(seen.elapsed),
            is_example: false,
            observed: observations(&seen.events),
        });
        id
    }

    pub fn mark_example(&self, id: CallId) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).calls[id].is_example = true;
    }

    pub fn into_calls(self) -> Vec<Call> {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner).calls
    }
}

impl Pages {
    fn reply(&mut self, id: CallId, phase: Phase, seen: &Seen) -> Reply {
        use verdict_client::Reply as Raw;
        let is_routine =
            matches!(phase, Phase::Prepare | Phase::Repeat | Phase::Burst | Phase::Recovery);
        let room = REPLY_BYTES[usize::from(is_routine || self.bytes_kept > BUDGET_BYTES)];
        match &seen.reply {
            Raw::Result(result) => {
                let first = *self.first_with.entry(self.hasher.hash_one(result)).or_insert(id);
                if is_routine && first != id {
                    return Reply::Same { call: first };
                }
                let size = size_of_json(result);
                self.bytes_kept += size.min(room);
                match size <= room {
                    true => Reply::Result { result: result.clone(), cut_from_bytes: None },
                    false => Reply::Result {
                        result: cut(result, &mut { room }),
                        cut_from_bytes: Some(size),
                    },
                }
            }
            Raw::Error { code, message, data } => {
                self.bytes_kept += message.len().min(room);
                let data = data.as_ref().map(|data| cut(data, &mut room.min(4000)));
                Reply::Error { code: *code, message: start_of(message, room).to_owned(), data }
            }
            Raw::Invalid(problem) => Reply::Invalid { problem: problem.clone() },
            Raw::Http(failure) => Reply::Invalid { problem: failure.to_string() },
            Raw::TimedOut => Reply::TimedOut,
            Raw::Closed => Reply::Closed { exit: seen.ending(), stderr: seen.stderr.clone() },
            Raw::OverLimit(limit) => Reply::OverLimit { limit: limit.to_string() },
        }
    }
}

/// Counted, not written out: a reply can be many megabytes.
fn size_of_json(value: &Value) -> usize {
    struct Counter(usize);
    impl std::io::Write for Counter {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0 += bytes.len();
            Ok(bytes.len())
        }

        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let mut counter = Counter(0);
    _ = serde_json::to_writer(&mut counter, value);
    counter.0
}

/// The start of a value, in about `room` bytes. Short members such as `isError` always stay.
fn cut(value: &Value, room: &mut usize) -> Value {
    const OVERHEAD: usize = 24;
    *room = room.saturating_sub(OVERHEAD);
    match value {
        Value::String(text) => {
            let kept = start_of(text, (*room * 2 / 3).max(40));
            *room = room.saturating_sub(kept.len());
            if kept.len() < text.len() { format!("{kept}…").into() } else { value.clone() }
        }
        Value::Array(items) => {
            items.iter().map_while(|item| (*room > 0).then(|| cut(item, room))).collect()
        }
        Value::Object(map) => {
            let member = |(at, (key, item)): (usize, (&String, &Value))| {
                (*room > 0 || at < 6).then(|| (start_of(key, 200).to_owned(), cut(item, room)))
            };
            Value::Object(map.iter().enumerate().map_while(member).collect())
        }
        _ => value.clone(),
    }
}

/// To the microsecond.
pub(crate) fn milliseconds(duration: std::time::Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}
