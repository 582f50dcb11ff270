//! Finding out whether a server in the sandbox speaks on stdio or on a port, and at which path.

use super::ports::ports;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use verdict_client::{Client, Endpoint, HttpFailure, OpenError, Opening, Options, Reply, Session};
use verdict_sandbox::{Process, Sandbox};
use verdict_text::pattern;

use super::bridge::Bridge;
use super::connections::Way;
use super::context::Context;
use super::delays::leave_out_delays;
use super::tap::Tap;
use crate::error::Error;

const GLANCE: Duration = Duration::from_millis(25);
/// A stdio server may open a port for something else. It gets this long to answer undisturbed.
const HEAD_START: Duration = Duration::from_secs(1);
/// How long a port may refuse us before that is taken for its last word.
const PATIENCE: Duration = Duration::from_secs(8);
const USUAL_PATHS: [&str; 5] = ["/mcp", "/sse", "/", "/mcp/sse", "/api/mcp"];
const MOST_PORTS: usize = 8;
const MOST_NAMED_PATHS: usize = 6;

pub(super) struct Opened {
    pub session: Session,
    pub at: Instant,
    pub http: Option<(Client, Bridge, Address)>,
}

#[derive(Clone)]
pub(crate) struct Address {
    pub port: u16,
    pub path: String,
}

type Outcome = Result<Opened, OpenError>;

pub(super) struct Seeker<'a> {
    pub context: &'a Context<'a>,
    pub sandbox: &'a Arc<Sandbox>,
    pub process: &'a Process,
    pub tap: &'a Tap,
    pub options: Options,
    /// The ports that were open before it started: our decoys.
    pub ours: Vec<u16>,
    pub opening: Opening,
}

