//! Posting messages, and keeping up the session that they belong to.

use std::sync::Arc;
use std::time::Duration;

use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::{Method, Response, StatusCode};
use serde_json::{Value, json};
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::Link;
use super::wire::Outgoing;
use crate::http_failure::HttpFailure;
use crate::revision::MODERN;
use crate::{Reply, lock};

const SESSION: &str = "mcp-session-id";
const VERSION: &str = "mcp-protocol-version";
const NOTICE_TIMEOUT: Duration = Duration::from_secs(70);
/// Some servers send the head of their own stream only with its first event.
const STREAM_WAIT: Duration = Duration::from_secs(1);

impl Link {
    /// False while opening too.
    pub(super) fn is_legacy(&self) -> bool {
        self.inbox.state().revision.as_deref().is_some_and(|revision| revision != MODERN)
    }

    pub(super) fn outgoing(&self, method: Method, body: Option<String>) -> Outgoing {
        let mut headers = HeaderMap::new();
        let revision = self.inbox.state().revision.as_ref().and_then(|text| text.parse().ok());
        let state = lock(&self.state);
        for (name, value) in [(VERSION, revision), (SESSION, state.session.clone())] {
            value.map(|value| headers.insert(name, value));
        }
        let mut accepted = "text/event-stream";
        if let Some(body) = &body {
            accepted = "application/json, text/event-stream";
            headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
            if let Some(transcript) = &self.transcript {
                transcript.sent(body.as_bytes());
            }
        }
        headers.insert(ACCEPT, HeaderValue::from_static(accepted));
        Outgoing { url: state.mailbox.clone().filter(|_| body.is_some()), method, headers, body }
    }

    /// Sends it on behalf of a request, whose clock stops while a rate limit is waited out.
    pub(super) async fn send_for(&self, id: u64, outgoing: &Outgoing) -> Result<Response, Reply> {
        self.wire.send(outgoing, |from, until| self.inbox.excuse(Some(id), from, until)).await
    }

    /// An error is the request's reply, unless it has one already.
    pub(super) async fn request(self: &Arc<Self>, id: u64, message: &Value) -> Result<(), Reply> {
        drop(self.gate.lock().await);
        let (session, lacks_stream) = {
            let state = lock(&self.state);
            (state.session.clone(), state.is_sse && state.mailbox.is_none())
        };
        if lacks_stream {
            self.open_sse(id).await?;
        }
        let response = self.post(id, message).await?;
        let is_forgotten = response.status() == StatusCode::NOT_FOUND && session.is_some();
        let outcome = self.receive(id, response).await;
        if !(is_forgotten && self.inbox.is_due(id)) {
            return outcome;
        }
        let gate = self.gate.lock().await;
        if lock(&self.state).session == session {
            self.renew().await?;
        }
        drop(gate);
        self.receive(id, self.post(id, message).await?).await
    }

    async fn post(&self, id: u64, message: &Value) -> Result<Response, Reply> {
        let is_initialize = message["method"] == "initialize";
        let is_modern = !is_initialize && !self.is_legacy() && !lock(&self.state).is_sse;
        let mirrored = is_modern.then(|| lock(&self.wire.memory.mirrors).headers(message));
        let mirrored = mirrored.transpose().map_err(HttpFailure::Disqualified)?;
        let mut outgoing = self.outgoing(Method::POST, Some(message.to_string()));
        if let Some(mirrored) = mirrored {
            outgoing.headers.extend(mirrored);
            outgoing.headers.insert(VERSION, HeaderValue::from_static(MODERN));
        }
        if is_initialize {
            outgoing.headers.remove(SESSION);
            outgoing.headers.remove(VERSION);
        }
        let response = self.send_for(id, &outgoing).await?;
        if is_initialize && response.status().is_success() {
            let mut state = lock(&self.state);
            state.session = response.headers().get(SESSION).cloned();
            state.initialize = message.clone();
        }
        Ok(response)
    }

    /// A server may end a session at any time, and a client must then open another.
    async fn renew(self: &Arc<Self>) -> Result<(), Reply> {
        let id = self.inbox.expect();
        self.inbox.abandon(id);
        let mut initialize = lock(&self.state).initialize.clone();
        initialize["id"] = id.into();
        self.receive(id, self.post(id, &initialize).await?).await?;
        self.settle_in().await;
        Ok(())
    }

    /// Ends the handshake, and opens the stream on which the server speaks unprompted.
    pub(super) async fn settle_in(self: &Arc<Self>) {
        let initialized = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
        self.deliver(initialized.to_string()).await;
        if !lock(&self.state).is_sse {
            let (opened, is_open) = oneshot::channel();
            self.spawn(self.clone().listen(opened));
            let _ = timeout(STREAM_WAIT, is_open).await;
        }
    }

    /// Sends a message that gets no reply.
    pub(super) fn notify(self: &Arc<Self>, text: String) {
        let Ok(permit) = self.notices.clone().try_acquire_owned() else { return };
        let link = self.clone();
        self.spawn(async move {
            link.deliver(text).await;
            drop(permit);
        });
    }

    /// If it is lost, the request that depends on it shows that.
    async fn deliver(&self, text: String) {
        let outgoing = self.outgoing(Method::POST, Some(text));
        let sent = self.wire.send(&outgoing, |from, until| self.inbox.excuse(None, from, until));
        let _ = timeout(NOTICE_TIMEOUT, sent).await;
    }
}
