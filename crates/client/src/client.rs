//! One connection to a server.

use std::io::{Read, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::inbox::{Clock, Inbox};
use crate::transport::{Http, Stdio, Transport};
use crate::{Anomaly, Endpoint, EndpointError, Limits, Reply, Transcript, TransportKind};

#[derive(Clone, Debug)]
pub struct Options {
    pub limits: Limits,
    /// The `file://` URIs that answer `roots/list`.
    pub roots: Vec<String>,
    pub transcript: Option<Transcript>,
    /// What the client calls itself.
    pub name: String,
}

impl Options {
    pub fn new(limits: Limits) -> Self {
        Self { limits, roots: Vec::new(), transcript: None, name: "mcp-verdict".to_owned() }
    }
}

/// Clones share the session, and must take turns. Dropping the last closes the server's stdin or
/// ends the HTTP session. Ending a process is the caller's job.
#[derive(Clone)]
pub struct Client {
    pub(crate) transport: Arc<dyn Transport>,
    pub(crate) inbox: Arc<Inbox>,
    pub(crate) name: Arc<str>,
}

impl Client {
    pub fn over_stdio(
        stdin: impl Write + Send + 'static,
        stdout: impl Read + Send + 'static,
        options: Options,
    ) -> Self {
        let inbox = Arc::new(Inbox::new(options.limits, options.roots));
        let transport = Arc::new(Stdio::start(stdin, stdout, &inbox, options.transcript));
        Self { transport, inbox, name: options.name.into() }
    }

    /// Nothing is sent until it is opened.
    pub fn over_http(endpoint: &Endpoint, options: Options) -> Result<Self, EndpointError> {
        let inbox = Arc::new(Inbox::new(options.limits, options.roots));
        let transport = Arc::new(Http::start(endpoint, &inbox, options.transcript)?);
        Ok(Self { transport, inbox, name: options.name.into() })
    }

    pub fn transport(&self) -> TransportKind {
        self.transport.kind()
    }

    /// Ends every wait for a reply, in any clone, as if the connection had closed.
    pub fn stop_waiting(&self) {
        self.inbox.close(Instant::now());
    }

    /// The anomalies since this was last called: one for each kind, with a count.
    pub fn take_anomalies(&mut self) -> Vec<Anomaly> {
        self.inbox.state().anomalies.take()
    }

    /// The result of the handshake as it was sent. After a list, those of its first pages, without their items.
    pub fn take_envelopes(&mut self) -> Vec<Value> {
        std::mem::take(&mut self.inbox.state().envelopes)
    }

    /// Whether the server has said that its tools changed since this was last called.
    pub fn take_list_changed(&mut self) -> bool {
        std::mem::take(&mut self.inbox.state().list_changed)
    }

    /// Whether the server has ever sent a `roots/list` request of its own.
    pub fn was_asked_for_roots(&self) -> bool {
        self.inbox.state().asked_for_roots
    }

    /// Leaves out of every timeout the time that `delay` gives: how much of the last while the server
    /// was held up by its machine.
    pub fn leave_out(&self, delay: impl Fn(Duration) -> Duration + Send + Sync + 'static) {
        self.inbox.delay.get_or_init(|| Box::new(delay));
    }

    /// Whether the server was still reporting progress when the last call ended.
    pub fn was_progressing(&self) -> bool {
        self.inbox.state().clock.is_progressing()
    }

    pub fn is_closed(&mut self) -> bool {
        self.inbox.is_closed()
    }

    /// Begins a call, burst or list: earlier replies are now the caller's to account for.
    pub(crate) fn begin(&self, timeout: Duration) -> Instant {
        let mut state = self.inbox.state();
        state.held = 0;
        state.excused = Duration::ZERO;
        state.delays.clear();
        state.asked.clear();
        // `Instant` overflows on durations that mean "for ever".
        let timeout = timeout.min(Duration::from_secs(u32::MAX.into()));
        state.clock = Clock::start(timeout);
        Instant::now() + timeout
    }

    pub(crate) fn is_modern(&self) -> bool {
        self.inbox.state().is_modern
    }

    /// Sends a request and returns its id.
    pub(crate) fn post(&self, method: &str, params: Value) -> u64 {
        self.post_as(self.inbox.expect(), method, params)
    }

    pub(crate) fn post_as(&self, id: u64, method: &str, mut params: Value) -> u64 {
        if self.is_modern() {
            crate::revision::add_metadata(&mut params, &self.name);
        }
        let mut message = json!({"jsonrpc": "2.0", "id": id, "method": method});
        if !params.is_null() {
            message["params"] = params;
        }
        self.transport.send(&message);
        id
    }

    /// Waits for the reply to one request, and gives the request up if none comes.
    pub(crate) fn reply_to(&self, id: u64, deadline: Instant) -> Reply {
        let waited = loop {
            match self.inbox.wait(&[id], self.inbox.extended(deadline)) {
                Err(Reply::TimedOut) if Instant::now() < self.inbox.extended(deadline) => {}
                waited => break waited,
            }
        };
        self.inbox.abandon(id);
        waited.map_or_else(|silence| silence, |arrival| arrival.reply)
    }
}
