//! Finds the JSON-RPC messages in one frame, leaving their payloads unparsed.

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::scan;

/// The members of a message as raw text. A member that is `null` is present.
#[derive(Debug, Deserialize)]
pub(crate) struct Envelope<'a> {
    #[serde(borrow, default, deserialize_with = "present")]
    jsonrpc: Option<&'a str>,
    #[serde(borrow, default, deserialize_with = "present")]
    pub id: Option<&'a str>,
    #[serde(borrow, default, deserialize_with = "present")]
    pub method: Option<&'a str>,
    #[serde(borrow, default, deserialize_with = "present")]
    pub params: Option<&'a str>,
    #[serde(borrow, default, deserialize_with = "present")]
    pub result: Option<&'a str>,
    #[serde(borrow, default, deserialize_with = "present")]
    pub error: Option<&'a str>,
}

fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<&'de str>, D::Error> {
    <&RawValue>::deserialize(deserializer).map(|raw| Some(raw.get()))
}

impl Envelope<'_> {
    pub fn has_right_version(&self) -> bool {
        self.jsonrpc == Some("\"2.0\"")
    }

    /// Structured log lines are objects too, and must not pass for messages.
    fn is_message(&self) -> bool {
        self.jsonrpc.is_some() || (self.id.is_some() && self.result.or(self.error).is_some())
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Placement {
    Alone,
    InBatch,
    /// It shares its line with other text, so it may be a logged copy of a message.
    InNoise,
}

#[derive(Debug)]
pub(crate) enum Piece<'a> {
    Message {
        envelope: Envelope<'a>,
        text: &'a str,
        placement: Placement,
    },
    /// Meant as the reply to this id, but not JSON.
    Broken {
        id: u64,
        why: String,
    },
    /// The frame holds something other than one message or one batch.
    Noise,
}

/// Each false start may read the whole frame, so their number bounds the work.
const MOST_STARTS: usize = 64;
/// Bounds the index of a batch at a few MiB.
const BATCH_MEMORY: usize = 16 << 20;

pub(crate) fn split(frame: &str) -> Vec<Piece<'_>> {
    let frame = frame.trim_ascii();
    if let Some(batch) = batch(frame) {
        return batch;
    }
    let mut pieces = Vec::new();
    let mut rest = frame;
    for _ in 0..MOST_STARTS {
        let Some(start) = rest.find('{') else { break };
        rest = &rest[start..];
        let mut stream = serde_json::Deserializer::from_str(rest).into_iter::<Envelope>();
        match stream.next() {
            Some(Ok(envelope)) => {
                let (text, after) = rest.split_at(stream.byte_offset());
                rest = after;
                if !envelope.is_message() {
                    continue;
                }
                if text.len() == frame.len() {
                    return vec![Piece::Message { envelope, text, placement: Placement::Alone }];
                }
                if envelope.has_right_version() {
                    pieces.push(Piece::Message { envelope, text, placement: Placement::InNoise });
                }
            }
            Some(Err(error)) => {
                if rest.len() == frame.len()
                    && let Some(id) = intended_id(frame)
                {
                    return vec![Piece::Broken { id, why: format!("it is not JSON: {error}") }];
                }
                rest = &rest[1..];
            }
            None => break,
        }
    }
    // First, so that the noise is on record by the time a reply wakes the caller.
    pieces.insert(0, Piece::Noise);
    pieces
}

fn intended_id(frame: &str) -> Option<u64> {
    let outline = scan::outline(frame.as_bytes());
    outline.id.filter(|_| outline.has_version && outline.has_outcome && !outline.has_method)
}

fn batch(frame: &str) -> Option<Vec<Piece<'_>>> {
    if !frame.starts_with('[') || scan::cost(frame).memory - frame.len() > BATCH_MEMORY {
        return None;
    }
    let members: Vec<&RawValue> = serde_json::from_str(frame).ok()?;
    let pieces = members.into_iter().map(|member| {
        let text = Some(member.get()).filter(|text| text.starts_with('{'))?;
        let envelope = serde_json::from_str(text).ok().filter(Envelope::is_message)?;
        Some(Piece::Message { envelope, text, placement: Placement::InBatch })
    });
    pieces.collect::<Option<Vec<_>>>().filter(|pieces| !pieces.is_empty())
}
