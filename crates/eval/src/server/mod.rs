//! Reaching a server: starting it in a sandbox, over stdio or HTTP, or connecting to a remote one.

mod bridge;
mod listener;
mod remote;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use verdict_client::{Client, HttpMemory, OpenError, Opening, Options, Session};
use verdict_sandbox::{Process, Sandbox};

use self::bridge::Bridge;
use self::listener::{Opened, Seeker, Way};
pub(crate) use self::remote::{forget_session, headers_of};
use crate::diagnosis::{self, Remains, Tap};
use crate::error::{Error, Halt};
use crate::journal::Moment;
use crate::rig::Rig;
use crate::scene::WORKSPACE;
use crate::stage::Watch;

/// A server closes its output a moment before its exit can be collected.
pub(crate) const EXIT_WAIT: Duration = Duration::from_millis(500);

pub(crate) struct Server {
    pub client: Client,
    /// For HTTP in a sandbox: the way in, and the pipes, which show when the server ends.
    beside: Option<(Bridge, Client)>,
    /// `None` for a remote server.
    pub process: Option<Process>,
    pub number: u32,
    pub session: Session,
    pub startup: Duration,
    pub is_usable: bool,
}

/// What the starts of one evaluation pass on to each other.
#[derive(Default)]
pub(crate) struct Connections {
    way: OnceLock<Way>,
    memory: HttpMemory,
    live: Mutex<Option<remote::Live>>,
}

impl Server {
    /// With no sandbox, the server is remote.
    pub fn start(rig: &Rig, sandbox: Option<&Arc<Sandbox>>, watch: Watch) -> Result<Self, Halt> {
        let mut opening =
            if rig.opens_as_legacy.load(Relaxed) { Opening::Legacy } else { Opening::Discover };
        loop {
            let started = match sandbox {
                Some(sandbox) => Self::spawn(rig, sandbox, watch, opening)?,
                None => remote::connect(rig, opening)?,
            };
            if let Some(server) = started {
                return Ok(server);
            }
            rig.opens_as_legacy.store(true, Relaxed);
            opening = Opening::Legacy;
        }
    }

    pub fn is_gone(&mut self) -> bool {
        let has_exited = || self.process.as_ref().and_then(|it| it.wait(Duration::ZERO)).is_some();
        self.client.is_closed()
            || self.beside.as_mut().is_some_and(|(_, pipes)| pipes.is_closed() && has_exited())
    }

    /// `None` when our way of opening may have harmed it.
    fn spawn(
        rig: &Rig,
        sandbox: &Arc<Sandbox>,
        watch: Watch,
        opening: Opening,
    ) -> Result<Option<Self>, Halt> {
        let ours = listener::ports(sandbox)?;
        let began = Instant::now();
        let mut process = match sandbox.spawn(&rig.command(watch)) {
            Err(verdict_sandbox::Error::ProgramNotFound { program }) => {
                return Err(Halt::Obstacle(diagnosis::missing_program(&program).into()));
            }
            other => other?,
        };
        let number = rig.processes_started.fetch_add(1, Relaxed) + 1;
        let (stdin, stdout) = process.stdin.take().zip(process.stdout.take()).ok_or_else(|| {
            Error::Machine { message: "the sandbox gave no pipes to the server".into(), hint: None }
        })?;
        let (tap, options) = (Tap::default(), options(rig, &format!("process {number}")));
        let mut pipes = Client::over_stdio(stdin, tap.on(stdout), options.clone());
        let seeker = Seeker { rig, sandbox, process: &process, tap: &tap, options, ours, opening };
        match seeker.open(&pipes)? {
            Ok(Opened { session, at, http }) => {
                let (client, beside) = match http {
                    Some((client, bridge)) => (client, Some((bridge, pipes))),
                    None => (pipes, None),
                };
                let (process, startup) = (Some(process), at - began);
                Ok(Some(Self {
                    client,
                    beside,
                    process,
                    number,
                    session,
                    startup,
                    is_usable: true,
                }))
            }
            Err(OpenError::RestartAsLegacy) => Ok(None),
            Err(error) => {
                let remains = Remains {
                    exit: process.wait(if pipes.is_closed() { EXIT_WAIT } else { Duration::ZERO }),
                    stderr: process.stderr(),
                    stdout: tap.text(),
                    events: sandbox.drain_events()?,
                };
                rig.journal.note(rig.scene, Moment::Start, &remains.events);
                Err(Halt::Obstacle(diagnosis::failed_start(rig, &error, &remains).into()))
            }
        }
    }
}

fn options(rig: &Rig, label: &str) -> Options {
    Options {
        roots: vec![format!("file://{WORKSPACE}")],
        transcript: rig.transcript.as_ref().map(|transcript| transcript.labelled(label)),
        ..Options::new(rig.limits().client())
    }
}
