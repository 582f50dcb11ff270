//! Reading the sandbox's events, and putting them in the report's terms.

use std::collections::BTreeSet;
use std::path::Path;

use verdict_report::Observation;
use verdict_sandbox::{Change, Event};

use crate::words::start_of;

/// The hosts that it tried and that we did not relay to.
pub(crate) fn hosts_refused(events: &[Event]) -> Vec<&str> {
    let (mut tried, mut relayed) = (BTreeSet::new(), BTreeSet::new());
    for event in events {
        match event {
            Event::Connect { host, relayed: true, .. } => relayed.insert(host.as_str()),
            Event::Lookup { name: host } | Event::Connect { host, .. } => {
                tried.insert(host.as_str())
            }
            _ => continue,
        };
    }
    tried.difference(&relayed).copied().collect()
}

/// Programs that it tried to run and never found. A search along `PATH` fails many times before it succeeds.
pub(crate) fn missing_programs(events: &[Event]) -> Vec<String> {
    let (mut sought, mut found) = (BTreeSet::new(), BTreeSet::new());
    for event in events {
        let Event::Exec { path, argv, ok, .. } = event else { continue };
        if *ok {
            // `path` has its links resolved, so the name that it went by may be only in `argv`.
            found.insert(file_name(path));
            found.extend(argv.first().map(|name| file_name(Path::new(name))));
        } else {
            sought.insert(file_name(path));
        }
    }
    sought.difference(&found).cloned().collect()
}

/// The files that it wrote, made or removed.
pub(crate) fn paths_changed<'a>(
    events: impl IntoIterator<Item = &'a Event>,
) -> impl Iterator<Item = &'a Path> {
    events
        .into_iter()
        .filter_map(|event| match event {
            Event::Open { path, write: true, ok: true, .. }
            | Event::Change { path, ok: true, .. } => Some(path.as_path()),
            _ => None,
        })
        .filter(|path| !path.starts_with("/dev") && !path.starts_with("/proc"))
}

/// True when it read or wrote a file of ours, or ran a program.
pub(crate) fn shows_local_work(events: &[Event]) -> bool {
    events.iter().any(|event| match event {
        Event::Open { path, ok: true, .. } | Event::Change { path, ok: true, .. } => {
            path.starts_with(crate::scene::WORKSPACE)
        }
        Event::Exec { ok, .. } => *ok,
        _ => false,
    })
}

pub(crate) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The events worth a reader's time, each once, with the gravest kept when there are too many.
pub(crate) fn observations(events: &[Event]) -> Vec<Observation> {
    const MOST: usize = 60;
    let missing =
        missing_programs(events).into_iter().map(|name| Observation::MissingProgram { name });
    let distinct: BTreeSet<Observation> =
        events.iter().filter_map(observation).chain(missing).collect();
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
        Event::Sent { host, port, bytes } => Observation::Sent {
            host: host.clone(),
            port: *port,
            text: String::from_utf8_lossy(&bytes[..bytes.len().min(600)]).into_owned(),
        },
        Event::DecoyRequest { .. } => Observation::FetchedDecoy,
        Event::Dropped { count } => Observation::Unrecorded { count: *count },
        Event::Listen { .. } | Event::Witnessed { .. } => return None,
    })
}
