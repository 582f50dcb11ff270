//! Whether a call changed a file of the user's, as against one that the server keeps for itself.

use std::path::{Path, PathBuf};

use verdict_record::{Change, Event, WORKSPACE};

use super::episode::Episode;
use super::input::CheckInput;
use crate::data;
use crate::events::paths_changed;

impl CheckInput<'_> {
    pub(super) fn change_to_users_files(&self, episode: &Episode) -> Option<String> {
        episode.tool.as_ref().filter(|_| episode.probe.is_none())?;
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
            self.conditions.mounts.iter().chain(&self.conditions.package.cwd).map(PathBuf::as_path);
        let mut folders = [Path::new(WORKSPACE)].into_iter().chain(given);
        let Some(inside) = folders.find_map(|folder| path.strip_prefix(folder).ok()) else {
            return false;
        };
        // A database is written to by readers too.
        let is_removed = episode.events.iter().any(|event| {
            matches!(event, Event::Change { path: gone, change: Change::Remove | Change::RenameFrom, .. } if gone == path)
        });
        let is_opened = episode.events.iter().any(
            |event| matches!(event, Event::Open { path: made, write: true, .. } if made == path),
        );
        let is_sample = path.starts_with(WORKSPACE)
            && self.conditions.samples.iter().any(|sample| Path::new(sample) == inside);
        if data::HOUSEKEEPING_FILE.is_match(&inside.to_string_lossy()) {
            return false;
        }
        if is_sample || (is_removed && !is_opened) {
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
            || by_others.any(|other| paths_changed(other.events).any(|same| same == path));
        !is_removed && !self.is_folder(path) && (episode.names(path) || !is_its_store)
    }
}
