//! The state that a transport's reader shares with the caller.

mod clock;
mod receive;

use std::collections::{HashMap, HashSet};
use std::sync::{Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

pub(crate) use self::clock::Clock;
use self::clock::Delay;
use crate::anomaly::{Anomalies, sample};
use crate::{Limits, Reply, lock};

const NAP: Duration = Duration::from_millis(250);

pub(crate) struct Inbox {
    pub limits: Limits,
    pub roots: Vec<String>,
    pub delay: OnceLock<Delay>,
    state: Mutex<State>,
    changed: Condvar,
}

pub(crate) struct Arrival {
    pub id: u64,
    pub reply: Reply,
    pub at: Instant,
    /// Its share of [`State::held`].
    pub memory: usize,
}

#[derive(Default)]
pub(crate) struct State {
    /// Ids count up from 1, so any id up to this one is ours.
    last_id: u64,
    /// Requests that the caller waits for, with the reply once it is here.
    awaited: HashMap<u64, Option<Arrival>>,
    /// Requests that nobody waits for, but that may still be answered once.
    abandoned: HashSet<u64>,
    /// Memory taken by the replies of the current call, burst or list.
    pub held: usize,
    pub anomalies: Anomalies,
    pub asked: Vec<String>,
    pub asked_for_roots: bool,
    pub list_changed: bool,
    /// Of the last handshake, or of the first pages of the last list.
    pub envelopes: Vec<serde_json::Value>,
    pub revision: Option<String>,
    /// Whether requests carry the metadata of the stateless revision.
    pub is_modern: bool,
    /// The server may fail to parse the opening probe, so an error with no id is in order.
    pub expects_idless_errors: bool,
    /// How long rate limits have held up the current call, burst or list, and each request in it.
    pub excused: Duration,
    pub delays: HashMap<u64, Duration>,
    excused_until: Option<Instant>,
    pub clock: Clock,
    /// No reply can come after this.
    closes_at: Option<Instant>,
}

/// Adds a method to a short list of distinct ones.
pub(crate) fn note_method(asked: &mut Vec<String>, method: &str) {
    let method = sample(method);
    if asked.len() < 16 && !asked.contains(&method) {
        asked.push(method);
    }
}

impl Inbox {
    pub fn new(limits: Limits, roots: Vec<String>) -> Self {
        Self {
            limits,
            roots,
            delay: OnceLock::new(),
            state: Mutex::default(),
            changed: Condvar::new(),
        }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// A fresh id, whose reply is kept until it is taken or abandoned.
    pub fn expect(&self) -> u64 {
        let mut state = self.state();
        state.last_id += 1;
        let id = state.last_id;
        state.awaited.insert(id, None);
        id
    }

    pub fn abandon(&self, id: u64) {
        let mut state = self.state();
        if let Some(None) = state.awaited.remove(&id) {
            state.abandoned.insert(id);
        }
    }

    /// Whether a request has yet to be answered.
    pub fn is_due(&self, id: u64) -> bool {
        let state = self.state();
        matches!(state.awaited.get(&id), Some(None)) || state.abandoned.contains(&id)
    }

    /// Ends a request for a reason that the transport found, unless it has a reply.
    pub fn fail(&self, id: u64, reply: Reply) {
        self.settle(Arrival { id, reply, at: Instant::now(), memory: 0 });
    }

    /// Takes a wait for a rate limit off the clock. Waits that overlap move the deadline once.
    pub fn excuse(&self, id: Option<u64>, from: Instant, until: Instant) {
        let mut state = self.state();
        let new_from = state.excused_until.map_or(from, |covered| covered.max(from));
        state.excused += until.saturating_duration_since(new_from);
        state.excused_until = state.excused_until.max(Some(until));
        if let Some(id) = id {
            *state.delays.entry(id).or_default() += until.saturating_duration_since(from);
        }
    }

    /// A deadline, moved by progress and by the time that rate limits and the machine have taken.
    pub fn extended(&self, deadline: Instant) -> Instant {
        let state = self.state();
        let (clock, excused) = (state.clock, state.excused);
        drop(state);
        clock.extended(deadline + excused, self.delay.get())
    }

    /// The first reply to any of `ids`, or else `Closed` or `TimedOut`.
    pub fn wait(&self, ids: &[u64], deadline: Instant) -> Result<Arrival, Reply> {
        let mut state = self.state();
        loop {
            let ready = ids.iter().find(|id| matches!(state.awaited.get(id), Some(Some(_))));
            if let Some(arrival) = ready.and_then(|id| state.awaited.remove(id)).flatten() {
                return Ok(arrival);
            }
            let now = Instant::now();
            if state.closes_at.is_some_and(|at| at <= now) {
                return Err(Reply::Closed);
            }
            if deadline <= now {
                return Err(if state.closes_at.is_some() {
                    Reply::Closed
                } else {
                    Reply::TimedOut
                });
            }
            let until = state.closes_at.map_or(deadline, |at| at.min(deadline));
            let nap = NAP.min(until - now);
            let woken = self.changed.wait_timeout(state, nap);
            state = woken.unwrap_or_else(PoisonError::into_inner).0;
            // We were stopped ourselves, and a reply may have been waiting all that time.
            if let Some(late) = now.elapsed().checked_sub(nap).filter(|late| *late > 2 * NAP) {
                state.excused += late;
                ids.iter().for_each(|id| *state.delays.entry(*id).or_default() += late);
            }
        }
    }

    /// Ends the connection. Replies that arrive before `at` still count.
    pub fn close(&self, at: Instant) {
        let mut state = self.state();
        state.closes_at = Some(state.closes_at.map_or(at, |earlier| earlier.min(at)));
        self.changed.notify_all();
    }

    pub fn is_closed(&self) -> bool {
        self.state().closes_at.is_some()
    }
}
