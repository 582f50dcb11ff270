//! One sandbox with the server running in it, and the calls made to it.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use verdict_client::{Client, Exchange, OpenError, Opening, Options, Reply, Request, Session};
use verdict_report::{CallId, Phase};
use verdict_sandbox::{Event, Exit, Process, Sandbox};

use crate::diagnosis::{self, Remains, Tap};
use crate::error::{Error, Halt};
use crate::journal::Moment;
use crate::rig::Rig;
use crate::scene::WORKSPACE;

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
    sandbox: Sandbox,
    watch: Watch,
    /// What the sandbox saw before the first call.
    pub start_events: Vec<Event>,
}

struct Server {
    client: Client,
    process: Process,
    number: u32,
    session: Session,
    startup: Duration,
    is_usable: bool,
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
}

/// A server closes its output a moment before its exit can be collected.
const EXIT_WAIT: Duration = Duration::from_millis(500);

impl Seen {
    /// Completes "The server …".
    pub fn ending(&self) -> String {
        diagnosis::ending(self.exit)
    }
}

impl<'a> Stage<'a> {
    pub fn start(rig: &'a Rig<'a>, watch: Watch) -> Result<Self, Halt> {
        let sandbox = rig.sandbox(watch)?;
        // The relay to allowed hosts is the tracer's work.
        let watch = if watch == Watch::Unobserved && !rig.request.allow_hosts.is_empty() {
            Watch::Observed
        } else {
            watch
        };
        let server = Server::start(rig, &sandbox, watch)?;
        let start_events = sandbox.drain_events()?;
        rig.journal.note(rig.scene, Moment::Start, &start_events);
        Ok(Self { rig, server, sandbox, watch, start_events })
    }

    pub fn rig(&self) -> &'a Rig<'a> {
        self.rig
    }

    pub fn sandbox(&self) -> Option<&Sandbox> {
        Some(&self.sandbox)
    }

    pub fn session(&self) -> &Session {
        &self.server.session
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
        self.server.is_usable && !self.server.client.is_closed()
    }

    /// Gives a delayed crash the time to happen.
    pub fn ends_within(&self, time: Duration) -> Option<Exit> {
        self.server.process.wait(time)
    }

    /// As `ends_within`, but returns as soon as the server is idle with no timer about to fire.
    pub fn ends_of_itself(&self, time: Duration) -> bool {
        const GLANCE: Duration = Duration::from_millis(10);
        /// A timer's whole length is all that shows, not how much of it is left.
        const LONGEST_TIMER: Duration = Duration::from_secs(2);
        let (process, began) = (&self.server.process, Instant::now());
        while began.elapsed() < time && process.may_act_within(LONGEST_TIMER) {
            if process.wait(GLANCE).is_some() {
                return true;
            }
        }
        process.wait(Duration::ZERO).is_some()
    }

    /// A new server process on the same files.
    pub fn restart(&mut self) -> Result<(), Halt> {
        self.server.process.kill();
        self.rig.note_anomalies(self.server.client.take_anomalies());
        self.server = Server::start(self.rig, &self.sandbox, self.watch)?;
        self.events()?;
        Ok(())
    }

    /// What is left to tell why the server ended.
    pub fn remains(&self) -> Result<Remains, Error> {
        let mut events = self.start_events.clone();
        events.extend(self.events()?);
        Ok(Remains {
            exit: self.ends_within(Duration::ZERO),
            stderr: self.server.process.stderr(),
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
        Ok(if self.watch == Watch::Unobserved {
            Vec::new()
        } else {
            self.sandbox.drain_events()?
        })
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
        let exit = if reply == Reply::Closed { self.ends_within(EXIT_WAIT) } else { None };
        let stderr =
            if is_lost { diagnosis::end_of(&self.server.process.stderr()) } else { String::new() };
        // Asking also proves that the sandbox lives, so that its death is never taken for the server's.
        let events = if is_lost { self.sandbox.drain_events()? } else { self.drain()? };
        let mut seen = Seen { id: 0, reply, elapsed, events, asked_us, exit, stderr };
        seen.id = self.rig.log.record(phase, self.server.number, request, &seen);
        self.rig.journal.note_call(self.rig.scene, (phase, self.server.number), request, &seen);
        self.rig.journal.pages().was_asked_for_roots |= self.server.client.was_asked_for_roots()
            || asked.iter().any(|method| method == "roots/list");
        Ok(seen)
    }
}

impl Drop for Stage<'_> {
    fn drop(&mut self) {
        self.rig.note_anomalies(self.server.client.take_anomalies());
    }
}

impl Server {
    fn start(rig: &Rig, sandbox: &Sandbox, watch: Watch) -> Result<Self, Halt> {
        let mut opening =
            if rig.opens_as_legacy.load(Relaxed) { Opening::Legacy } else { Opening::Discover };
        loop {
            let began = Instant::now();
            let mut process = match sandbox.spawn(&rig.command(watch)) {
                Err(verdict_sandbox::Error::ProgramNotFound { program }) => {
                    return Err(Halt::Obstacle(diagnosis::missing_program(&program).into()));
                }
                other => other?,
            };
            let number = rig.processes_started.fetch_add(1, Relaxed) + 1;
            let stdout = Tap::default();
            let mut client = connect(rig, &mut process, number, &stdout)?;
            match client.open(opening, rig.limits().start) {
                Ok(session) => {
                    return Ok(Self {
                        client,
                        process,
                        number,
                        session,
                        startup: began.elapsed(),
                        is_usable: true,
                    });
                }
                Err(OpenError::RestartAsLegacy) if opening == Opening::Discover => {
                    rig.opens_as_legacy.store(true, Relaxed);
                    opening = Opening::Legacy;
                }
                Err(error) => {
                    let exit =
                        process.wait(if client.is_closed() { EXIT_WAIT } else { Duration::ZERO });
                    let remains = Remains {
                        exit,
                        stderr: process.stderr(),
                        stdout: stdout.text(),
                        events: sandbox.drain_events()?,
                    };
                    rig.journal.note(rig.scene, Moment::Start, &remains.events);
                    return Err(Halt::Obstacle(
                        diagnosis::failed_start(rig, &error, &remains).into(),
                    ));
                }
            }
        }
    }
}

fn connect(rig: &Rig, process: &mut Process, number: u32, tap: &Tap) -> Result<Client, Error> {
    let Some((stdin, stdout)) = process.stdin.take().zip(process.stdout.take()) else {
        return Err(Error::Machine {
            message: "the sandbox gave no pipes to the server".to_owned(),
            hint: None,
        });
    };
    let options = Options {
        roots: vec![format!("file://{WORKSPACE}")],
        transcript: rig
            .transcript
            .as_ref()
            .map(|transcript| transcript.labelled(&format!("process {number}"))),
        ..Options::new(rig.limits().client())
    };
    Ok(Client::over_stdio(stdin, tap.on(stdout), options))
}
