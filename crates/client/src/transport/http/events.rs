//! Splits a stream of server-sent events, in bounded memory, however its bytes are cut up.

use std::time::Duration;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Event {
    Message(Vec<u8>),
    /// Where an HTTP+SSE server takes messages.
    Endpoint(Vec<u8>),
    /// The start of data that passed the limit. The rest of that event is skipped.
    Oversized(Vec<u8>),
}

/// Of a field other than `data`, only this much is kept.
const FIELD_BYTES: usize = 4096;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

#[derive(Default)]
pub(crate) struct Events {
    most_bytes: usize,
    /// The line so far, unless it is data.
    line: Vec<u8>,
    place: Place,
    follows_return: bool,
    name: Vec<u8>,
    data: Option<Vec<u8>>,
    is_skipping: bool,
    id: Option<Vec<u8>>,
    /// The id of the last whole event.
    pub last_id: Option<Vec<u8>>,
    /// How long the server wants us to wait before connecting again.
    pub retry: Option<Duration>,
}

#[derive(Default, Clone, Copy, PartialEq)]
enum Place {
    #[default]
    Field,
    DataStart,
    Data,
}

impl Events {
    pub fn new(most_bytes: usize) -> Self {
        Self { most_bytes, ..Self::default() }
    }

    /// For the next connection: an unfinished event is forgotten.
    pub fn resumed(self) -> Self {
        Self { last_id: self.last_id, retry: self.retry, ..Self::new(self.most_bytes) }
    }

    pub fn feed(&mut self, bytes: &[u8]) -> Vec<Event> {
        let mut events = Vec::new();
        for piece in bytes.split_inclusive(|byte| matches!(byte, b'\r' | b'\n')) {
            let followed_return =
                std::mem::replace(&mut self.follows_return, piece.ends_with(b"\r"));
            match piece {
                b"\n" if followed_return => {}
                [text @ .., b'\r' | b'\n'] => {
                    events.extend(self.take(text));
                    events.extend(self.end_line());
                }
                text => events.extend(self.take(text)),
            }
        }
        events
    }

    fn take(&mut self, mut text: &[u8]) -> Option<Event> {
        while self.place == Place::Field && self.line.len() < FIELD_BYTES {
            self.line.push(*text.split_off_first()?);
            if self.line == BYTE_ORDER_MARK {
                self.line.clear();
            } else if self.line == b"data:" {
                self.begin_data();
            }
        }
        if self.place == Place::DataStart && !text.is_empty() {
            text = text.strip_prefix(b" ").unwrap_or(text);
            self.place = Place::Data;
        }
        let data = self.data.as_mut().filter(|_| self.place != Place::Field)?;
        let room = self.most_bytes.saturating_add(1).saturating_sub(data.len());
        data.extend_from_slice(&text[..text.len().min(room)]);
        let head = self.data.take_if(|data| data.len() > self.most_bytes)?;
        self.is_skipping = true;
        Some(Event::Oversized(head))
    }

    fn begin_data(&mut self) {
        self.place = Place::DataStart;
        match &mut self.data {
            Some(data) => data.push(b'\n'),
            None => self.data = (!self.is_skipping).then(Vec::new),
        }
    }

    fn end_line(&mut self) -> Option<Event> {
        let line = std::mem::take(&mut self.line);
        if std::mem::take(&mut self.place) != Place::Field {
            return None;
        }
        if line.is_empty() {
            return self.end_event();
        }
        let mut parts = line.splitn(2, |byte| *byte == b':');
        let (field, value) = (parts.next()?, parts.next()?);
        let value = value.strip_prefix(b" ").unwrap_or(value);
        match field {
            b"event" => self.name = value.to_vec(),
            b"id" => self.id = Some(value.to_vec()),
            b"retry" => {
                self.retry = Some(Duration::from_millis(str::from_utf8(value).ok()?.parse().ok()?));
            }
            _ => {}
        }
        None
    }

    fn end_event(&mut self) -> Option<Event> {
        self.is_skipping = false;
        if let Some(id) = self.id.take() {
            self.last_id = Some(id).filter(|id| !id.is_empty());
        }
        let name = std::mem::take(&mut self.name);
        let data = self.data.take().filter(|data| !data.trim_ascii().is_empty())?;
        match &name[..] {
            b"" | b"message" => Some(Event::Message(data)),
            b"endpoint" => Some(Event::Endpoint(data)),
            _ => None,
        }
    }
}
