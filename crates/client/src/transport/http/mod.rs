//! Streamable HTTP, with or without sessions, and the older HTTP+SSE. Each message is a task on a
//! runtime that exists only once HTTP is used.

mod events;
mod failure;
mod guest;
mod mirror;
mod receive;
mod send;
#[cfg(test)]
mod tests;
mod wire;

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, mpsc};
use std::time::Duration;

use reqwest::header::HeaderValue;
use reqwest::{Method, Url};
use serde_json::Value;
use tokio::runtime::{self, Runtime};
use tokio::sync::Semaphore;
use tokio::task::{AbortHandle, JoinSet};

use self::wire::Wire;
pub use self::wire::{Endpoint, EndpointError, HttpMemory};
use super::interface::cancellation;
use super::{Transport, TransportKind};
use crate::inbox::Inbox;
use crate::{Transcript, lock};

static RUNTIME: LazyLock<std::io::Result<Runtime>> =
    LazyLock::new(|| runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build());

/// How long the end of a session may hold up the caller.
const FAREWELL: Duration = Duration::from_secs(1);
/// Notifications and answers on their way at once. A flood of the server's requests gets no more.
const MOST_NOTICES: usize = 32;

pub(crate) struct Http(Arc<Link>);

struct Link {
    runtime: &'static Runtime,
    wire: Wire,
    inbox: Arc<Inbox>,
    transcript: Option<Transcript>,
    state: Mutex<State>,
    /// Held while a session is being set up, which requests wait for.
    gate: Arc<tokio::sync::Mutex<()>>,
    notices: Arc<Semaphore>,
}

#[derive(Default)]
struct State {
    /// `None` once the connection has ended.
    tasks: Option<JoinSet<()>>,
    requests: HashMap<u64, AbortHandle>,
    session: Option<HeaderValue>,
    /// Kept to open a new session when the server forgets this one.
    initialize: Value,
    is_sse: bool,
    /// Where HTTP+SSE takes messages.
    mailbox: Option<Url>,
}

impl Http {
    pub fn start(
        endpoint: &Endpoint,
        inbox: &Arc<Inbox>,
        transcript: Option<Transcript>,
    ) -> Result<Self, EndpointError> {
        Ok(Self(Arc::new(Link {
            runtime: RUNTIME.as_ref().map_err(|error| EndpointError::Machine(error.to_string()))?,
            wire: Wire::new(endpoint)?,
            inbox: inbox.clone(),
            transcript,
            state: Mutex::new(State { tasks: Some(JoinSet::new()), ..State::default() }),
            gate: Arc::default(),
            notices: Arc::new(Semaphore::new(MOST_NOTICES)),
        })))
    }
}

impl Link {
    fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) -> Option<AbortHandle> {
        let mut state = lock(&self.state);
        let tasks = state.tasks.as_mut()?;
        while tasks.try_join_next().is_some() {}
        Some(tasks.spawn_on(task, self.runtime.handle()))
    }
}

impl Transport for Http {
    fn kind(&self) -> TransportKind {
        if lock(&self.0.state).is_sse { TransportKind::Sse } else { TransportKind::StreamableHttp }
    }

    fn send(&self, message: &Value) {
        let (link, message) = (self.0.clone(), message.clone());
        if let Some(id) = message["id"].as_u64() {
            let task = self.0.spawn(async move {
                if let Err(reply) = link.request(id, &message).await {
                    link.inbox.fail(id, reply);
                }
            });
            let requests = &mut lock(&self.0.state).requests;
            requests.retain(|_, task| !task.is_finished());
            requests.extend(task.map(|task| (id, task)));
        } else if message["method"] == "notifications/initialized" {
            let gate = link.gate.clone().try_lock_owned();
            self.0.spawn(async move {
                link.settle_in().await;
                drop(gate);
            });
        } else {
            link.notify(message.to_string());
        }
    }

    /// Closing its stream is how the stateless revision cancels a request.
    fn cancel(&self, id: u64) {
        if let Some(task) = lock(&self.0.state).requests.remove(&id) {
            task.abort();
        }
        if self.0.is_legacy() {
            self.send(&cancellation(id));
        }
    }

    fn fall_back(&self) {
        lock(&self.0.state).is_sse = true;
    }

    fn learn_tools(&self, tools: &[Value]) {
        lock(&self.0.wire.memory.mirrors).learn(tools);
    }
}

impl Drop for Http {
    fn drop(&mut self) {
        let link = self.0.clone();
        let tasks = lock(&link.state).tasks.take();
        drop(tasks);
        if lock(&link.state).session.is_some() {
            let (done, is_done) = mpsc::channel::<()>();
            self.0.runtime.spawn(async move {
                let farewell = link.outgoing(Method::DELETE, None);
                let _ = tokio::time::timeout(FAREWELL, link.wire.send(&farewell, |_, _| {})).await;
                drop(done);
            });
            let _ = is_done.recv_timeout(FAREWELL);
        }
    }
}
