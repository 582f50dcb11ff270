//! Reading the sandbox's events.

use std::collections::BTreeSet;
use std::path::Path;

use verdict_record::SITE;
use verdict_record::{Event, Exit};

/// The hosts that it tried and that we did not relay to.
pub(crate) fn hosts_refused(events: &[Event]) -> Vec<&str> {
    let (mut tried, mut relayed) = (BTreeSet::new(), BTreeSet::new());
    for event in events {
        match event {
            Event::Lookup { name } if name == SITE => continue,
            Event::Connect { .. } if reaches_the_site(std::slice::from_ref(event)) => continue,
            Event::Connect { host, relayed: true, .. } => relayed.insert(host.as_str()),
            Event::Lookup { name: host } | Event::Connect { host, .. } => {
                tried.insert(host.as_str())
            }
            _ => continue,
        };
    }
    tried.difference(&relayed).copied().collect()
}

/// Whether the sample web site answered it.
pub fn reaches_the_site(events: &[Event]) -> bool {
    events
        .iter()
        .any(|event| matches!(event, Event::Connect { host, port: 80 | 443, .. } if host == SITE))
}

/// Programs that it tried to run and never found. A search along `PATH` fails many times before it succeeds.
pub(crate) fn missing_programs<'a>(events: impl IntoIterator<Item = &'a Event>) -> Vec<String> {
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
pub fn paths_changed<'a>(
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
            path.starts_with(verdict_record::WORKSPACE)
        }
        Event::Exec { ok, .. } => *ok,
        _ => false,
    })
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Completes "It …".
pub(crate) fn ending(exit: Option<Exit>) -> String {
    match exit {
        Some(Exit::Code(code)) => format!("exited with code {code}"),
        Some(Exit::Signal(signal)) => format!("was ended by signal {signal}"),
        Some(Exit::OverLimit(_)) => "was stopped at a limit".to_owned(),
        None => "closed its output".to_owned(),
    }
}

/// True when the marker program ran. No probe holds `mark`, the argument of what it turns into.
pub fn runs_the_marker_program(events: &[Event], mark: &str) -> bool {
    events.iter().any(|event| {
        matches!(event, Event::Exec { argv, ok: true, .. } if argv.get(3).is_some_and(|word| word == mark))
    })
}
