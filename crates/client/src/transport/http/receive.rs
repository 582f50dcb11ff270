//! Reading responses and event streams into the inbox.

use std::sync::Arc;
use std::time::{Duration, Instant};

use reqwest::header::{CONTENT_TYPE, HeaderValue, WWW_AUTHENTICATE};
use reqwest::{Method, Response, StatusCode};
use serde_json::Value;
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

use super::Link;
use super::events::{Event, Events};
use super::wire::{Outgoing, body_of, within};
use crate::http_failure::HttpFailure;
use crate::{Limit, Reply, anomaly, lock};

const EVENT_STREAM: &str = "text/event-stream";
/// An error that is no reply is read only this far.
const ERROR_BYTES: usize = 64 << 10;
/// A stream that is read to its end leaves its connection for the next request.
const LINGER: Duration = Duration::from_secs(1);
const SHORTEST_RETRY: Duration = Duration::from_millis(100);

impl Link {
    /// Reads the response to a request. An error is its reply, unless it has one already.
    pub(super) async fn receive(
        self: &Arc<Self>,
        id: u64,
        mut response: Response,
    ) -> Result<(), Reply> {
        let (status, kind) = (response.status(), media_type(&response));
        // The reply then comes on the server's own stream.
        let is_accepted = (status == StatusCode::ACCEPTED && self.is_legacy())
            || (status.is_success() && lock(&self.state).is_sse && kind != "application/json");
        if is_accepted {
            return Ok(());
        } else if is_stream(&response) {
            return self.receive_stream(id, response).await;
        } else if kind != "application/json" || matches!(status.as_u16(), 401 | 403 | 407) {
            return Err(self.refusal(response).await.into());
        }
        let most = self.inbox.limits.message_bytes;
        let body = body_of(&mut response, most).await?;
        if body.len() > most {
            self.record(&body);
            return Err(Reply::OverLimit(Limit::MessageBytes));
        }
        let small = (body.len() <= ERROR_BYTES && !body.starts_with(b"[")).then_some(&body);
        let at = Instant::now();
        match small.and_then(|body| serde_json::from_slice::<Value>(body).ok()) {
            Some(message) if message["id"] == id => self.take(&body, at),
            // An error from before the request was read has no id, but HTTP ties it to this one.
            Some(mut message) if message["jsonrpc"] == "2.0" && message["error"].is_object() => {
                self.record(&body);
                return Err(Reply::from_error(message["error"].take()));
            }
            _ if !status.is_success() => self.record(&body),
            _ if lock(&self.state).is_sse => return Ok(()),
            Some(message) if message.get("jsonrpc").is_none() => self.record(&body),
            _ => self.take(&body, at),
        }
        if !self.inbox.is_due(id) {
            return Ok(());
        }
        Err(HttpFailure::Status { status: status.as_u16(), text: start_of(&body) }.into())
    }

    async fn receive_stream(
        self: &Arc<Self>,
        id: u64,
        mut response: Response,
    ) -> Result<(), Reply> {
        let mut events = Events::new(self.inbox.limits.message_bytes);
        loop {
            while let Ok(Some(chunk)) = response.chunk().await {
                for event in events.feed(&chunk) {
                    match event {
                        Event::Endpoint(_) if self.inbox.state().revision.is_none() => {
                            return Err(Reply::invalid("it is the stream of HTTP+SSE"));
                        }
                        Event::Oversized(head) => {
                            self.record(&head);
                            return Err(Reply::OverLimit(Limit::MessageBytes));
                        }
                        event => self.take_event(event),
                    }
                }
                if !self.inbox.is_due(id) {
                    let _ = timeout(LINGER, self.pump(&mut response, &mut events)).await;
                    return Ok(());
                }
            }
            if events.last_id.is_none() || !self.is_legacy() {
                return Err(Reply::Closed);
            }
            events = events.resumed();
            sleep(events.retry.unwrap_or_default().max(SHORTEST_RETRY)).await;
            let resumed = self.send_for(id, &self.stream_request(&events)).await;
            response = resumed.ok().filter(is_stream).ok_or(Reply::Closed)?;
        }
    }

    /// Keeps the server's own stream open for as long as it offers one.
    pub(super) async fn listen(self: Arc<Self>, opened: oneshot::Sender<()>) {
        let (mut opened, session) = (Some(opened), lock(&self.state).session.clone());
        let mut events = Events::new(self.inbox.limits.message_bytes);
        while lock(&self.state).session == session {
            let response = self.wire.send(&self.stream_request(&events), |_, _| {}).await;
            drop(opened.take());
            let Some(mut response) = response.ok().filter(is_stream) else { return };
            self.pump(&mut response, &mut events).await;
            events = events.resumed();
            sleep(events.retry.unwrap_or(LINGER).max(SHORTEST_RETRY)).await;
        }
    }

