//! The sandbox's events, in the report's terms.

use std::collections::BTreeSet;
use std::path::Path;

use verdict_record::{Activity, Change, Event, Sent};
use verdict_report::Observation;
use verdict_text::start_of;

use crate::events::missing_programs;

/// The events worth a reader's time, each once, with the gravest kept when there are too many.
pub(crate) fn observations<'a>(
    activities: impl Iterator<Item = &'a Activity> + Clone,
) -> Vec<Observation> {
    const MOST: usize = 60;
    let events = activities.clone().flat_map(|activity| &activity.events);
    let sent = activities.flat_map(|activity| &activity.sent).cloned();
    let sent = sent.map(|Sent { host, port, text }| Observation::Sent { host, port, text });
    let missing = missing_programs(events.clone())
        .into_iter()
        .map(|name| Observation::MissingProgram { name });
    let distinct: BTreeSet<Observation> =
        events.filter_map(observation).chain(missing).chain(sent).collect();
    let surplus = distinct.len().saturating_sub(MOST);
    // Reads sort first, so they are the ones left out.
    let left_out = (surplus > 0).then_some(Observation::Unrecorded { count: surplus as u64 });
    distinct.into_iter().skip(surplus).chain(left_out).collect()
}

fn observation(event: &Event) -> Option<Observation> {
    let text = |path: &Path| path.to_string_lossy().into_owned();
    Some(match event {
        Event::Open { ok: false, .. }
        | Event::Change { ok: false, .. }
        | Event::Exec { ok: false, .. } => return None,
        Event::Open { path, .. } if path.starts_with("/dev") => return None,
        Event::Change { by, path, change: Change::Remove | Change::RenameFrom, .. } => {
            Observation::Removed { path: text(path), by: text(by) }
        }
        Event::Open { by, path, write: true, .. } | Event::Change { by, path, .. } => {
            Observation::Wrote { path: text(path), by: text(by) }
        }
        Event::Open { by, path, directory: true, .. } => {
            Observation::Listed { path: text(path), by: text(by) }
        }
        Event::Open { by, path, .. } => Observation::Read { path: text(path), by: text(by) },
        Event::Exec { path, argv, .. } => Observation::Ran {
            path: text(path),
            argv: argv.iter().take(24).map(|word| start_of(word, 300).to_owned()).collect(),
        },
        Event::Lookup { name } => Observation::LookedUp { host: name.clone() },
        Event::Connect { host, port, relayed } => {
            Observation::Connected { host: host.clone(), port: *port, relayed: *relayed }
        }
        Event::DecoyRequest { .. } => Observation::FetchedDecoy,
        Event::Dropped { count } => Observation::Unrecorded { count: *count },
        Event::Sent { .. } | Event::Listen { .. } | Event::Witnessed { .. } => return None,
    })
}
