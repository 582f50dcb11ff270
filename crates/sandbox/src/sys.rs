//! Small helpers over system calls.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rustix::fs::{MemfdFlags, memfd_create, statvfs};
use rustix::process::{PidfdFlags, pidfd_open};

pub type Pid = libc::pid_t;

pub fn check(result: impl Into<i64>) -> io::Result<i64> {
    match result.into() {
        -1 => Err(io::Error::last_os_error()),
        value => Ok(value),
    }
}

/// # Safety
/// `result` must come straight from a call that returns a new descriptor or -1.
pub unsafe fn new_fd(result: impl Into<i64>) -> io::Result<OwnedFd> {
    // SAFETY: by the contract above nobody else owns it.
    check(result).map(|fd| unsafe { OwnedFd::from_raw_fd(fd as RawFd) })
}

/// Paths cross the wire as UTF-8.
pub fn lossy(path: &Path) -> PathBuf {
    path.to_string_lossy().into_owned().into()
}

pub fn is_program(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// Asks [`poll`] whether `fd` is readable.
pub fn interest(fd: &impl AsRawFd) -> libc::pollfd {
    libc::pollfd { fd: fd.as_raw_fd(), events: libc::POLLIN, revents: 0 }
}

/// Waits until one of `fds` is ready, and says whether any is.
pub fn poll(fds: &mut [libc::pollfd], timeout: Option<Duration>) -> bool {
    let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
    loop {
        let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let ms =
            left.map_or(-1, |left| left.as_micros().div_ceil(1000).min(i32::MAX as u128) as i32);
        // SAFETY: the pointer and length describe one slice.
        match check(unsafe { libc::poll(fds.as_mut_ptr(), fds.len() as libc::nfds_t, ms) }) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return result.is_ok_and(|ready| ready > 0),
        }
    }
}

pub fn readable(fd: &impl AsRawFd, timeout: Option<Duration>) -> bool {
    poll(&mut [interest(fd)], timeout)
}

pub fn set_nonblocking(fd: &impl AsFd) -> io::Result<()> {
    Ok(rustix::io::ioctl_fionbio(fd, true)?)
}

pub fn prctl(option: i32, value: libc::c_ulong) -> io::Result<()> {
    // SAFETY: used only with options that take an integer.
    check(unsafe { libc::prctl(option, value, 0usize, 0usize, 0usize) }).map(drop)
}

pub fn unshare(flags: i32) -> io::Result<()> {
    // SAFETY: takes only an integer.
    check(unsafe { libc::unshare(flags) }).map(drop)
}

pub fn kill(pid: Pid) {
    // SAFETY: takes only integers.
    unsafe { libc::kill(pid, libc::SIGKILL) };
}

/// The next change of state of a child or tracee, with its status.
pub fn wait(pid: Pid, flags: i32) -> Option<(Pid, i32)> {
    let mut status = 0;
    // SAFETY: `status` outlives the call.
    let pid = unsafe { libc::waitpid(pid, &mut status, flags | libc::__WALL) };
    (pid > 0).then_some((pid, status))
}

/// Runs `child` in a copy of this process, which must have only one thread.
pub fn fork(child: impl FnOnce()) -> io::Result<Pid> {
    // SAFETY: only the launcher and init call this. Neither starts a thread, so no lock is held.
    let pid = check(unsafe { libc::fork() })?;
    if pid == 0 {
        child();
        // SAFETY: ends the copy without running the parent's destructors.
        unsafe { libc::_exit(127) }
    }
    Ok(pid as Pid)
}

pub fn pidfd(pid: Pid) -> io::Result<OwnedFd> {
    let pid = rustix::process::Pid::from_raw(pid).ok_or(io::ErrorKind::InvalidInput)?;
    Ok(pidfd_open(pid, PidfdFlags::empty())?)
}

/// A file in memory, rewound, that stays open across `exec`.
pub fn inheritable_file(bytes: &[u8]) -> io::Result<File> {
    let mut file = File::from(memfd_create("data", MemfdFlags::empty())?);
    file.write_all(bytes)?;
    file.rewind()?;
    Ok(file)
}

/// How much of a file system is in use.
#[derive(Debug, Clone, Copy, Default)]
pub struct Usage {
    pub bytes: u64,
    pub files: u64,
}

pub fn usage(path: &Path) -> io::Result<Usage> {
    let stats = statvfs(path)?;
    Ok(Usage {
        bytes: stats.f_blocks.saturating_sub(stats.f_bfree) * stats.f_frsize,
        files: stats.f_files.saturating_sub(stats.f_ffree),
    })
}

/// The number after `name` in a file laid out like `/proc/PID/status`.
pub fn proc_field(text: &str, name: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok()
}

/// A process may give itself a name that is not UTF-8.
pub fn proc_file(pid: Pid, name: &str) -> Option<String> {
    let bytes = std::fs::read(format!("/proc/{pid}/{name}")).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