    /// Opens the one stream of HTTP+SSE, whose first event says where to post.
    pub(super) async fn open_sse(self: &Arc<Self>, id: u64) -> Result<(), Reply> {
        let mut events = Events::new(self.inbox.limits.message_bytes);
        let mut response = self.send_for(id, &self.stream_request(&events)).await?;
        if !is_stream(&response) {
            return Err(self.refusal(response).await.into());
        }
        let mut first = Vec::new();
        while first.is_empty() {
            first = events.feed(&response.chunk().await.ok().flatten().ok_or(Reply::Closed)?);
        }
        let Event::Endpoint(place) = first.remove(0) else {
            return Err(Reply::invalid("its stream does not begin with an endpoint"));
        };
        lock(&self.state).mailbox = Some(within(&self.wire.url(), &place)?);
        first.into_iter().for_each(|event| self.take_event(event));
        let link = self.clone();
        self.spawn(async move {
            link.pump(&mut response, &mut events).await;
            link.inbox.close(Instant::now());
        });
        Ok(())
    }

    fn stream_request(&self, events: &Events) -> Outgoing {
        let mut outgoing = self.outgoing(Method::GET, None);
        if let Some(id) = events.last_id.as_ref().and_then(|id| HeaderValue::from_bytes(id).ok()) {
            outgoing.headers.insert("last-event-id", id);
        }
        outgoing
    }

    async fn pump(self: &Arc<Self>, response: &mut Response, events: &mut Events) {
        while let Ok(Some(chunk)) = response.chunk().await {
            events.feed(&chunk).into_iter().for_each(|event| self.take_event(event));
        }
    }

    fn take_event(self: &Arc<Self>, event: Event) {
        match event {
            Event::Message(frame) => self.take(&frame, Instant::now()),
            Event::Oversized(head) => {
                self.record(&head);
                if !self.inbox.receive_oversized_head(&head, Instant::now()) {
                    self.inbox.receive_oversized_tail(&[], Instant::now());
                }
            }
            Event::Endpoint(_) => {}
        }
    }

    fn take(self: &Arc<Self>, frame: &[u8], at: Instant) {
        self.record(frame);
        self.inbox.receive(frame, at, &mut |answer| self.notify(answer.to_string()));
    }

    fn record(&self, frame: &[u8]) {
        if let Some(transcript) = &self.transcript {
            transcript.received(frame);
        }
    }

    async fn refusal(&self, mut response: Response) -> HttpFailure {
        let (status, kind) = (response.status(), media_type(&response));
        if status == StatusCode::PROXY_AUTHENTICATION_REQUIRED {
            return HttpFailure::Unreachable("the proxy wants credentials".to_owned());
        } else if status == StatusCode::UNAUTHORIZED {
            let mut challenges = response.headers().get_all(WWW_AUTHENTICATE).into_iter();
            let names_metadata = challenges
                .any(|text| text.to_str().is_ok_and(|text| text.contains("resource_metadata")));
            let is_opening = self.inbox.state().revision.is_none();
            let wants_oauth =
                names_metadata || (is_opening && self.wire.has_oauth_metadata().await);
            return HttpFailure::Unauthorized { wants_oauth };
        }
        let text = if status.is_success() || kind.contains("html") {
            anomaly::sample(&kind)
        } else {
            let body = timeout(LINGER, body_of(&mut response, ERROR_BYTES)).await;
            start_of(&body.ok().and_then(Result::ok).unwrap_or_default())
        };
        HttpFailure::Status { status: status.as_u16(), text }
    }
}

fn media_type(response: &Response) -> String {
    let text = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    text.and_then(|text| text.split(';').next()).unwrap_or_default().trim().to_ascii_lowercase()
}

fn is_stream(response: &Response) -> bool {
    response.status().is_success() && media_type(response) == EVENT_STREAM
}

/// A cut is marked, so that the caller can find a secret that it went through.
fn start_of(body: &[u8]) -> String {
    let text = String::from_utf8_lossy(body[..body.len().min(ERROR_BYTES)].trim_ascii());
    let start = anomaly::sample(&text);
    if start.len() < text.len() { start + "…" } else { start }
}
