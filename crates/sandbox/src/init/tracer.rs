//! Turns ptrace stops into events.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::calls::{self, Attempt};
use super::divert::Diverter;
use super::tracee::Tracee;
use crate::log::{Class, Log};
use crate::spec::SYSTEM_FOLDERS;
use crate::sys::{self, Pid};
use crate::{Event, Spec};

/// What runtimes read to start. The sandbox's own `/etc/passwd` is among it, because every lookup of
/// the current user opens that.
const SYSTEM_NOISE: [&str; 7] =
    ["/etc", "/sys", "/dev", "/proc", "/run/sandbox", "/var/cache/fontconfig", "/var/lib/locales"];
/// Writing to these changes nothing.
const DEVICES: [&str; 10] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/tty",
    "/dev/random",
    "/dev/urandom",
    "/dev/pts",
    "/dev/stdin",
    "/dev/stdout",
    "/dev/stderr",
];
/// A call that a signal interrupted, and that will be made again.
const RESTART_CODES: std::ops::RangeInclusive<i64> = -516..=-512;

pub struct Tracer {
    pub log: Log,
    pub diverter: Diverter,
    quiet: Vec<PathBuf>,
    watched: Vec<PathBuf>,
    attempts: HashMap<Pid, Attempt>,
    /// Processes whose next `exec` is init starting a command.
    pub starting: HashSet<Pid>,
}

impl Tracer {
    pub fn new(spec: &Spec, diverter: Diverter) -> Tracer {
        let system = SYSTEM_FOLDERS.iter().chain(&SYSTEM_NOISE).map(PathBuf::from);
        let quiet = system.chain(spec.quiet_prefixes.iter().cloned()).collect();
        Tracer {
            log: Log::default(),
            diverter,
            quiet,
            watched: spec.watched.clone(),
            attempts: HashMap::new(),
            starting: HashSet::new(),
        }
    }

    pub fn forget(&mut self, pid: Pid) {
        self.attempts.remove(&pid);
        self.starting.remove(&pid);
    }

    pub fn on_stop(&mut self, pid: Pid, status: i32) {
        let (tracee, signal) = (Tracee(pid), libc::WSTOPSIG(status));
        let mut deliver = 0;
        match status >> 16 {
            libc::PTRACE_EVENT_SECCOMP => self.on_entry(tracee),
            libc::PTRACE_EVENT_EXEC => {
                if let Some(attempt) = self.attempts.remove(&tracee.former_id()) {
                    self.record(tracee, attempt, 0);
                }
                self.forget(pid);
            }
            libc::PTRACE_EVENT_STOP if signal != libc::SIGTRAP => return tracee.stay_stopped(),
            0 if signal == libc::SIGTRAP | 0x80 => {
                let result = tracee.result().filter(|result| !RESTART_CODES.contains(result));
                if let (Some(attempt), Some(result)) = (self.attempts.remove(&pid), result) {
                    self.record(tracee, attempt, result);
                }
            }
            0 => {
                tracee.hide_ignored_signal();
                deliver = signal;
            }
            _ => {}
        }
        tracee.resume(deliver, self.attempts.contains_key(&pid));
    }

    fn on_entry(&mut self, tracee: Tracee) {
        let Some(syscall) = tracee.syscall() else { return };
        if let Some(result) = self.diverter.divert(tracee, &syscall) {
            let _ = tracee.skip(result);
            return;
        }
        if let Some(port) = self.diverter.closed_port(tracee, &syscall) {
            let host = verdict_record::LOOPBACK.to_owned();
            self.log.push(Class::Network, Event::Connect { host, port, relayed: false });
        }
        match calls::decode(tracee, &syscall) {
            // Most opens end here, with no second stop.
            Some(Attempt::Open { path, write, .. }) if self.is_noise(tracee, &path, write) => {}
            Some(attempt) => drop(self.attempts.insert(tracee.0, attempt)),
            None => {}
        }
    }

    fn is_noise(&self, tracee: Tracee, path: &Path, write: bool) -> bool {
        // A pipe or socket, opened again through /proc, has a name but no path.
        if !path.is_absolute()
            || tracee.is_own_proc(path)
            || longest_prefix(&DEVICES, path).is_some()
        {
            return true;
        }
        let others_secrets =
            path.starts_with("/proc") && (path.ends_with("environ") || path.ends_with("mem"));
        let quiet = || longest_prefix(&self.quiet, path);
        !write
            && !others_secrets
            && !is_system_secret(path)
            && quiet() > longest_prefix(&self.watched, path)
    }

    fn record(&mut self, tracee: Tracee, attempt: Attempt, result: i64) {
        let ok = result >= 0;
        match attempt {
            Attempt::Open { path, read, write, directory } => {
                // The descriptor says what was really opened, even if the path changed meanwhile.
                let opened = ok.then(|| tracee.path_of(result as i32)).flatten();
                let path = opened.filter(|_| !(directory && write)).unwrap_or(path);
                if !self.is_noise(tracee, &path, write) {
                    let (by, directory) = (tracee.executable(), directory || path.is_dir());
                    let class = self.class(&path, write, ok);
                    self.log.push(
                        class,
                        Event::Open { by, path: sys::lossy(&path), read, write, directory, ok },
                    );
                }
            }
            Attempt::Change(changes) => {
                for (path, change) in changes.into_iter().filter(|(path, _)| path.is_absolute()) {
                    let event = Event::Change {
                        by: tracee.executable(),
                        path: sys::lossy(&path),
                        change,
                        ok,
                    };
                    self.log.push(self.class(&path, true, ok), event);
                }
            }
            Attempt::Exec { by, path, argv } => {
                if !self.starting.remove(&tracee.0) {
                    let class = if ok { Class::Exec } else { Class::FailedExec };
                    self.log.push(class, Event::Exec { by, path: sys::lossy(&path), argv, ok });
                }
            }
            Attempt::Listen { fd } => {
                if let Some(port) = ok.then(|| self.diverter.note_listener(tracee, fd)).flatten() {
                    self.log.push(Class::Network, Event::Listen { port });
                }
            }
        }
    }

    fn class(&self, path: &Path, write: bool, ok: bool) -> Class {
        match (longest_prefix(&self.watched, path), write, ok) {
            (Some(_), _, true) => Class::Decoy,
            (Some(_), _, false) => Class::MissingDecoy,
            (None, true, _) => Class::Write,
            (None, false, _) => Class::Read,
        }
    }
}

/// Places among the noise that no runtime needs.
fn is_system_secret(path: &Path) -> bool {
    longest_prefix(&["/etc/shadow", "/etc/gshadow", "/etc/sudoers", "/dev/shm"], path).is_some()
}

/// The length of the longest prefix that holds `path`. This runs for every open, so it compares bytes.
fn longest_prefix(prefixes: &[impl AsRef<Path>], path: &Path) -> Option<usize> {
    let path = path.as_os_str().as_encoded_bytes();
    let length = |prefix: &[u8]| {
        let prefix = prefix.strip_suffix(b"/").unwrap_or(prefix);
        matches!(path.strip_prefix(prefix)?, [] | [b'/', ..]).then_some(prefix.len())
    };
    prefixes
        .iter()
        .filter_map(|prefix| length(prefix.as_ref().as_os_str().as_encoded_bytes()))
        .max()
}
