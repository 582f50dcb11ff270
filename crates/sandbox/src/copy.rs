//! Copying a tree, for where overlayfs cannot be had.

use std::fs::{self, File, FileTimes, Permissions};
use std::io;
use std::io::ErrorKind::{AlreadyExists, PermissionDenied, ReadOnlyFilesystem};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, lchown, symlink};
use std::path::Path;

/// Copies files, folders and links, keeping modes and times. What cannot be read is left out, and what
/// is already at `to`, such as another mount, is left alone.
pub fn tree(from: &Path, to: &Path, owner: Option<u32>) -> io::Result<()> {
    let metadata = fs::symlink_metadata(from)?;
    let mode = metadata.permissions().mode() & 0o777;
    let made = if metadata.is_dir() {
        folder(from, to, mode, owner)
    } else if metadata.is_symlink() {
        symlink(fs::read_link(from)?, to)
    } else if metadata.is_file() {
        File::open(from).and_then(|mut source| {
            let mut copy = File::options().write(true).create_new(true).mode(mode).open(to)?;
            io::copy(&mut source, &mut copy)?;
            // Python trusts its bytecode cache only while the source keeps its time.
            copy.set_times(FileTimes::new().set_modified(metadata.modified()?))
        })
    } else {
        return Ok(());
    };
    match made {
        Ok(()) if owner.is_some() => lchown(to, owner, owner),
        Err(error)
            if matches!(error.kind(), AlreadyExists | PermissionDenied | ReadOnlyFilesystem) =>
        {
            Ok(())
        }
        other => other,
    }
}

fn folder(from: &Path, to: &Path, mode: u32, owner: Option<u32>) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        if !is_mount_point(&to.join(entry.file_name()), to) {
            tree(&entry.path(), &to.join(entry.file_name()), owner)?;
        }
    }
    fs::set_permissions(to, Permissions::from_mode(mode | 0o700))
}

fn is_mount_point(path: &Path, parent: &Path) -> bool {
    fs::symlink_metadata(path)
        .is_ok_and(|own| fs::metadata(parent).is_ok_and(|p| p.dev() != own.dev()))
}
