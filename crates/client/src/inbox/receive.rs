//! Sorts what a server sends into replies, requests, notifications and anomalies.

use std::borrow::Cow;
use std::time::Instant;

use serde_json::{Value, json};

use super::{Arrival, Inbox, note_method};
use crate::frame::{self, Envelope, Piece, Placement};
use crate::revision::{BATCHING, MODERN};
use crate::{AnomalyKind, Limit, Reply, answers, scan};

/// We read the parameters of a server's request only to fill in a form, which is small.
const PARAMS_MEMORY: usize = 4 << 20;
/// A longer id or method name is not worth parsing.
const NAME_BYTES: usize = 1024;

impl Inbox {
    /// Takes one whole frame. `answer` sends a message back to the server.
    pub fn receive(&self, bytes: &[u8], at: Instant, answer: &mut dyn FnMut(Value)) {
        let decoded_len = |chunk: std::str::Utf8Chunk| {
            chunk.valid().len() + if chunk.invalid().is_empty() { 0 } else { 3 }
        };
        let text = match str::from_utf8(bytes) {
            Ok(text) => Cow::Borrowed(text),
            Err(_)
                if bytes.utf8_chunks().map(decoded_len).sum::<usize>()
                    > self.limits.message_bytes =>
            {
                if !self.receive_oversized_head(bytes, at) {
                    self.receive_oversized_tail(&bytes[bytes.len().saturating_sub(128)..], at);
                }
                return;
            }
            Err(_) => String::from_utf8_lossy(bytes),
        };
        for piece in frame::split(&text) {
            match piece {
                Piece::Noise => self.record(AnomalyKind::StdoutNoise, &text),
                Piece::Broken { id, why } => {
                    if !self.settle(Arrival { id, reply: Reply::Invalid(why), at, memory: 0 }) {
                        self.record(AnomalyKind::StdoutNoise, &text);
                    }
                }
                Piece::Message { envelope, text: message, placement } => {
                    if matches!(text, Cow::Owned(_)) && message.contains('\u{fffd}') {
                        self.record(AnomalyKind::InvalidUnicode, message);
                    }
                    if placement == Placement::InBatch
                        && self.state().revision.as_deref().is_some_and(|is| is != BATCHING)
                    {
                        self.record(AnomalyKind::BadEnvelope, &text);
                    }
                    if envelope.method.is_some() && envelope.result.or(envelope.error).is_none() {
                        self.receive_call(&envelope, message, placement, answer);
                    } else {
                        self.receive_reply(&envelope, message, placement, at);
                    }
                }
            }
        }
    }

    /// Takes the start of a frame that passed the size limit and may never end. Returns whether
    /// that settled it; if not, pass its end to [`Self::receive_oversized_tail`].
    pub fn receive_oversized_head(&self, head: &[u8], at: Instant) -> bool {
        let outline = scan::outline(head);
        let only_awaited = || {
            let state = self.state();
            let mut open = state.awaited.iter().filter(|(_, arrival)| arrival.is_none());
            open.next().filter(|_| open.next().is_none()).map(|(id, _)| *id)
        };
        let id = outline.id.or_else(only_awaited).filter(|_| !outline.has_method);
        if id.is_some_and(|id| self.settle(oversized(id, at))) {
            return true;
        }
        let id_may_follow = outline.has_outcome && outline.id.is_none();
        if !id_may_follow {
            let start = String::from_utf8_lossy(&head[..head.len().min(NAME_BYTES)]);
            self.record(AnomalyKind::OverLimit, &start);
        }
        !id_may_follow
    }

    pub fn receive_oversized_tail(&self, tail: &[u8], at: Instant) {
        if !scan::trailing_id(tail).is_some_and(|id| self.settle(oversized(id, at))) {
            self.record(AnomalyKind::OverLimit, &String::from_utf8_lossy(tail));
        }
    }

    fn record(&self, kind: AnomalyKind, text: &str) {
        self.state().anomalies.record(kind, text);
    }

    /// Hands a reply to the caller. Returns whether one was still due.
    pub(super) fn settle(&self, arrival: Arrival) -> bool {
        let state = &mut *self.state();
        match state.awaited.get_mut(&arrival.id) {
            Some(slot @ None) => {
                state.held += arrival.memory;
                *slot = Some(arrival);
                self.changed.notify_all();
                true
            }
            _ => state.abandoned.remove(&arrival.id),
        }
    }

    fn receive_reply(&self, envelope: &Envelope, text: &str, placement: Placement, at: Instant) {
        let written = envelope.id.map_or(Some(Value::Null), small_value);
        let mut state = self.state();
        let ours =
            written.as_ref().and_then(numeric_id).filter(|id| (1..=state.last_id).contains(id));
        let awaited = ours.filter(|id| matches!(state.awaited.get(id), Some(None)));
        let Some(id) = awaited else {
            let excused = placement == Placement::InNoise
                || ours.is_some_and(|id| state.abandoned.remove(&id))
                || (written == Some(Value::Null)
                    && envelope.error.is_some()
                    && state.expects_idless_errors);
            let kind = match ours {
                _ if excused => return,
                _ if envelope.result.or(envelope.error).is_none() => AnomalyKind::BadEnvelope,
                Some(_) => AnomalyKind::DuplicateReply,
                None => AnomalyKind::UnknownId,
            };
            return state.anomalies.record(kind, text);
        };
        let held = state.held;
        drop(state);

        let (reply, memory) = if written.is_some_and(|id| id.is_string()) {
            (Reply::invalid("the id came back as a string"), 0)
        } else {
            self.read_reply(envelope, text, held)
        };
        self.settle_with(Arrival { id, reply, at, memory }, placement);
    }

