//! One sandbox with the server running in it, or a remote server, and the calls made to it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use verdict_client::{Client, Exchange, Reply, Request, Session, TransportKind};
use verdict_report::{CallId, Phase};
use verdict_sandbox::{Event, Exit, Process, Sandbox};

use crate::diagnosis::{self, Remains};
use crate::error::{Error, Halt};
use crate::journal::Moment;
use crate::rig::Rig;
use crate::server::{EXIT_WAIT, Server, forget_session};

/// Whether the tracer runs. It costs time, so calls are timed without it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Watch {
    Observed,
    Unobserved,
    /// Observed, with the relay shut and markers in place of the secrets meant for it.
    Sealed,
}

pub(crate) struct Stage<'a> {
    rig: &'a Rig<'a>,
    server: Server,
    /// `None` for a remote server.
    sandbox: Option<Arc<Sandbox>>,
    watch: Watch,
    /// What the sandbox saw before the first call.
    pub start_events: Vec<Event>,
}

/// One call as it went.
pub(crate) struct Seen {
    pub id: CallId,
    pub reply: Reply,
    pub elapsed: Duration,
    pub events: Vec<Event>,
    /// It asked us for input or a completion on the way.
    pub asked_us: bool,
    /// How the server ended, if it did.
    pub exit: Option<Exit>,
    /// The end of its stderr, if it ended or hung.
    pub stderr: String,
    pub transport: TransportKind,
}

impl Seen {
    /// Completes "The server …".
    pub fn ending(&self) -> String {
        match self.exit {
            None if self.transport != TransportKind::Stdio => "dropped the connection".to_owned(),
            exit => diagnosis::ending(exit),
        }
    }
}

impl<'a> Stage<'a> {
    pub fn start(rig: &'a Rig<'a>, watch: Watch) -> Result<Self, Halt> {
        Self::start_after(rig, watch, || {})
    }

    /// Calls `ready` between making the sandbox and starting the server in it.
    pub fn start_after(rig: &'a Rig<'a>, watch: Watch, ready: impl FnOnce()) -> Result<Self, Halt> {
        let sandbox = if rig.is_remote() { None } else { Some(Arc::new(rig.sandbox(watch)?)) };
        ready();
        let server = Server::start(rig, sandbox.as_ref(), watch)?;
        let start_events = drain(sandbox.as_deref())?;
        rig.journal.note(rig.scene, Moment::Start, &start_events);
        Ok(Self { rig, server, sandbox, watch, start_events })
    }

    pub fn rig(&self) -> &'a Rig<'a> {
        self.rig
    }

    pub fn sandbox(&self) -> Option<&Sandbox> {
        self.sandbox.as_deref()
    }

    pub fn session(&self) -> &Session {
        &self.server.session
    }

    pub fn transport(&self) -> TransportKind {
        self.server.client.transport()
    }

    pub fn process_number(&self) -> u32 {
        self.server.number
    }

    pub fn startup(&self) -> Duration {
        self.server.startup
    }

    pub fn client(&mut self) -> &mut Client {
        &mut self.server.client
    }

    /// False once it has ended or has left a call unanswered.
    pub fn is_usable(&mut self) -> bool {
        self.server.is_usable && !self.server.is_gone()
    }

    /// Gives a delayed crash the time to happen.
    pub fn ends_within(&self, time: Duration) -> Option<Exit> {
        self.server.process.as_ref()?.wait(time)
    }

    /// As `ends_within`, but returns as soon as the server is idle with no timer about to fire.
    pub fn ends_of_itself(&self, time: Duration) -> bool {
        const GLANCE: Duration = Duration::from_millis(10);
        /// A timer's whole length is all that shows, not how much of it is left.
        const LONGEST_TIMER: Duration = Duration::from_secs(2);
        let Some(process) = &self.server.process else { return false };
        let began = Instant::now();
        while began.elapsed() < time && process.may_act_within(LONGEST_TIMER) {
            if process.wait(GLANCE).is_some() {
                return true;
            }
        }
        process.wait(Duration::ZERO).is_some()
    }

