//! Holds the install cache within a size, by removing the entries that were used longest ago.
//!
//! A run shares a lock on each entry that it uses, and an entry is removed only under the sole
//! lock. So nothing in use is removed, and a killed run pins nothing.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use super::host;

/// Locked while the entry is in use, and touched with each use.
const USED: &str = "used";
/// The entry's size in bytes. It is missing while the entry changes, or if that was cut short.
const SIZE: &str = "size";

/// Keeps an entry from being removed until the last clone is dropped.
#[derive(Debug, Clone)]
pub struct Hold {
    _lock: Arc<File>,
}

/// Creates the entry's folder if there is none.
pub fn hold(entry: &Path) -> io::Result<Hold> {
    loop {
        DirBuilder::new().recursive(true).mode(0o700).create(entry)?;
        let file = match File::create(entry.join(USED)) {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            opened => opened?,
        };
        file.lock_shared()?;
        // With no name left, it was removed while we waited.
        if file.metadata()?.nlink() > 0 {
            file.set_modified(SystemTime::now())?;
            return Ok(Hold { _lock: Arc::new(file) });
        }
    }
}

/// Changes a held entry, and then makes room for what it has become.
pub fn making_room<T>(entry: &Path, most_bytes: u64, change: impl FnOnce() -> T) -> T {
    let _ = fs::remove_file(entry.join(SIZE));
    let changed = change();
    let _ = fs::write(entry.join(SIZE), measure(entry).to_string());

    let entries = host::children(entry.parent().unwrap_or(entry)).into_iter();
    let mut entries: Vec<_> =
        entries.map(|entry| (last_used(&entry), size(&entry), entry)).collect();
    entries.sort();
    let mut total: u64 = entries.iter().map(|(_, bytes, _)| bytes).sum();
    for (_, bytes, entry) in entries {
        if total > most_bytes && remove_if_unused(&entry).is_ok() {
            total -= bytes;
        }
    }
    changed
}

fn last_used(entry: &Path) -> Option<SystemTime> {
    entry.join(USED).metadata().and_then(|used| used.modified()).ok()
}

fn size(entry: &Path) -> u64 {
    let noted = fs::read_to_string(entry.join(SIZE)).ok().and_then(|text| text.parse().ok());
    noted.unwrap_or_else(|| measure(entry))
}

fn measure(folder: &Path) -> u64 {
    let mut bytes = 0;
    walk(folder, |_, found| bytes += found.blocks() * 512);
    bytes
}

/// Visits a folder before what it holds, and follows no link.
fn walk(root: &Path, mut visit: impl FnMut(&Path, &fs::Metadata)) {
    let mut left = vec![root.to_owned()];
    while let Some(path) = left.pop() {
        let Ok(found) = path.symlink_metadata() else { continue };
        visit(&path, &found);
        if found.is_dir() {
            left.extend(host::children(&path));
        }
    }
}

fn remove_if_unused(entry: &Path) -> io::Result<()> {
    let used = entry.join(USED);
    let lock = File::options().create(true).append(true).open(&used)?;
    lock.try_lock()?;
    if lock.metadata()?.nlink() == 0 {
        return Ok(());
    }
    // The record goes first, so that half an install is never taken for a whole one.
    let (folders, files): (Vec<_>, _) = host::children(entry).into_iter().partition(|p| p.is_dir());
    files.iter().filter(|file| **file != used).try_for_each(fs::remove_file)?;
    for folder in folders {
        // A package may leave folders that their owner cannot write in.
        walk(&folder, |path, found| {
            if found.is_dir() && found.mode() & 0o700 != 0o700 {
                let _ = fs::set_permissions(path, Permissions::from_mode(0o700));
            }
        });
        fs::remove_dir_all(folder)?;
    }
    fs::remove_file(used)?;
    // This fails if a run has just begun to use it again.
    let _ = fs::remove_dir(entry);
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    const MIB: u64 = 1 << 20;

    /// Uses an entry of a little over 1 MiB, and makes it if it is missing.
    fn install(cache: &Path, name: &str, most_bytes: u64) -> Hold {
        let entry = cache.join(name);
        let held = hold(&entry).unwrap();
        if !entry.join("install/code").exists() {
            making_room(&entry, most_bytes, || {
                fs::create_dir_all(entry.join("install")).unwrap();
                fs::write(entry.join("install/code"), vec![1; MIB as usize]).unwrap();
            });
        }
        held
    }

    fn kept(cache: &Path) -> Vec<String> {
        host::children(cache).iter().map(|entry| host::file_name(entry).to_owned()).collect()
    }

    #[test]
    fn the_least_recently_used_goes_first() {
        let cache = tempfile::tempdir().unwrap();
        for name in ["a", "b", "c", "a", "d"] {
            install(cache.path(), name, 4 * MIB);
        }
        assert_eq!(kept(cache.path()), ["a", "c", "d"]);
    }

    #[test]
    fn what_is_in_use_stays_however_small_the_limit() {
        let cache = tempfile::tempdir().unwrap();
        let _held = install(cache.path(), "a", 1);
        install(cache.path(), "b", 1);
        assert_eq!(kept(cache.path()), ["a", "b"]);
    }

    #[test]
    fn what_a_killed_install_left_is_counted_and_no_link_is_followed() {
        let (cache, elsewhere) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let partial = cache.path().join("killed/partial");
        fs::create_dir_all(&partial).unwrap();
        fs::write(partial.join("half"), vec![1; MIB as usize]).unwrap();
        fs::write(elsewhere.path().join("mine"), "kept").unwrap();
        std::os::unix::fs::symlink(elsewhere.path(), partial.join("link")).unwrap();
        fs::set_permissions(&partial, Permissions::from_mode(0o500)).unwrap();
        install(cache.path(), "a", 2 * MIB);
        assert_eq!(kept(cache.path()), ["a"]);
        assert_eq!(kept(elsewhere.path()), ["mine"]);
    }

    #[test]
    fn runs_that_prune_at_once_never_take_what_another_holds() {
        let cache = tempfile::tempdir().unwrap();
        thread::scope(|scope| {
            for run in 0..4 {
                let cache = cache.path();
                scope.spawn(move || {
                    for name in (0..20).map(|turn| format!("{run}-{}", turn % 2)) {
                        let _held = install(cache, &name, 1);
                        assert!(cache.join(name).join("install/code").exists());
                    }
                });
            }
        });
    }
}
