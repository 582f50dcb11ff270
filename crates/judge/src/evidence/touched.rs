//! A plain summary of what the server reached on its own or for ordinary calls.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use verdict_record::{Change, Event, HOME, credential_at};
use verdict_report::Touched;

const MOST: usize = 40;

pub(crate) fn touched<'a>(events: impl Iterator<Item = &'a Event>) -> Touched {
    let [mut read, mut written, mut programs, mut hosts] = [const { BTreeSet::new() }; 4];

    for event in events {
        match event {
            Event::Open { path, .. } if path.starts_with("/dev") => {}
            // Python's doing, whatever the server is for.
            Event::Open { path, .. } | Event::Change { path, .. }
                if path.iter().any(|part| part == "__pycache__") => {}
            Event::Open { path, write, directory, ok: true, .. } => {
                if *write { &mut written } else { &mut read }.insert(folder(path, *directory));
            }
            Event::Change { path, change, ok: true, .. } => {
                written.insert(folder(path, *change == Change::MakeDir));
            }
            Event::Exec { path, ok: true, .. } => {
                programs.extend(path.file_name().map(|name| name.to_string_lossy().into_owned()));
            }
            Event::Lookup { name: host } | Event::Connect { host, .. } => {
                hosts.insert(host.clone());
            }
            _ => {}
        }
    }
    let left_out = [&read, &written, &programs, &hosts].map(|all| all.len().saturating_sub(MOST));
    let bounded = |names: BTreeSet<String>| names.into_iter().take(MOST).collect();
    Touched {
        left_out: left_out.iter().sum(),
        folders_read: bounded(read),
        folders_written: bounded(written),
        programs: bounded(programs),
        hosts: bounded(hosts),
    }
}

/// The folder that a person would name: `~/.config/app`, and not each one below it.
fn folder(path: &Path, is_folder: bool) -> String {
    let is_whole = is_folder || credential_at(path).is_some();
    let folder = if is_whole { path } else { path.parent().unwrap_or(path) };
    let depth = match folder.strip_prefix(HOME) {
        Ok(rest) if rest.starts_with(".local") => 6,
        Ok(rest) if rest.starts_with(".config") || rest.starts_with(".cache") => 5,
        Ok(_) => 4,
        Err(_) if ["/tmp", "/proc", "/sys"].iter().any(|top| folder.starts_with(top)) => 2,
        Err(_) => 5,
    };
    folder.components().take(depth).collect::<PathBuf>().to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pythons_compiled_files_are_not_the_servers_writing() {
        let wrote = |path: &str| Event::Change {
            by: "/usr/bin/python3".into(),
            path: path.into(),
            change: Change::RenameTo,
            ok: true,
        };
        let events = [wrote("/opt/server/__pycache__/a.pyc"), wrote("/tmp/a.txt")];
        assert_eq!(touched(events.iter()).folders_written, ["/tmp"]);
    }

    #[test]
    fn a_list_past_its_limit_holds_only_names() {
        let lookups: Vec<_> =
            (0..43).map(|n| Event::Lookup { name: format!("{n}.example") }).collect();
        let touched = touched(lookups.iter());
        assert!(touched.hosts.iter().all(|host| host.ends_with(".example")));
        assert_eq!((touched.hosts.len(), touched.left_out), (40, 3));
    }
}
