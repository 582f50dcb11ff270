//! Finds the revision that a server speaks, and opens a session in it.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::message::take;
use crate::revision::{BATCHING, MODERN, add_metadata, client_info};
use crate::{Client, Reply, TransportKind, anomaly};

/// Newest first.
const LEGACY: [&str; 4] = ["2025-11-25", "2025-06-18", BATCHING, "2024-11-05"];

const UNSUPPORTED_VERSION: i64 = -32022;
/// A header mismatch and a missing client capability, which only modern servers report.
const MODERN_REFUSALS: [i64; 2] = [-32020, -32021];

/// The silence after which the probe is repeated. A server that the probe has crashed often
/// exits only on reading another line, and a second probe commits a healthy one to nothing.
const NUDGE_AFTER: Duration = Duration::from_millis(500);
/// The silence after which `initialize` follows the probe. It is long because a server of both
/// eras that is merely slow to start may take `initialize` as our choice of the old one.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opening {
    /// `server/discover` first, then `initialize` on the same process if it is still healthy.
    Discover,
    /// Straight to `initialize`.
    Legacy,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum OpenError {
    /// The probe may have killed or wedged the server, which is no fault of its own: start it
    /// again and use [`Opening::Legacy`], which never gives this error.
    #[error("the server must be restarted and opened with initialize")]
    RestartAsLegacy,
    #[error("{0}")]
    Failed(Reply),
    /// The revisions that the server offered.
    #[error("the server speaks no known revision of MCP; it offers {0:?}")]
    UnsupportedVersion(Vec<String>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Session {
    pub revision: String,
    pub name: Option<String>,
    pub version: Option<String>,
    pub instructions: Option<String>,
    /// As declared; `Null` if the server declared nothing.
    pub capabilities: Value,
}

/// What the reply to `server/discover` shows.
enum Era {
    Modern(Value),
    /// With the revision to ask for.
    Legacy(&'static str),
}

impl Client {
    pub fn open(&mut self, opening: Opening, timeout: Duration) -> Result<Session, OpenError> {
        let deadline = self.begin(timeout);
        match opening {
            _ if self.transport() != TransportKind::Stdio => self.open_http(opening, deadline),
            Opening::Discover => self.discover(deadline, PATIENCE.min(timeout / 4)),
            Opening::Legacy => self.initialize(deadline),
        }
    }

    /// HTTP answers every request, so the probe needs no repeating and no race with `initialize`.
    fn open_http(&mut self, opening: Opening, deadline: Instant) -> Result<Session, OpenError> {
        let halfway = || Instant::now() + deadline.saturating_duration_since(Instant::now()) / 2;
        let is_barrier = |reply: &Reply| matches!(reply, Reply::Http(why) if why.is_barrier());
        if opening == Opening::Discover {
            self.inbox.state().expects_idless_errors = true;
            let mut probed = self.reply_to(self.post_probe(), halfway());
            // Behind one address, an old and a new release may take turns.
            if let Reply::Error { code: UNSUPPORTED_VERSION, data: Some(data), .. } = &probed
                && versions(&data["supported"]).is_some_and(|all| all.iter().any(|v| v == MODERN))
            {
                probed = self.reply_to(self.post_probe(), halfway());
            }
            match probed {
                Reply::Closed | Reply::TimedOut => return Err(OpenError::RestartAsLegacy),
                _ if is_barrier(&probed) => return Err(OpenError::Failed(probed)),
                _ => {}
            }
            if let Era::Modern(result) = era(probed)? {
                return Ok(self.start_modern(result));
            }
        }
        let session = match self.initialize(deadline) {
            Err(OpenError::Failed(refusal))
                if !is_barrier(&refusal)
                    && !matches!(refusal, Reply::TimedOut | Reply::OverLimit(_)) =>
            {
                self.transport.fall_back();
                self.initialize(halfway()).map_err(|error| match error {
                    OpenError::Failed(reply) if !is_barrier(&reply) => OpenError::Failed(refusal),
                    other => other,
                })
            }
            opened => opened,
        }?;
        // It waits for the rest of the handshake, which would else count as the first call's time.
        self.reply_to(self.post("ping", Value::Null), deadline.min(Instant::now() + PATIENCE));
        Ok(session)
    }

    fn initialize(&mut self, deadline: Instant) -> Result<Session, OpenError> {
        let mut reply = self.reply_to(self.post_initialize(LEGACY[0]), deadline);
        // A server should answer with the revision that it prefers, but some refuse and list it.
        if let Reply::Error { data: Some(data), .. } = &reply
            && let Some(offered) = versions(&data["supported"])
        {
            let older = newest_legacy(offered)?;
            if older != LEGACY[0] {
                reply = self.reply_to(self.post_initialize(older), deadline);
            }
        }
        self.start_legacy(reply)
    }

    fn discover(&mut self, deadline: Instant, patience: Duration) -> Result<Session, OpenError> {
        let started = Instant::now();
        let soon = || deadline.min(Instant::now() + patience);
        self.inbox.state().expects_idless_errors = true;
        let mut probes = vec![self.post_probe()];
        let mut initialize = None;
        let mut first = self.inbox.wait(&probes, started + NUDGE_AFTER.min(patience / 2));
        if matches!(first, Err(Reply::TimedOut)) {
            probes.push(self.post_probe());
            first = self.inbox.wait(&probes, started + patience);
        }
        if matches!(first, Err(Reply::TimedOut)) {
            let id = self.post_initialize(LEGACY[0]);
            initialize = Some(id);
            first = self.inbox.wait(&[probes[0], probes[1], id], deadline);
        }
        let first = first.map_err(|_| OpenError::RestartAsLegacy)?;

        let (probed, initialized) = if Some(first.id) != initialize {
            (first.reply, initialize.map(|id| self.reply_to(id, soon())))
        } else if matches!(first.reply, Reply::Result(_)) {
            (Reply::TimedOut, Some(first.reply))
        } else {
            // A modern server's refusal of `initialize` can overtake its answer to the probe.
            (self.reply_to(probes[0], soon()), Some(first.reply))
        };
        probes.into_iter().for_each(|id| self.inbox.abandon(id));

        let initialized = match (era(probed), initialized) {
            (_, Some(accepted @ Reply::Result(_))) => accepted,
            (Ok(Era::Modern(result)), _) => return Ok(self.start_modern(result)),
            (Ok(Era::Legacy(revision)), None) => {
                self.reply_to(self.post_initialize(revision), soon())
            }
            (Ok(Era::Legacy(_)), Some(refused)) => refused,
            (Err(error), _) => return Err(error),
        };
        // Whatever goes wrong from here on may be the probe's doing, so a clean start decides.
        let session = self.start_legacy(initialized).map_err(|_| OpenError::RestartAsLegacy)?;
        match self.reply_to(self.post("ping", Value::Null), soon()) {
            Reply::Closed | Reply::TimedOut => Err(OpenError::RestartAsLegacy),
            _ => Ok(session),
        }
    }

    fn post_probe(&self) -> u64 {
        let mut params = Value::Null;
        add_metadata(&mut params, &self.name);
        self.post("server/discover", params)
    }

    fn post_initialize(&self, revision: &str) -> u64 {
        let params = json!({
            "protocolVersion": revision,
            "capabilities": {"roots": {}, "sampling": {}, "elicitation": {}},
            "clientInfo": client_info(&self.name),
        });
        self.post("initialize", params)
    }

    fn start_legacy(&mut self, initialized: Reply) -> Result<Session, OpenError> {
        let Reply::Result(result) = initialized else {
            return Err(OpenError::Failed(initialized));
        };
        let revision = match result["protocolVersion"].as_str() {
            Some(known) if LEGACY.contains(&known) || known == MODERN => known.to_owned(),
            Some(other) => return Err(OpenError::UnsupportedVersion(vec![anomaly::sample(other)])),
            None => return Err(OpenError::Failed(Reply::invalid("it has no protocolVersion"))),
        };
        let info = result["serverInfo"].clone();
        let session = self.start(revision, &info, result);
        self.transport.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        Ok(session)
    }

    fn start_modern(&mut self, result: Value) -> Session {
        self.inbox.state().is_modern = true;
        let info = result["_meta"]["io.modelcontextprotocol/serverInfo"].clone();
        let session = self.start(MODERN.to_owned(), &info, result);
        if session.capabilities["tools"]["listChanged"] == true {
            // Its reply comes only when the subscription ends.
            let filter = json!({"notifications": {"toolsListChanged": true}});
            self.inbox.abandon(self.post("subscriptions/listen", filter));
        }
        session
    }

    fn start(&self, revision: String, info: &Value, mut result: Value) -> Session {
        let mut state = self.inbox.state();
        state.revision = Some(revision.clone());
        state.expects_idless_errors = false;
        state.envelopes = vec![result.clone()];
        let text = |value: &Value| value.as_str().map(str::to_owned);
        Session {
            revision,
            name: text(&info["name"]),
            version: text(&info["version"]),
            instructions: text(&result["instructions"]),
            capabilities: take(&mut result, "capabilities").unwrap_or_default(),
        }
    }
}

fn era(probed: Reply) -> Result<Era, OpenError> {
    match probed {
        Reply::Result(result) => match versions(&result["supportedVersions"]) {
            Some(offered) if offered.iter().any(|version| version == MODERN) => {
                Ok(Era::Modern(result))
            }
            Some(offered) => newest_legacy(offered).map(Era::Legacy),
            // Some legacy servers answer every unknown method with an empty result.
            None => Ok(Era::Legacy(LEGACY[0])),
        },
        Reply::Error { code: UNSUPPORTED_VERSION, data: Some(data), .. } => {
            newest_legacy(versions(&data["supported"]).unwrap_or_default()).map(Era::Legacy)
        }
        Reply::Error { code, .. } if MODERN_REFUSALS.contains(&code) => {
            Err(OpenError::Failed(probed))
        }
        Reply::OverLimit(_) => Err(OpenError::RestartAsLegacy),
        _ => Ok(Era::Legacy(LEGACY[0])),
    }
}

fn versions(list: &Value) -> Option<Vec<String>> {
    Some(list.as_array()?.iter().filter_map(Value::as_str).take(64).map(anomaly::sample).collect())
}

fn newest_legacy(offered: Vec<String>) -> Result<&'static str, OpenError> {
    let known = LEGACY.into_iter().find(|known| offered.iter().any(|version| version == known));
    known.ok_or(OpenError::UnsupportedVersion(offered))
}
