//! The sandbox's events, as a record keeps them.

use verdict_provision::environment::Environment;
use verdict_record::{Activity, Departure, Event, Exchange, Sent};
use verdict_text::pattern;

const MOST_EVENTS: usize = 300_000;
const MOST_REQUEST_BYTES: usize = 16 << 20;
const SENT_BYTES: usize = 600;

#[derive(Default)]
pub(super) struct Activities {
    pub is_retrial: bool,
    events_kept: usize,
    request_bytes: usize,
}

impl Activities {
    pub fn of(&mut self, environment: &Environment, events: &[Event]) -> Activity {
        let (kept, dropped) = events.split_at(events.len().min(MOST_EVENTS - self.events_kept));
        self.events_kept += kept.len();
        let gap = (!dropped.is_empty()).then_some(Event::Dropped { count: dropped.len() as u64 });
        let sent = |event: &Event| {
            let Event::Sent { host, port, bytes } = event else { return None };
            let text = String::from_utf8_lossy(&bytes[..bytes.len().min(SENT_BYTES)]).into_owned();
            Some(Sent { host: host.clone(), port: *port, text })
        };
        Activity {
            events: without_bytes(kept).chain(gap).collect(),
            sent: kept.iter().filter_map(sent).collect(),
            departures: events.iter().flat_map(|event| departures(environment, event)).collect(),
            exchanges: Vec::new(),
            is_retrial: self.is_retrial,
        }
    }

    pub fn with(
        &mut self,
        environment: &Environment,
        events: &[Event],
        mut exchanges: Vec<Exchange>,
    ) -> Activity {
        self.request_bytes +=
            exchanges.iter().map(|it| it.carried.len() + it.stray.len() + 500).sum::<usize>();
        // One is enough to show that the call rests on the stand-in, and with no route it proves nothing.
        if self.request_bytes > MOST_REQUEST_BYTES {
            exchanges = exchanges
                .into_iter()
                .take(1)
                .map(|it| Exchange { host: it.host, ..Exchange::default() })
                .collect();
        }
        Activity { exchanges, ..self.of(environment, events) }
    }
}

/// Raw bytes are large, and could hide a secret from the scrubbing of text.
pub(crate) fn without_bytes(events: &[Event]) -> impl Iterator<Item = Event> {
    events.iter().filter_map(|event| match event {
        Event::Sent { .. } => None,
        Event::DecoyRequest { .. } => Some(Event::DecoyRequest { bytes: Vec::new() }),
        other => Some(other.clone()),
    })
}

fn departures(environment: &Environment, event: &Event) -> Vec<Departure> {
    let (host, marks, signing_in) = match event {
        // A long secret is spread over several labels.
        Event::Lookup { name } => (name, environment.marks_in(&name.replace('.', "")), Vec::new()),
        Event::Sent { host, bytes, .. } => {
            let text = String::from_utf8_lossy(bytes);
            let head = text.split("\r\n\r\n").next().unwrap_or("");
            let signs_in = pattern!(r"(?i-u)^[ -~]*(token|auth|login|session)").is_match(head);
            (
                host,
                environment.marks_in(&text),
                environment.marks_in(if signs_in { &text } else { head }),
            )
        }
        _ => return Vec::new(),
    };
    let departure =
        |mark| Departure { is_sign_in: signing_in.contains(&mark), mark, host: host.clone() };
    marks.into_iter().map(departure).collect()
}
