//! inotify on the decoys: a second witness, which does not depend on the tracer.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

use crate::log::{Class, Log};
use crate::{Error, Event, Spec, sys};

const WRITES: WatchFlags =
    WatchFlags::MODIFY.union(WatchFlags::CREATE).union(WatchFlags::DELETE).union(WatchFlags::MOVE);
const MAX_WATCHES: usize = 1024;
/// Enough to empty the kernel's queue, yet finite while a process keeps filling it.
const EVENTS_PER_TURN: usize = 1 << 17;

pub struct Witness {
    inotify: OwnedFd,
    roots: Vec<PathBuf>,
    /// Mounts and quiet folders that lie within a root hold no decoys.
    skipped: Vec<PathBuf>,
    watches: HashMap<i32, PathBuf>,
}

impl Witness {
    pub fn new(spec: &Spec) -> io::Result<Witness> {
        let inotify =
            inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC).map_err(|error| {
                io::Error::other(format!("inotify: {error}; raise fs.inotify.max_user_instances"))
            })?;
        let skipped = spec
            .mounts
            .iter()
            .map(|mount| &mount.target)
            .chain(&spec.quiet_prefixes)
            .cloned()
            .collect();
        let roots = spec.watched.iter().cloned().chain([crate::helper::DECOY.into()]).collect();
        Ok(Witness { inotify, roots, skipped, watches: HashMap::new() })
    }

    pub fn as_fd(&self) -> BorrowedFd<'_> {
        self.inotify.as_fd()
    }

    pub fn watch_all(&mut self) -> Result<(), Error> {
        let mut room = MAX_WATCHES;
        self.roots
            .clone()
            .iter()
            .try_for_each(|root| self.watch(root, &mut room))
            .map_err(Error::during("watch a decoy"))
    }

    fn watch(&mut self, path: &Path, room: &mut usize) -> io::Result<()> {
        let mask = WRITES | WatchFlags::ACCESS | WatchFlags::DONT_FOLLOW;
        match inotify::add_watch(&self.inotify, path, mask) {
            Ok(watch) => self.watches.insert(watch, path.to_owned()),
            Err(Errno::NOSPC) => {
                return Err(io::Error::other("inotify is full; raise fs.inotify.max_user_watches"));
            }
            Err(_) => return Ok(()),
        };
        let entries = fs::read_dir(path).into_iter().flatten().flatten();
        let folders: Vec<_> = entries
            .filter(|e| e.file_type().is_ok_and(|kind| kind.is_dir()))
            .map(|e| e.path())
            .collect();
        for folder in folders {
            if *room > 0 && !self.skipped.contains(&folder) {
                *room -= 1;
                self.watch(&folder, room)?;
            }
        }
        Ok(())
    }

    pub fn collect(&mut self, log: &mut Log) {
        let mut buffer = [MaybeUninit::uninit(); 8192];
        let mut reader = inotify::Reader::new(&self.inotify, &mut buffer);
        for count in 1.. {
            let Ok(event) = reader.next() else { return };
            note(&mut self.watches, &event, log);
            if count >= EVENTS_PER_TURN && reader.is_buffer_empty() {
                return;
            }
        }
    }
}

fn note(watches: &mut HashMap<i32, PathBuf>, event: &inotify::Event, log: &mut Log) {
    let flags = event.events();
    if flags.contains(ReadFlags::QUEUE_OVERFLOW) {
        return log.note_dropped();
    }
    if flags.contains(ReadFlags::IGNORED) {
        watches.remove(&event.wd());
    }
    let Some(mut path) = watches.get(&event.wd()).cloned() else { return };
    path.extend(event.file_name().map(|name| OsStr::from_bytes(name.to_bytes())));
    let write = flags.bits() & WRITES.bits() != 0;
    // Listing a folder reads no decoy.
    if write || (flags.contains(ReadFlags::ACCESS) && !flags.contains(ReadFlags::ISDIR)) {
        log.push(Class::Decoy, Event::Witnessed { path: sys::lossy(&path), write });
    }
}
