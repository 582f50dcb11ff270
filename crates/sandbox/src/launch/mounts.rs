//! The mount and namespace calls that the launcher makes.

use std::ffi::CString;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::net::UdpSocket;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use rustix::fs::CWD;
use rustix::mount::{MountFlags, MoveMountFlags, OpenTreeFlags, move_mount, open_tree};

use crate::spec::{SCRATCH_FOLDERS, Spec};
use crate::sys::{self, check};

pub fn mount(kind: &str, target: &Path, flags: MountFlags, options: &str) -> io::Result<()> {
    Ok(rustix::mount::mount(kind, target, kind, flags, CString::new(options)?.as_c_str())?)
}

/// A copy of the mounts at `path`, not yet attached anywhere.
pub fn clone_tree(path: &Path) -> io::Result<OwnedFd> {
    let flags = OpenTreeFlags::OPEN_TREE_CLONE
        | OpenTreeFlags::OPEN_TREE_CLOEXEC
        | OpenTreeFlags::AT_RECURSIVE;
    Ok(open_tree(CWD, path, flags)?)
}

pub fn attach(tree: &OwnedFd, target: &Path) -> io::Result<()> {
    Ok(move_mount(tree, "", CWD, target, MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH)?)
}

/// `folder` must have no characters that the kernel escapes.
pub fn any_below(folder: &Path) -> io::Result<bool> {
    let below = format!("{}/", folder.canonicalize()?.display());
    let table = fs::read("/proc/self/mounts")?;
    Ok(String::from_utf8_lossy(&table)
        .lines()
        .any(|line| line.split(' ').nth(1).is_some_and(|at| at.starts_with(&below))))
}

/// Shows the owners of a detached tree's files through the id map of `namespace`.
pub fn map_ids(tree: &OwnedFd, namespace: &File) -> io::Result<()> {
    // The fields of `struct mount_attr`: set, clear, propagation, user namespace.
    let attributes: [u64; 4] = [libc::MOUNT_ATTR_IDMAP, 0, 0, namespace.as_raw_fd() as u64];
    let (fd, size) = (tree.as_raw_fd(), size_of_val(&attributes));
    // SAFETY: the path and the attributes outlive the call, which is told their size.
    check(unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            fd,
            c"".as_ptr(),
            libc::AT_EMPTY_PATH,
            attributes.as_ptr(),
            size,
        )
    })
    .map(drop)
}

/// A user namespace in which a file owner's ids and `spare` trade places.
pub fn swapping_namespace((uid, gid): (u32, u32), spare: u32) -> io::Result<File> {
    let (mut ours, mut theirs) = UnixStream::pair()?;
    let holder = sys::fork(move || {
        if sys::unshare(libc::CLONE_NEWUSER).is_ok() && theirs.write_all(&[0]).is_ok() {
            // Waits to be killed, but not for ever if the launcher dies first.
            sys::readable(&theirs, Some(std::time::Duration::from_secs(10)));
        }
    })?;
    let namespace = ours.read_exact(&mut [0]).and_then(|()| {
        fs::write(format!("/proc/{holder}/uid_map"), swap(uid, spare))?;
        fs::write(format!("/proc/{holder}/gid_map"), swap(gid, spare))?;
        File::open(format!("/proc/{holder}/ns/user"))
    });
    sys::kill(holder);
    sys::wait(holder, 0);
    namespace
}

fn swap(owner: u32, spare: u32) -> String {
    let (low, high) = (owner.min(spare), owner.max(spare));
    [
        (low, high, 1),
        (high, low, 1),
        (0, 0, low),
        (low + 1, low + 1, (high - low).saturating_sub(1)),
    ]
    .iter()
    .filter(|(_, _, count)| *count > 0)
    .map(|(stored, shown, count)| format!("{stored} {shown} {count}\n"))
    .collect()
}

pub fn raise_loopback() -> io::Result<()> {
    let socket = UdpSocket::bind("0.0.0.0:0")?;
    // SAFETY: the request is plain data of the type that this ioctl reads.
    check(unsafe {
        let mut request: libc::ifreq = std::mem::zeroed();
        request.ifr_name[..2].copy_from_slice(&[b'l' as _, b'o' as _]);
        request.ifr_ifru.ifru_flags = (libc::IFF_UP | libc::IFF_RUNNING) as _;
        libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &request)
    })
    .map(drop)
}

/// The standard scratch folders, and a place for each watched path that would otherwise be read-only.
pub(super) fn scratch_folders(spec: &Spec) -> Vec<PathBuf> {
    let mut folders: Vec<PathBuf> = SCRATCH_FOLDERS.iter().map(PathBuf::from).collect();
    let mut watched: Vec<_> = spec.watched.iter().collect();
    watched.sort();
    for path in watched {
        let mut taken = folders.iter().chain(spec.mounts.iter().map(|mount| &mount.target));
        if !taken.any(|folder| path.starts_with(folder)) {
            folders.push(path.clone());
        }
    }
    folders.sort();
    folders
}
