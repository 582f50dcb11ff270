//! Replies, as a record keeps them.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};
use verdict_judge::model::Callable;
use verdict_judge::reply::flaw_in;
use verdict_record::{Call, Cut, Exit, HttpFailure, Reply};
use verdict_report::{CallId, Phase};
use verdict_text::{shortened, start_of};

use crate::limits::Limits;

const WHOLE_BYTES: usize = 1 << 20;
/// For a call that only repeats an earlier one.
const ROUTINE_BYTES: usize = 64 << 10;
/// Once the replies so far pass the first size, each later one gets the second at most.
const SHRINKING: [(usize, usize); 2] = [(16 << 20, 2 << 10), (12 << 20, 24 << 10)];

/// A reply before anything is cut.
pub(crate) enum Answer {
    /// With its text.
    Result(Value, String),
    Other(Reply),
}

pub(crate) fn answer(
    reply: verdict_client::Reply,
    exit: Option<Exit>,
    is_over_http: bool,
    limits: &Limits,
) -> Answer {
    use verdict_client::{Limit, Reply as Raw};
    Answer::Other(match reply {
        Raw::Result(result) => {
            let text = result.to_string();
            return Answer::Result(result, text);
        }
        Raw::Error { code, message, data } => Reply::Error { code, message, data },
        Raw::Invalid(problem) => Reply::Invalid(problem),
        Raw::TimedOut => Reply::TimedOut,
        Raw::Closed => Reply::Closed { exit, is_over_http, limit: limits.name_limit_behind(exit) },
        Raw::OverLimit(limit) => Reply::OverLimit {
            of: limit.to_string(),
            limit: limits.name_message_limit(limit),
            is_shared: limit == Limit::TotalBytes,
        },
        Raw::Http(failure) => {
            Reply::Http { said: failure.to_string(), failure: http_failure(failure) }
        }
    })
}

fn http_failure(failure: verdict_client::HttpFailure) -> HttpFailure {
    use verdict_client::HttpFailure as Raw;
    match failure {
        Raw::Unreachable(cause) => HttpFailure::Unreachable(cause),
        Raw::Tls(cause) => HttpFailure::Tls(cause),
        Raw::Unauthorized { wants_oauth } => HttpFailure::Unauthorized { wants_oauth },
        Raw::Throttled => HttpFailure::Throttled,
        Raw::Redirected(place) => HttpFailure::Redirected(place),
        Raw::Status { status, .. } => HttpFailure::Status(status),
        Raw::Disqualified(_) => HttpFailure::Disqualified,
    }
}

/// The room that a result had, and the tool by whose schema it was judged before the cut.
type Cutting = (usize, Option<usize>);

#[derive(Default)]
pub(super) struct Replies {
    /// The first call that got each result, by the result's hash and by how it was cut.
    first_with: HashMap<(u64, Option<Cutting>), CallId>,
    hasher: RandomState,
    bytes_kept: usize,
}

impl Replies {
    pub fn keep(
        &mut self,
        id: CallId,
        phase: Phase,
        tool: Option<&Callable>,
        answer: Answer,
    ) -> Reply {
        let usual = if Call::is_routine(phase) { ROUTINE_BYTES } else { WHOLE_BYTES };
        let shrunk = SHRINKING.iter().find(|(spent, _)| self.bytes_kept > *spent);
        let room = shrunk.map_or(usual, |(_, room)| *room);
        let (whole, text) = match answer {
            Answer::Result(whole, text) => (whole, text),
            Answer::Other(Reply::Error { code, message, data }) => {
                let message = start_of(&message, room).to_owned();
                let data = data.map(|data| shortened(&data, &mut room.min(ROUTINE_BYTES)));
                self.bytes_kept +=
                    message.len() + data.as_ref().map_or(0, |data| data.to_string().len());
                return Reply::Error { code, message, data };
            }
            Answer::Other(reply) => return reply,
        };
        let (hash, bytes) = (self.hasher.hash_one(&text), text.len());
        let key = (hash, (bytes > room).then(|| (room, tool.map(|tool| tool.position))));
        if let Some(first) = self.first_with.get(&(hash, None)).or(self.first_with.get(&key)) {
            return Reply::Same(*first);
        }
        self.first_with.insert(key, id);
        let cut = (bytes > room)
            .then(|| Cut { bytes, flaw: tool.and_then(|tool| flaw_in(tool, &whole)) });
        let result = match cut {
            None => RawValue::from_string(text),
            Some(_) => to_raw_value(&shortened(&whole, &mut { room })),
        };
        let result = result.expect("a value is written as JSON");
        self.bytes_kept += result.get().len();
        Reply::Result { result, cut }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use verdict_record::Kind;

    use super::*;

    fn keep(replies: &mut Replies, id: CallId, result: Value) -> Reply {
        let tool = Callable::new(Kind::Tool, json!({"name": "draw"})).unwrap();
        let answer = answer(verdict_client::Reply::Result(result), None, false, &Limits::default());
        replies.keep(id, Phase::Explore, Some(&tool), answer)
    }

    #[test]
    fn replies_take_bounded_room_and_a_repeat_takes_none() {
        let mut replies = Replies::default();
        let page = |n: usize| json!({"content": [{"type": "text", "text": n.to_string().repeat(200_000)}]});
        assert!(matches!(keep(&mut replies, 0, page(0)), Reply::Result { cut: None, .. }));
        assert!(matches!(keep(&mut replies, 1, page(0)), Reply::Same(0)));
        (2..200).for_each(|id| _ = keep(&mut replies, id, page(id)));
        assert!(replies.bytes_kept < 17 << 20, "{}", replies.bytes_kept);
    }

    #[test]
    fn the_form_of_a_result_is_checked_before_it_is_cut() {
        for (last, is_flawed) in [("AAAA", false), ("AAA!", true)] {
            let data = "A".repeat(WHOLE_BYTES) + last;
            let image =
                json!({"content": [{"type": "image", "mimeType": "image/png", "data": data}]});
            let Reply::Result { cut: Some(cut), .. } = keep(&mut Replies::default(), 0, image)
            else {
                panic!("it was kept whole");
            };
            assert_eq!(cut.flaw.is_some(), is_flawed);
        }
    }
}
