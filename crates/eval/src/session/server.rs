//! One server process, or one connection to a remote server.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use verdict_client::{Client, OpenError, Opening, Request, Session};
use verdict_provision::Watch;
use verdict_record::{Moment, Stop};
use verdict_sandbox::{Process, Sandbox};

use super::bridge::Bridge;
use super::connections::Live;
use super::context::{Context, Remains};
use super::delays::leave_out_delays;
use super::listener::{Address, Opened, Seeker};
use super::ports::ports;
use super::remote;
use super::tap::Tap;
use crate::error::{Error, Halt};

/// A server closes its output a moment before its exit can be collected.
pub(crate) const EXIT_WAIT: Duration = Duration::from_millis(500);

pub(crate) struct Server {
    pub client: Client,
    /// For HTTP in a sandbox: the way in, and the pipes, which show when the server ends.
    beside: Option<(Bridge, Client)>,
    /// `None` for a remote server.
    pub process: Option<Process>,
    pub number: u32,
    /// Where it serves HTTP in a sandbox.
    pub address: Option<Address>,
    pub session: Session,
    pub startup: Duration,
    pub is_usable: bool,
}

impl Server {
    /// With no sandbox, the server is remote.
    pub fn start(
        context: &Context,
        sandbox: Option<&Arc<Sandbox>>,
        watch: Watch,
    ) -> Result<Self, Halt> {
        let mut opening = if context.connections.opens_as_legacy.load(Relaxed) {
            Opening::Legacy
        } else {
            Opening::Discover
        };
        loop {
            let started = match sandbox {
                Some(sandbox) => Self::spawn(context, sandbox, watch, opening)?,
                None => remote::connect(context, opening)?.map(Self::remote),
            };
            if let Some(mut server) = started {
                let opening_calls = context.recorder.run().opening_calls.clone();
                for params in opening_calls {
                    server.client.send(&Request::new("tools/call", params), context.limits.call);
                }
                return Ok(server);
            }
            context.connections.opens_as_legacy.store(true, Relaxed);
            opening = Opening::Legacy;
        }
    }

    fn remote(Live { client, session, number }: Live) -> Self {
        let (beside, process, startup) = (None, None, Duration::ZERO);
        Self { client, beside, process, number, address: None, session, startup, is_usable: true }
    }

    pub fn is_gone(&mut self) -> bool {
        let has_exited = || self.process.as_ref().and_then(|it| it.wait(Duration::ZERO)).is_some();
        self.client.is_closed()
            || self.beside.as_mut().is_some_and(|(_, pipes)| pipes.is_closed() && has_exited())
    }

    /// `None` when our way of opening may have harmed it.
    fn spawn(
        context: &Context,
        sandbox: &Arc<Sandbox>,
        watch: Watch,
        opening: Opening,
    ) -> Result<Option<Self>, Halt> {
        let ours = ports(sandbox)?;
        let began = Instant::now();
        let mut process = match sandbox.spawn(&context.world.command(watch)) {
            Err(verdict_sandbox::Error::ProgramNotFound { program }) => {
                return Err(Halt::Stopped(Stop::MissingProgram(program).into()));
            }
            other => other?,
        };
        let number = context.connections.next_number();
        let (stdin, stdout) = process.stdin.take().zip(process.stdout.take()).ok_or_else(|| {
            Error::Machine { message: "the sandbox gave no pipes to the server".into(), hint: None }
        })?;
        let (tap, options) = (Tap::default(), context.client_options(&format!("process {number}")));
        let mut pipes = Client::over_stdio(stdin, tap.on(stdout), options.clone());
        leave_out_delays(&pipes, sandbox);
        let seeker =
            Seeker { context, sandbox, process: &process, tap: &tap, options, ours, opening };
        let opened = seeker.open(&pipes)?;
        let delay = sandbox.delay_within(began.elapsed());
        // The others start beside the work, and so take none of the evaluation's time.
        if watch != Watch::Unobserved {
            context.budget.add_delay(delay);
        }
        match opened {
            Ok(Opened { session, at, http }) => {
                let (client, beside, address) = match http {
                    Some((client, bridge, address)) => {
                        (client, Some((bridge, pipes)), Some(address))
                    }
                    None => (pipes, None, None),
                };
                let (process, startup) = (Some(process), (at - began).saturating_sub(delay));
                Ok(Some(Self {
                    client,
                    beside,
                    process,
                    number,
                    address,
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
                context.note(Moment::Start, &remains.events);
                Err(context.failed_start(error, remains))
            }
        }
    }
}
