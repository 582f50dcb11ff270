//! Temporary folders that a later run clears away, if this one is killed.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;
use std::time::Duration;

use super::{InstallError, host};

const PREFIX: &str = "mcp-verdict-scratch-";

/// It is locked while it is in use, and the kernel lifts the lock however its owner ends.
pub struct Scratch {
    folder: tempfile::TempDir,
    _lock: File,
}

impl Scratch {
    pub fn new() -> Result<Self, InstallError> {
        Self::inside(&std::env::temp_dir())
    }

    pub fn inside(parent: &Path) -> Result<Self, InstallError> {
        sweep(parent);
        let make = || {
            let folder = tempfile::Builder::new()
                .prefix(PREFIX)
                .permissions(Permissions::from_mode(0o700))
                .tempdir_in(parent)?;
            let lock = File::open(folder.path())?;
            lock.lock()?;
            // Only now may a sweep take it for one that was left.
            File::create(folder.path().join(".locked"))?;
            Ok(Self { folder, _lock: lock })
        };
        make().map_err(InstallError::writing(parent))
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

pub(super) fn sweep(parent: &Path) {
    let is_left = |path: &Path| {
        let about = path.symlink_metadata().ok()?;
        let is_old = about.modified().ok()?.elapsed().is_ok_and(|age| age > Duration::from_mins(1));
        let is_ours = about.is_dir() && about.uid() == rustix::process::geteuid().as_raw();
        (is_ours && (is_old || path.join(".locked").exists()))
            .then(|| File::open(path).ok()?.try_lock().ok())?
    };
    for path in
        host::children(parent).iter().filter(|path| host::file_name(path).starts_with(PREFIX))
    {
        if is_left(path).is_some() {
            let _ = fs::remove_dir_all(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_killed_run_left_goes_and_what_is_in_use_stays() {
        let parent = tempfile::tempdir().unwrap();
        let left = parent.path().join(format!("{PREFIX}left"));
        fs::create_dir(&left).unwrap();
        fs::write(left.join(".locked"), "").unwrap();
        let in_use = Scratch::inside(parent.path()).unwrap();
        sweep(parent.path());
        assert_eq!(host::children(parent.path()), [in_use.path()]);
    }
}
