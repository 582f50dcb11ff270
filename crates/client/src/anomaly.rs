//! Breaches of the protocol that are no request's reply.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum AnomalyKind {
    /// Output that is not an MCP message.
    StdoutNoise,
    /// A second reply to one request.
    DuplicateReply,
    /// A reply to a request that we never sent.
    UnknownId,
    /// A message that breaks JSON-RPC, or a batch in a revision that has none.
    BadEnvelope,
    /// A list gave a cursor that it had given before.
    RepeatedCursor,
    /// A request for something that we did not offer.
    UnofferedRequest,
    /// A message with invalid UTF-8 or half a surrogate pair, which was read as U+FFFD.
    InvalidUnicode,
    /// Output past a limit that could not be tied to a request.
    OverLimit,
}

/// Every occurrence of one kind, with the start of the first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Anomaly {
    pub kind: AnomalyKind,
    /// The server's own text, control characters included.
    pub sample: String,
    pub count: u64,
}

const SAMPLE_CHARS: usize = 200;

pub(crate) fn sample(text: &str) -> String {
    text.chars().take(SAMPLE_CHARS).collect()
}

/// One entry for each kind, so a flood takes no memory.
#[derive(Default)]
pub(crate) struct Anomalies(Vec<Anomaly>);

impl Anomalies {
    pub fn record(&mut self, kind: AnomalyKind, text: &str) {
        let Some(seen) = self.0.iter_mut().find(|seen| seen.kind == kind) else {
            return self.0.push(Anomaly { kind, sample: sample(text), count: 1 });
        };
        seen.count += 1;
        if seen.sample.trim().is_empty() {
            seen.sample = sample(text);
        }
    }

    pub fn take(&mut self) -> Vec<Anomaly> {
        std::mem::take(&mut self.0)
    }
}
