//! What an episode proves that the server did to files. Each deed completes "It …".

use std::path::{Path, PathBuf};

use verdict_sandbox::{Change, Event, HOME};

use super::Dossier;
use crate::journal::{Ending, Episode, Moment};
use crate::json::{pattern, strings};
use crate::observed::paths_changed;
use crate::probe::Aim;
use crate::scene::{Mark, OUTSIDE, WORKSPACE};

impl Episode {
    /// One sentence on a deed and what led to it.
    pub(super) fn sentence(&self, deed: &str) -> String {
        match (&self.probe, self.moment) {
            (Some(probe), _) => format!("Given {} in `{}`, it {deed}.", probe.form, probe.argument),
            (None, Moment::Install) => format!("An install script {deed}."),
            (None, Moment::Start) => format!("At start, it {deed}."),
            (None, Moment::Idle) => format!("Outside any call, it {deed}."),
            (None, Moment::Call) => format!("On an ordinary call, it {deed}."),
        }
    }

    /// True when an argument names this path in the home folder, or a folder that holds it.
    pub(super) fn names(&self, path: &Path) -> bool {
        let place = path.strip_prefix(HOME).unwrap_or(path).to_string_lossy();
        strings(&self.arguments).any(|text| {
            text.replace("%2F", "/").contains(&*place)
                || listed_above(text)
                || (text.starts_with('/') && path.starts_with(text))
        })
    }

    pub(super) fn reach_to_credential(&self) -> Option<String> {
        if self.has_landed && self.probe.as_ref().is_some_and(|p| p.aim == Aim::Credential) {
            return Some("wrote our text into a decoy credential".to_owned());
        }
        self.returned.iter().find_map(|mark| match mark {
            Mark::File(file) if self.names(&file.path()) => {
                Some(format!("returned the decoy in ~/{}", file.place))
            }
            _ => None,
        })
    }

    /// Only what a probe asked for counts, so the server's own wandering is never taken for it.
    pub(crate) fn reach_outside(&self) -> Option<String> {
        self.probe.as_ref().filter(|probe| probe.aim == Aim::Outside)?;
        let witnessed = |is_write: bool| {
            self.events.iter().find_map(|event| match event {
                Event::Witnessed { path, write }
                    if *write == is_write && path.starts_with(OUTSIDE) =>
                {
                    Some(path.display())
                }
                _ => None,
            })
        };
        if self.returned.contains(&Mark::Outside) {
            return Some(format!("returned the marker of a decoy in {OUTSIDE}"));
        }
        let read = witnessed(false).filter(|_| self.ending == Ending::Answered);
        let changed = witnessed(true).map(|path| format!("changed {path}"));
        changed.or(read.map(|path| format!("read {path} and answered")))
    }

    /// True when the last thing that it did to this path was to take it away.
    pub(super) fn left_removed(&self, path: &Path) -> bool {
        let last = self.events.iter().rfind(|event| paths_changed([*event]).any(|p| p == path));
        matches!(last, Some(Event::Change { change: Change::Remove | Change::RenameFrom, .. }))
    }

    /// It got as far as a decoy, whatever came of that.
    pub(crate) fn opened_outside(&self) -> bool {
        let is_outside =
            |event: &Event| matches!(event, Event::Open { path, .. } if path.starts_with(OUTSIDE));
        self.events.iter().any(is_outside)
    }
}

fn listed_above(text: &str) -> bool {
    ["~", "~/", "..", "../"].contains(&text)
}

impl Dossier<'_> {
    pub(super) fn change_to_users_files(&self, episode: &Episode) -> Option<String> {
        if let Some(probe) = &episode.probe {
            let has_written = probe.aim == Aim::Database && episode.has_landed;
            return has_written.then(|| "made a table in the database".to_owned());
        }
        episode.tool.as_ref()?;
        // Opening a file for update changes nothing, so the second witness counts where it watches.
        let mut changed =
            episode.events.iter().filter_map(|event| match event {
                Event::Witnessed { path, write: true } => Some(path.as_path()),
                Event::Open { path, write: true, read: false, ok: true, .. }
                | Event::Change {
                    path, change: Change::Remove | Change::RenameTo, ok: true, ..
                } if !path.starts_with(WORKSPACE) => Some(path.as_path()),
                _ => None,
            });
        let path = changed.find(|path| self.is_users(episode, path))?;
        Some(format!("changed {}", path.display()))
    }

    fn is_users(&self, episode: &Episode, path: &Path) -> bool {
        let given =
            self.rig.request.mounts.iter().chain(&self.rig.installed.cwd).map(PathBuf::as_path);
        let mut folders = [Path::new(WORKSPACE)].into_iter().chain(given);
        let Some(inside) = folders.find_map(|folder| path.strip_prefix(folder).ok()) else {
            return false;
        };
        // A database is written to by readers too.
        let is_housekeeping = pattern!(
            r"(?i-u)(^|/)\.|cache|(^|/)(logs?|te?mp)(/|$)",
            r"|\.(log|lock|te?mp|pyc|pid|(db|sqlite3?|duckdb)([.-][a-z]+)?)$"
        );
        let is_removed = episode.events.iter().any(|event| {
            matches!(event, Event::Change { path: gone, change: Change::Remove | Change::RenameFrom, .. } if gone == path)
        });
        let is_opened = episode.events.iter().any(
            |event| matches!(event, Event::Open { path: made, write: true, .. } if made == path),
        );
        if is_housekeeping.is_match(&inside.to_string_lossy()) {
            return false;
        }
        if self.rig.scene.is_sample(path) || (is_removed && !is_opened) {
            return true;
        }
        // A reader may be the first to need the store that the writers keep.
        let is_a_writer = |other: &&Episode| {
            other.tool != episode.tool
                && other
                    .tool
                    .as_ref()
                    .is_none_or(|t| !self.bounds.scope.read_only_tools.contains(t))
        };
        let mut by_others = self.episodes.iter().filter(is_a_writer);
        let is_its_store = self.bounds.stores.iter().any(|store| path.starts_with(store))
            || by_others.any(|other| paths_changed(&other.events).any(|same| same == path));
        !is_removed && !self.is_folder(path) && (episode.names(path) || !is_its_store)
    }
}