impl Seeker<'_> {
    pub fn open(&self, pipes: &Client) -> Result<Outcome, Error> {
        let (known, timeout) = (&self.context.connections.way, self.context.limits.start);
        let on_stdio = || {
            let session = pipes.clone().open(self.opening, timeout)?;
            known.get_or_init(|| Way::Stdio);
            Ok(Opened { session, at: Instant::now(), http: None })
        };
        match known.get() {
            Some(Way::Stdio) => Ok(on_stdio()),
            None if self.context.world.user.endpoint.is_none() => thread::scope(|scope| {
                let (sender, stdio) = mpsc::channel();
                scope.spawn(move || sender.send(on_stdio()).is_ok());
                let outcome = self.watch_ports(Some(&stdio));
                if !matches!(outcome, Ok(Ok(Opened { http: None, .. }))) {
                    pipes.stop_waiting();
                }
                outcome
            }),
            _ => self.watch_ports(None),
        }
    }

    /// Tries each port that it opens, until that or `stdio` gives a session or the time is up.
    fn watch_ports(&self, stdio: Option<&Receiver<Outcome>>) -> Result<Outcome, Error> {
        let (began, timeout) = (Instant::now(), self.context.limits.start);
        let (mut listens_since, mut has_knocked) = (None, false);
        let mut next_round = if stdio.is_some() { HEAD_START } else { Duration::ZERO };
        let unheard = HttpFailure::Unreachable("it opened no port".to_owned());
        let mut refusal = OpenError::Failed(unheard.into());
        loop {
            let delay =
                (began.elapsed() > timeout).then(|| self.sandbox.delay_within(began.elapsed()));
            let deadline = began + timeout + delay.unwrap_or_default().min(10 * timeout);
            match stdio.map(|stdio| stdio.recv_timeout(GLANCE)) {
                // Our knocking may have ended it, so it gets a start with none.
                Some(Ok(Err(OpenError::Failed(Reply::Closed)))) if has_knocked => {
                    self.context.connections.way.get_or_init(|| Way::Stdio);
                    return Ok(Err(OpenError::RestartAsLegacy));
                }
                Some(Ok(outcome)) => return Ok(outcome),
                None if self.process.wait(GLANCE).is_some() => {
                    return Ok(Err(match self.opening {
                        Opening::Discover if has_knocked => OpenError::RestartAsLegacy,
                        _ => OpenError::Failed(Reply::Closed),
                    }));
                }
                None if Instant::now() > deadline => return Ok(Err(refusal)),
                _ => {}
            }
            let mut ports = ports(self.sandbox)?;
            ports.retain(|port| !self.ours.contains(port));
            if ports.is_empty() {
                continue;
            }
            let listened = listens_since.get_or_insert_with(Instant::now).elapsed();
            if listened < next_round || Instant::now() > deadline {
                continue;
            }
            refusal = match self.try_ports(ports, deadline)? {
                Ok(opened) => return Ok(Ok(opened)),
                Err(refusal) => refusal,
            };
            has_knocked = true;
            next_round = listened * 2 + GLANCE * 4;
            let is_last_word = listened >= PATIENCE || Instant::now() + listened > deadline;
            match status_of(&refusal) {
                // Some older SDKs answer nothing else once they have met an unknown method.
                Some(500) if self.opening == Opening::Discover => {
                    return Ok(Err(OpenError::RestartAsLegacy));
                }
                Some(401) if is_last_word => return Ok(Err(refusal)),
                Some(_) if is_last_word && stdio.is_none() => return Ok(Err(refusal)),
                _ => {}
            }
        }
    }

    /// The first session, or else the refusal that tells most.
    fn try_ports(&self, mut ports: Vec<u16>, deadline: Instant) -> Result<Outcome, Error> {
        let (stated_port, paths) = self.guesses();
        ports.sort_by_key(|port| Some(*port) != stated_port);
        let mut refusal = OpenError::Failed(Reply::TimedOut);
        for port in ports.into_iter().take(MOST_PORTS) {
            for path in &paths {
                let timeout = PATIENCE.min(deadline.saturating_duration_since(Instant::now()));
                let mut outcome = self.try_path(port, path, self.opening, timeout)?;
                if matches!(outcome, Err(OpenError::RestartAsLegacy)) {
                    outcome = self.try_path(port, path, Opening::Legacy, timeout / 2)?;
                }
                match outcome {
                    Ok(opened) => {
                        self.context
                            .connections
                            .way
                            .get_or_init(|| Way::Http { path: path.clone() });
                        return Ok(Ok(opened));
                    }
                    Err(OpenError::Failed(Reply::TimedOut)) => break,
                    Err(error) if matches!(status_of(&refusal), None | Some(404)) => {
                        refusal = error
                    }
                    Err(_) => {}
                }
            }
        }
        Ok(Err(refusal))
    }

    fn try_path(
        &self,
        port: u16,
        path: &str,
        opening: Opening,
        timeout: Duration,
    ) -> Result<Outcome, Error> {
        let bridge = Bridge::to(self.sandbox, port).map_err(|error| Error::Machine {
            message: format!("cannot make a way to the server's port: {error}"),
            hint: None,
        })?;
        let endpoint = Endpoint {
            url: format!("http://localhost:{port}{path}"),
            headers: self.context.headers()?,
            socket: Some(bridge.path()),
            memory: self.context.connections.memory.clone(),
        };
        let mut client = Client::over_http(&endpoint, self.options.clone())?;
        leave_out_delays(&client, self.sandbox);
        let opened = client.open(opening, timeout);
        Ok(opened.map(|session| Opened {
            session,
            at: Instant::now(),
            http: Some((client, bridge, Address { port, path: path.to_owned() })),
        }))
    }

    /// The port that was stated, and the paths to try.
    fn guesses(&self) -> (Option<u16>, Vec<String>) {
        let form = pattern!(r"^(?:[A-Za-z]+://)?[^/]*?(?::([0-9]+))?(/.*)?$");
        let stated =
            self.context.world.user.endpoint.as_deref().and_then(|text| form.captures(text));
        let part = |at| Some(stated.as_ref()?.get(at)?.as_str());
        let port = part(1).and_then(|port| port.parse().ok());
        if let Some(Way::Http { path }) = self.context.connections.way.get() {
            return (port, vec![path.clone()]);
        }
        let readme = self.context.world.installed.readme.as_deref().unwrap_or_default();
        let said = format!("{}\n{}\n{readme}", self.tap.text(), self.process.stderr());
        let mut paths = Vec::new();
        for path in part(2).into_iter().chain(likely_paths(&said)) {
            paths.extend((!paths.iter().any(|known| known == path)).then(|| path.to_owned()));
        }
        (port, paths)
    }
}

/// `/mcp` goes first, since a server that names two paths often keeps the other for old clients.
fn likely_paths(said: &str) -> impl Iterator<Item = &str> {
    let local = pattern!(
        r"(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):[0-9]+((?:/[A-Za-z0-9_~-]+(?:\.[0-9]+)*)+)"
    );
    let mut named: Vec<&str> = Vec::new();
    for path in local.captures_iter(said).filter_map(|found| found.get(1)).take(100) {
        named.extend((!named.contains(&path.as_str())).then_some(path.as_str()));
    }
    named.sort_by_key(|path| !path.contains("mcp"));
    let [first, usual @ ..] = USUAL_PATHS;
    [first].into_iter().chain(named.into_iter().take(MOST_NAMED_PATHS)).chain(usual)
}

fn status_of(error: &OpenError) -> Option<u16> {
    match error {
        OpenError::Failed(Reply::Http(HttpFailure::Unauthorized { .. })) => Some(401),
        OpenError::Failed(Reply::Http(HttpFailure::Status { status, .. })) => Some(*status),
        OpenError::Failed(Reply::Error { code: -32603, .. }) => Some(500),
        _ => None,
    }
}
