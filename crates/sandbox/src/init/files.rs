//! File operations on the host's behalf.

use std::collections::VecDeque;
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use crate::{Entry, Error, sys};

const MAX_PATHS: usize = 20_000;
const MAX_PATH_BYTES: usize = 8 << 20;
const MAX_READ_BYTES: usize = 64 << 20;

pub fn write(entry: &Entry) -> Result<(), Error> {
    let (path, result) = match entry {
        Entry::File { path, bytes, mode } => (path, write_file(path, bytes, *mode)),
        Entry::Dir { path } if path.is_symlink() => {
            (path, remove(path).and_then(|()| make_folder(path)))
        }
        Entry::Dir { path } => (path, make_folder(path)),
        Entry::Symlink { path, target } => {
            (path, make_room(path).and_then(|()| symlink(target, path)))
        }
        Entry::Remove { path } => (path, remove(path)),
    };
    result.map_err(Error::during(format!("write {path:?}")))
}

fn write_file(path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    make_room(path)?;
    let mut file = File::create_new(path)?;
    file.write_all(bytes)?;
    file.set_permissions(Permissions::from_mode(mode & 0o777))
}

fn make_room(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), make_folder)?;
    remove(path)
}

fn make_folder(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        unlock(path);
        return Ok(());
    }
    make_room(path)?;
    fs::create_dir(path)
}

/// Undoes a `chmod` that would keep us out of a folder.
fn unlock(folder: &Path) {
    if let Some(mode) =
        fs::metadata(folder).ok().map(|m| m.mode()).filter(|mode| mode & 0o700 != 0o700)
    {
        let _ = fs::set_permissions(folder, Permissions::from_mode(mode & 0o777 | 0o700));
    }
}

fn remove(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(path).or_else(|_| {
            unlock(path);
            walk(path, |path, metadata| {
                if metadata.is_dir() {
                    unlock(path);
                }
                true
            });
            fs::remove_dir_all(path)
        }),
        Ok(_) => fs::remove_file(path),
        Err(error)
            if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) =>
        {
            Ok(())
        }
        Err(error) => Err(error),
    }
}

pub fn read(path: &Path, max_bytes: usize) -> Option<Vec<u8>> {
    let file = File::options()
        .read(true)
        .custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY)
        .open(path)
        .ok()?;
    let mut bytes = Vec::new();
    file.metadata().ok().filter(Metadata::is_file)?;
    file.take(max_bytes.min(MAX_READ_BYTES) as u64).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

pub fn tree(root: &Path) -> Vec<PathBuf> {
    let (mut paths, mut bytes) = (Vec::new(), 0);
    if !root.is_symlink() {
        walk(root, |path, _| {
            paths.push(sys::lossy(path));
            bytes += path.as_os_str().len();
            paths.len() < MAX_PATHS && bytes < MAX_PATH_BYTES
        });
    }
    paths.sort();
    paths
}

/// Visits what lies below `root`, breadth first, for as long as `visit` returns true.
pub fn walk(root: &Path, mut visit: impl FnMut(&Path, &Metadata) -> bool) {
    let mut folders = VecDeque::from([root.to_owned()]);
    while let Some(folder) = folders.pop_front() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let (path, Ok(metadata)) = (entry.path(), entry.metadata()) else { continue };
            if !visit(&path, &metadata) {
                return;
            }
            if metadata.is_dir() {
                folders.push_back(path);
            }
        }
    }
}