    /// A new server process on the same files, or a new session with a remote server.
    pub fn restart(&mut self) -> Result<(), Halt> {
        self.server.process.iter().for_each(Process::kill);
        forget_session(self.rig);
        self.rig.note_anomalies(self.server.client.take_anomalies());
        self.server = Server::start(self.rig, self.sandbox.as_ref(), self.watch)?;
        self.events()?;
        Ok(())
    }

    /// What is left to tell why the server ended.
    pub fn remains(&self) -> Result<Remains, Error> {
        let mut events = self.start_events.clone();
        events.extend(self.events()?);
        Ok(Remains {
            exit: self.ends_within(Duration::ZERO),
            stderr: self.stderr(),
            stdout: String::new(),
            events,
        })
    }

    /// What the sandbox saw since it was last asked.
    pub fn events(&self) -> Result<Vec<Event>, Error> {
        let events = self.drain()?;
        self.rig.journal.note(self.rig.scene, Moment::Idle, &events);
        Ok(events)
    }

    fn drain(&self) -> Result<Vec<Event>, Error> {
        drain(self.sandbox().filter(|_| self.watch != Watch::Unobserved))
    }

    fn stderr(&self) -> String {
        self.server.process.as_ref().map(Process::stderr).unwrap_or_default()
    }

    pub fn call(&mut self, phase: Phase, request: &Request) -> Result<Seen, Error> {
        self.call_within(phase, request, self.rig.limits().call)
    }

    pub fn call_within(
        &mut self,
        phase: Phase,
        request: &Request,
        timeout: Duration,
    ) -> Result<Seen, Error> {
        let exchange = self.server.client.send(request, timeout);
        self.record(phase, request, exchange)
    }

    /// Sends them all before reading any reply.
    pub fn burst(
        &mut self,
        phase: Phase,
        requests: &[Request],
        timeout: Duration,
    ) -> Result<Vec<Seen>, Error> {
        let exchanges = self.server.client.burst(requests, timeout);
        requests
            .iter()
            .zip(exchanges)
            .map(|(request, exchange)| self.record(phase, request, exchange))
            .collect()
    }

    fn record(
        &mut self,
        phase: Phase,
        request: &Request,
        exchange: Exchange,
    ) -> Result<Seen, Error> {
        let Exchange { reply, elapsed, asked } = exchange;
        let asked_us = asked.iter().any(|method| method != "ping" && method != "roots/list");
        let is_lost = matches!(reply, Reply::Closed | Reply::TimedOut | Reply::OverLimit(_));
        // Silence is a fair answer to a malformed call; the next call shows whether the server lives.
        self.server.is_usable &=
            !is_lost || (phase == Phase::Malformed && reply == Reply::TimedOut);
        if !self.server.is_usable {
            forget_session(self.rig);
        }
        let exit = if reply == Reply::Closed { self.ends_within(EXIT_WAIT) } else { None };
        let stderr = if is_lost { diagnosis::end_of(&self.stderr()) } else { String::new() };
        // Asking also proves that the sandbox lives, so that its death is never taken for the server's.
        let events = if is_lost { drain(self.sandbox())? } else { self.drain()? };
        let transport = self.transport();
        let mut seen = Seen { id: 0, reply, elapsed, events, asked_us, exit, stderr, transport };
        seen.id = self.rig.log.record(phase, self.server.number, request, &seen);
        self.rig.journal.note_call(self.rig.scene, (phase, self.server.number), request, &seen);
        self.rig.journal.pages().was_asked_for_roots |= self.server.client.was_asked_for_roots()
            || asked.iter().any(|method| method == "roots/list");
        Ok(seen)
    }
}

fn drain(sandbox: Option<&Sandbox>) -> Result<Vec<Event>, Error> {
    Ok(sandbox.map(Sandbox::drain_events).transpose()?.unwrap_or_default())
}

impl Drop for Stage<'_> {
    fn drop(&mut self) {
        self.rig.note_anomalies(self.server.client.take_anomalies());
    }
}
