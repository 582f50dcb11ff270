//! What the starts of one evaluation pass on to each other.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use verdict_client::{Client, HttpMemory, Session};

#[derive(Default)]
pub(super) struct Connections {
    pub way: OnceLock<Way>,
    pub memory: HttpMemory,
    /// Set once the opening probe is known to harm this server.
    pub opens_as_legacy: AtomicBool,
    /// Set once an answer of the stand-in has kept it from starting.
    pub is_silent_at_start: AtomicBool,
    pub are_sensors_proven: AtomicBool,
    processes_started: AtomicU32,
    live: Mutex<Option<Live>>,
}

/// How an earlier start was reached. The port may differ each time.
#[derive(PartialEq)]
pub(super) enum Way {
    Stdio,
    Http { path: String },
}

/// The open session with a remote server.
#[derive(Clone)]
pub(super) struct Live {
    pub client: Client,
    pub session: Session,
    pub number: u32,
}

impl Connections {
    pub fn next_number(&self) -> u32 {
        self.processes_started.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub fn live(&self) -> MutexGuard<'_, Option<Live>> {
        self.live.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