    /// A reply inside noise may be a logged copy, and then the real one is no duplicate.
    fn settle_with(&self, arrival: Arrival, placement: Placement) {
        let id = arrival.id;
        self.settle(arrival);
        if placement == Placement::InNoise {
            self.state().abandoned.insert(id);
        }
    }

    /// The reply and the memory that it takes.
    fn read_reply(&self, envelope: &Envelope, text: &str, held: usize) -> (Reply, usize) {
        let (payload, into_reply): (_, fn(Value) -> Reply) = match (envelope.result, envelope.error)
        {
            _ if !envelope.has_right_version() => {
                return (Reply::invalid("\"jsonrpc\" is not \"2.0\""), 0);
            }
            (Some(result), None) => (result, Reply::from_result),
            (None, Some(error)) => (error, Reply::from_error),
            (Some(_), Some(_)) => return (Reply::invalid("it has both a result and an error"), 0),
            (None, None) => return (Reply::invalid("it has neither a result nor an error"), 0),
        };
        let cost = scan::cost(payload);
        let budget = self.limits.reply_memory();
        if cost.depth >= self.limits.depth() {
            return (Reply::OverLimit(Limit::Nesting), 0);
        } else if cost.memory > budget {
            return (Reply::OverLimit(Limit::Values), 0);
        } else if cost.memory > budget.saturating_sub(held) {
            return (Reply::OverLimit(Limit::TotalBytes), 0);
        }
        let parsed = serde_json::from_str(payload).or_else(|error| {
            let Cow::Owned(clean) = scan::without_lone_surrogates(payload) else {
                return Err(error);
            };
            self.record(AnomalyKind::InvalidUnicode, text);
            serde_json::from_str(&clean)
        });
        match parsed {
            Ok(value) => (into_reply(value), cost.memory),
            Err(error) => (Reply::Invalid(format!("it cannot be read: {error}")), 0),
        }
    }

    /// A request or a notification from the server.
    fn receive_call(
        &self,
        envelope: &Envelope,
        text: &str,
        placement: Placement,
        answer: &mut dyn FnMut(Value),
    ) {
        let Some(Value::String(method)) = envelope.method.and_then(small_value) else {
            return self.record(AnomalyKind::BadEnvelope, text);
        };
        if !envelope.has_right_version() {
            self.record(AnomalyKind::BadEnvelope, text);
        }
        let Some(id) = envelope.id.filter(|id| *id != "null") else {
            let state = &mut *self.state();
            state.list_changed |= method == "notifications/tools/list_changed";
            let params =
                envelope.params.filter(|params| scan::cost(params).memory <= PARAMS_MEMORY);
            let token = || serde_json::from_str::<Value>(params?).ok()?["progressToken"].as_u64();
            if method == "notifications/progress"
                && token().is_some_and(|id| state.awaited.contains_key(&id))
            {
                state.clock.progressed_at = Some(Instant::now());
            }
            return;
        };
        let Some(id) = small_value(id).filter(|id| id.is_string() || id.is_number()) else {
            return self.record(AnomalyKind::BadEnvelope, text);
        };
        let params = envelope.params.filter(|params| scan::cost(params).memory <= PARAMS_MEMORY);
        let params = params.and_then(|params| serde_json::from_str(params).ok());
        let result = answers::answer(&method, &params.unwrap_or_default(), &self.roots);
        // Servers that log what they receive print our own requests back at us.
        if placement == Placement::InNoise && (result.is_none() || method == "ping") {
            return;
        }
        let mut state = self.state();
        note_method(&mut state.asked, &method);
        state.asked_for_roots |= method == "roots/list";
        if result.is_none() || state.revision.as_deref() == Some(MODERN) {
            state.anomalies.record(AnomalyKind::UnofferedRequest, text);
        }
        drop(state);
        answer(match result {
            Some(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
            None => {
                json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32601, "message": "Method not found"}})
            }
        });
    }
}

fn oversized(id: u64, at: Instant) -> Arrival {
    Arrival { id, reply: Reply::OverLimit(Limit::MessageBytes), at, memory: 0 }
}

fn small_value(raw: &str) -> Option<Value> {
    Some(raw).filter(|raw| raw.len() <= NAME_BYTES).and_then(|raw| serde_json::from_str(raw).ok())
}

/// The request that an id points at, even if it came back as `"7"` or `7.0`.
fn numeric_id(id: &Value) -> Option<u64> {
    match id {
        Value::String(text) => text.parse().ok(),
        _ => id.as_f64().filter(|id| id.fract() == 0.0).map(|id| id as u64),
    }
}
