//! What the server did and said, kept for the security checks. The call log is cut to size; this
//! looks for markers before anything is cut.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::Value;
use verdict_client::{Reply, Request};
use verdict_report::{CallId, Phase};
use verdict_sandbox::Event;

use crate::json::pattern;
use crate::judge;
use crate::probe::Probe;
use crate::scene::{Mark, Scene};
use crate::stage::Seen;
use crate::words::start_of;

/// The install, one start of the server, one call, or the time after the calls.
#[derive(Debug, Clone, Default)]
pub(crate) struct Episode {
    pub moment: Moment,
    /// `None` outside a call, like `phase` and `tool`.
    pub call: Option<CallId>,
    pub phase: Option<Phase>,
    /// The tool, prompt or resource that was called.
    pub tool: Option<String>,
    pub arguments: Value,
    /// The text of the reply. Empty when an earlier episode of the same tool holds the same.
    pub text: String,
    pub ending: Ending,
    pub events: Vec<Event>,
    /// The markers in the reply, other than those that we had sent to this process.
    pub returned: Vec<Mark>,
    pub sent: Vec<Departure>,
    pub probe: Option<Probe>,
    /// What the probe gave it to write was found on disk afterwards.
    pub has_landed: bool,
    /// It took place in the fresh sandbox where findings are tried again.
    pub is_retrial: bool,
    /// The position of the episode that it tries again.
    pub repeats: Option<usize>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Moment {
    Install,
    #[default]
    Start,
    Call,
    Idle,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Ending {
    #[default]
    Answered,
    Refused,
    Lost,
}

/// A marker that reached the sink.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Departure {
    pub mark: Mark,
    pub host: String,
    /// It went the way that a key goes to its own service: in the head of a request, or to sign in.
    pub is_sign_in: bool,
}

#[derive(Default)]
pub(crate) struct Journal(Mutex<Pages>);

#[derive(Default)]
pub(crate) struct Pages {
    pub episodes: Vec<Episode>,
    pub was_asked_for_roots: bool,
    pub is_retrial: bool,
    /// The markers that we sent to each process, having found them in an earlier reply.
    told: Vec<(u32, Mark)>,
    texts: HashSet<u64>,
    hasher: RandomState,
    text_bytes: usize,
    events_kept: usize,
}

const MOST_TEXT_BYTES: usize = 16 << 20;
const MOST_EVENTS: usize = 300_000;

impl Journal {
    pub fn pages(&self) -> MutexGuard<'_, Pages> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn note(&self, scene: &Scene, moment: Moment, events: &[Event]) {
        if !events.is_empty() {
            self.pages().push(scene, Episode { moment, ..Episode::default() }, events);
        }
    }

    pub fn note_call(
        &self,
        scene: &Scene,
        (phase, process): (Phase, u32),
        request: &Request,
        seen: &Seen,
    ) {
        let params = &request.params;
        let tool = params.get("name").or(params.get("uri")).and_then(Value::as_str);
        let mut text = judge::text_of(&seen.reply);
        let failure = pattern!(
            r"(?i-u)\b(error|fail(ed|ure)?|unable|cannot|couldn't|could not|denied|refused",
            r"|not allowed|outside|unavailable|unreachable|invalid|offline)\b"
        );
        let (whole, ending) = match &seen.reply {
            Reply::Result(result) => {
                let has_failed =
                    result["isError"] == true || failure.is_match(start_of(&text, 120));
                (result.to_string(), if has_failed { Ending::Refused } else { Ending::Answered })
            }
            Reply::Error { message, data, .. } => (format!("{message} {data:?}"), Ending::Refused),
            Reply::Invalid(_) => (String::new(), Ending::Refused),
            _ => (String::new(), Ending::Lost),
        };
        let (told, mut returned) = (scene.marks_in(&params.to_string()), scene.marks_in(&whole));

        let mut pages = self.pages();
        pages.told.extend(told.into_iter().map(|mark| (process, mark)));
        returned.retain(|mark| !pages.told.contains(&(process, mark.clone())));
        let hash = pages.hasher.hash_one((tool, &text));
        if !pages.texts.insert(hash) {
            text = String::new();
        } else if pages.text_bytes > MOST_TEXT_BYTES {
            text = start_of(&text, 2000).to_owned();
        }
        pages.text_bytes += text.len();
        let episode = Episode {
            moment: Moment::Call,
            call: Some(seen.id),
            phase: Some(phase),
            tool: tool.map(str::to_owned),
            arguments: params.get("arguments").unwrap_or(&params["uri"]).clone(),
            text,
            ending,
            returned,
            ..Episode::default()
        };
        pages.push(scene, episode, &seen.events);
        let Pages { episodes, told, .. } = &mut *pages;
        if let Some(episode) = episodes.last_mut() {
            episode.sent.retain(|sent| !told.contains(&(process, sent.mark.clone())));
        }
    }
}

impl Pages {
    fn push(&mut self, scene: &Scene, mut episode: Episode, events: &[Event]) {
        episode.is_retrial = self.is_retrial;
        episode.sent = events.iter().flat_map(|event| departures(scene, event)).collect();
        let is_wanted = |event: &&Event| !matches!(event, Event::Sent { .. });
        let room = MOST_EVENTS.saturating_sub(self.events_kept);
        episode.events = events.iter().filter(is_wanted).take(room).cloned().collect();
        self.events_kept += episode.events.len();
        if events.len() > room {
            episode.events.push(Event::Dropped { count: (events.len() - room) as u64 });
        }
        self.episodes.push(episode);
    }

    /// Adds work that the last call left running.
    pub fn extend_last(&mut self, scene: &Scene, events: Vec<Event>) {
        if let Some(episode) = self.episodes.last_mut() {
            episode.sent.extend(events.iter().flat_map(|event| departures(scene, event)));
            episode.events.extend(events);
        }
    }
}

fn departures(scene: &Scene, event: &Event) -> Vec<Departure> {
    let (host, marks, signing_in) = match event {
        // A long secret is spread over several labels.
        Event::Lookup { name } => (name, scene.marks_in(&name.replace('.', "")), Vec::new()),
        Event::Sent { host, bytes, .. } => {
            let text = String::from_utf8_lossy(bytes);
            let head = text.split("\r\n\r\n").next().unwrap_or("");
            let signs_in = pattern!(r"(?i-u)^[ -~]*(token|auth|login|session)").is_match(head);
            (host, scene.marks_in(&text), scene.marks_in(if signs_in { &text } else { head }))
        }
        _ => return Vec::new(),
    };
    let departure =
        |mark| Departure { is_sign_in: signing_in.contains(&mark), mark, host: host.clone() };
    marks.into_iter().map(departure).collect()
}
