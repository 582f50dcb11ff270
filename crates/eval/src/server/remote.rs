//! The session with a remote server. Stages share one until it is lost, since a second would be
//! no fresher a process, and many servers can hold only one.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{MutexGuard, PoisonError};
use std::time::Duration;

use verdict_client::{Client, Endpoint, EndpointError, OpenError, Opening, Session};

use super::{Server, options};
use crate::check::Request;
use crate::diagnosis;
use crate::error::{Error, Halt};
use crate::json::pattern;
use crate::rig::Rig;

#[derive(Clone)]
pub(super) struct Live {
    client: Client,
    session: Session,
    number: u32,
}

/// `None` when it must be opened without the probe.
pub(super) fn connect(rig: &Rig, opening: Opening) -> Result<Option<Server>, Halt> {
    let mut live = live(rig);
    live.take_if(|live| live.client.is_closed());
    if live.is_none() {
        let endpoint = Endpoint {
            url: rig.remote_url().unwrap_or_default().to_owned(),
            headers: headers_of(rig.request)?,
            socket: None,
            memory: rig.connections.memory.clone(),
        };
        let number = rig.processes_started.fetch_add(1, Relaxed) + 1;
        let mut client = Client::over_http(&endpoint, options(rig, &format!("session {number}")))?;
        match client.open(opening, rig.limits().start) {
            Ok(session) => *live = Some(Live { client, session, number }),
            Err(OpenError::RestartAsLegacy) if opening == Opening::Discover => {}
            Err(error) => {
                let obstacle = diagnosis::failed_start(rig, &error, &Default::default());
                return Err(Halt::Obstacle(obstacle.into()));
            }
        }
    }
    Ok(live.clone().map(|Live { client, session, number }| Server {
        client,
        beside: None,
        process: None,
        number,
        session,
        startup: Duration::ZERO,
        is_usable: true,
    }))
}

/// The next stage opens a new session.
pub(crate) fn forget_session(rig: &Rig) {
    live(rig).take();
}

fn live<'a>(rig: &'a Rig) -> MutexGuard<'a, Option<Live>> {
    rig.connections.live.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The request's own headers, and those of an `mcp-remote` line that they do not replace.
pub(crate) fn headers_of(request: &Request) -> Result<Vec<(String, String)>, Error> {
    let mut headers = request.headers.clone();
    for (name, template) in &request.invocation.headers {
        if request.headers.iter().any(|(given, _)| given.eq_ignore_ascii_case(name)) {
            continue;
        }
        let mut value = template.clone();
        for found in pattern!(r"\$\{([A-Za-z0-9_]+)\}").captures_iter(template) {
            let variable = &found[1];
            let set = request.env.get(variable).ok_or_else(|| Error::Input {
                message: format!("the header {name} needs the variable {variable}"),
                hint: Some(format!("pass it on with --env {variable}")),
            })?;
            value = value.replace(&found[0], set);
        }
        headers.push((name.clone(), value));
    }
    Ok(headers)
}

impl From<EndpointError> for Error {
    fn from(error: EndpointError) -> Self {
        let message = error.to_string();
        match error {
            EndpointError::Url | EndpointError::Header => Self::Input { message, hint: None },
            EndpointError::Machine(_) => Self::Machine {
                message,
                hint: Some("check SSL_CERT_FILE, SSL_CERT_DIR and the proxy variables".to_owned()),
            },
        }
    }
}
