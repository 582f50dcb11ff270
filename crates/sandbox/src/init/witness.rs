//! inotify on the decoys: a second witness, which does not depend on the tracer.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::log::{Class, Log};
use crate::{Error, Event, Spec, sys};

const WRITES: u32 = libc::IN_MODIFY | libc::IN_CREATE | libc::IN_DELETE | libc::IN_MOVE;
const MAX_WATCHES: usize = 1024;
const HEADER_BYTES: usize = size_of::<libc::inotify_event>();
/// Enough to empty the kernel's queue, yet finite while a process keeps filling it.
const READS_PER_TURN: usize = 512;

pub struct Witness {
    inotify: File,
    roots: Vec<PathBuf>,
    /// Mounts and quiet folders that lie within a root hold no decoys.
    skipped: Vec<PathBuf>,
    watches: HashMap<i32, PathBuf>,
}

impl Witness {
    pub fn new(spec: &Spec) -> io::Result<Witness> {
        // SAFETY: returns a new descriptor.
        let inotify =
            unsafe { sys::new_fd(libc::inotify_init1(libc::IN_NONBLOCK | libc::IN_CLOEXEC)) }
                .map_err(|error| {
                    io::Error::other(format!(
                        "inotify: {error}; raise fs.inotify.max_user_instances"
                    ))
                })?;
        let skipped = spec
            .mounts
            .iter()
            .map(|mount| &mount.target)
            .chain(&spec.quiet_prefixes)
            .cloned()
            .collect();
        let roots = spec.watched.iter().cloned().chain([crate::self_test::DECOY.into()]).collect();
        Ok(Witness { inotify: inotify.into(), roots, skipped, watches: HashMap::new() })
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
        let (name, mask) = (sys::c_string(path)?, WRITES | libc::IN_ACCESS | libc::IN_DONT_FOLLOW);
        // SAFETY: the name is a C string that outlives the call.
        match sys::check(unsafe {
            libc::inotify_add_watch(self.inotify.as_raw_fd(), name.as_ptr(), mask)
        }) {
            Ok(watch) => self.watches.insert(watch as i32, path.to_owned()),
            Err(error) if error.raw_os_error() == Some(libc::ENOSPC) => return Err(error),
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
        let mut buffer = [0; 8192];
        for _ in 0..READS_PER_TURN {
            let Ok(length) = self.inotify.read(&mut buffer) else { return };
            let mut rest = &buffer[..length];
            while let Some((header, after)) = rest.split_first_chunk::<HEADER_BYTES>() {
                let [watch, mask, _, name_length] =
                    [0, 1, 2, 3].map(|i| u32::from_ne_bytes(header.as_chunks().0[i]));
                let (name, next) = after.split_at(name_length as usize);
                self.note(
                    watch as i32,
                    mask,
                    name.split(|byte| *byte == 0).next().unwrap_or_default(),
                    log,
                );
                rest = next;
            }
        }
    }

    fn note(&mut self, watch: i32, mask: u32, name: &[u8], log: &mut Log) {
        if mask & libc::IN_Q_OVERFLOW != 0 {
            return log.note_dropped();
        }
        if mask & libc::IN_IGNORED != 0 {
            self.watches.remove(&watch);
        }
        let Some(watched) = self.watches.get(&watch) else { return };
        let path =
            if name.is_empty() { watched.clone() } else { watched.join(OsStr::from_bytes(name)) };
        let write = mask & WRITES != 0;
        // Listing a folder reads no decoy.
        if write || mask & (libc::IN_ACCESS | libc::IN_ISDIR) == libc::IN_ACCESS {
            log.push(Class::Decoy, Event::Witnessed { path: sys::lossy(&path), write });
        }
    }
}
