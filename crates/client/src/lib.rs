//! An MCP client over raw frames that hides and repairs nothing.
//!
//! A transport delivers bytes to the inbox, which matches replies to requests, answers the
//! server's own requests and counts what broke the protocol. [`Client`] waits on the inbox.
//! `docs/protocol.md` describes the behaviour.

mod anomaly;
mod answers;
mod call;
mod client;
mod frame;
mod http_failure;
mod inbox;
mod limits;
mod list;
mod message;
mod opening;
mod revision;
mod scan;
mod transcript;
mod transport;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use anomaly::{Anomaly, AnomalyKind};
pub use client::{Client, Options};
pub use http_failure::HttpFailure;
pub use limits::{Limit, Limits};
pub use list::{ListError, ListKind};
pub use message::{Exchange, PROGRESS_LIMIT, Reply, Request};
pub use opening::{OpenError, Opening, Session};
pub use transcript::Transcript;
pub use transport::{Endpoint, EndpointError, HttpMemory, TransportKind};

/// No lock here guards an invariant that a panic could leave half made, so poison is ignored.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
