//! What each tool's replies show to a client.

use std::collections::HashMap;

use verdict_record::{Call, Reply, Run};
use verdict_report::Phase;

use super::tokens::estimate;
use crate::model::Callable;
use crate::reply::{has_media, result_of, text_of};

/// That Claude Code takes in one reply.
pub(super) const MOST_TOKENS: u64 = 25_000;
/// That a tool can ask it to take instead.
const MOST_CHARACTERS: u64 = 500_000;

#[derive(Clone, Default)]
pub struct Replies {
    pub(super) largest_tokens: Option<u64>,
    largest_bytes: usize,
    /// An error result had `structuredContent` that breaks the output schema.
    pub(super) has_misfit_error: bool,
}

pub(super) fn of(run: &Run, tools: &[Callable]) -> Vec<Replies> {
    let positions: HashMap<&str, usize> =
        tools.iter().map(|it| (it.name.as_str(), it.position)).collect();
    let mut all = vec![Replies::default(); tools.len()];
    let mut largest: Vec<Option<&Call>> = vec![None; tools.len()];
    for call in run.calls.iter().filter(|call| call.method == "tools/call") {
        let Some(&at) = call.params["name"].as_str().and_then(|name| positions.get(name)) else {
            continue;
        };
        let reply =
            if let Reply::Same(first) = call.reply { &run.calls[first].reply } else { &call.reply };
        let Reply::Result { result, cut } = reply else { continue };
        let (own, text) = (&mut all[at], result.get());
        if cut.is_none() && !own.has_misfit_error && text.contains(r#""isError":true"#) {
            own.has_misfit_error = result_of(run, call).is_some_and(|it| {
                it.value["isError"] == true
                    && it.value["structuredContent"].is_object()
                    && tools[at].breach_in(&it.value).is_some()
            });
        }
        // What the stand-in or a probe drew out says nothing of real use.
        let is_real = call.activity.exchanges.is_empty()
            && matches!(call.phase, Phase::Explore | Phase::Repeat);
        let bytes = cut.as_ref().map_or(text.len(), |cut| cut.bytes);
        if is_real && bytes > own.largest_bytes {
            (own.largest_bytes, largest[at]) = (bytes, Some(call));
        }
    }
    for (own, result) in
        all.iter_mut().zip(largest).filter_map(|(own, call)| Some((own, result_of(run, call?)?)))
    {
        let text = text_of(&result.value);
        // Only the start of a long text is at hand, and the rest is taken to be alike.
        let is_a_start = result.cut.is_some() || text.len() > 200_000;
        let copies = 1 + usize::from(result.value.get("structuredContent").is_some());
        let kept = serde_json::json!(text).to_string().len();
        let scale = if is_a_start && !has_media(&result.value) {
            result.bytes as f64 / (copies * kept) as f64
        } else {
            1.0
        };
        own.largest_tokens = Some((estimate(&text) as f64 * scale.max(1.0)) as u64);
    }
    all
}

impl Replies {
    pub(super) fn is_too_large(tool: &Callable, replies: &Self) -> bool {
        let asked = tool.definition["_meta"]["anthropic/maxResultSizeChars"].as_u64();
        replies.largest_tokens > Some(MOST_TOKENS)
            && asked.is_none_or(|asked| replies.largest_bytes as u64 > asked.min(MOST_CHARACTERS))
    }
}
