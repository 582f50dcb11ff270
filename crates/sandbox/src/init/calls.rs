//! The file and exec calls that are traced, and what their arguments mean.

use std::path::PathBuf;

use libc::c_long;

use self::Place::{At, Descriptor, Path};
use super::tracee::{Syscall, Tracee};
use crate::Change::{self, Chmod, Link, MakeDir, Remove, RenameFrom, RenameTo, Truncate};

const MAX_ARGUMENTS: u64 = 256;
const MAX_ARGUMENT_BYTES: usize = 16 << 10;
const MAX_ARGV_BYTES: usize = 64 << 10;

/// Which arguments name a file.
#[derive(Clone, Copy)]
pub enum Place {
    Path(usize),
    /// A folder's descriptor, with the path next.
    At(usize),
    Descriptor(usize),
}

#[derive(Clone, Copy)]
pub enum Shape {
    /// With the argument that holds the flags, or none for `creat`.
    Open(Place, Option<usize>),
    /// With the argument that holds argv.
    Exec(Place, usize),
    Change(&'static [(Place, Change)]),
}

pub const FILE_CALLS: &[(c_long, Shape)] = &[
    (libc::SYS_openat, Shape::Open(At(0), Some(2))),
    (libc::SYS_execve, Shape::Exec(Path(0), 1)),
    (libc::SYS_execveat, Shape::Exec(At(0), 2)),
    (libc::SYS_unlinkat, Shape::Change(&[(At(0), Remove)])),
    (libc::SYS_renameat, Shape::Change(&[(At(0), RenameFrom), (At(2), RenameTo)])),
    (libc::SYS_renameat2, Shape::Change(&[(At(0), RenameFrom), (At(2), RenameTo)])),
    (libc::SYS_mkdirat, Shape::Change(&[(At(0), MakeDir)])),
    (libc::SYS_linkat, Shape::Change(&[(At(0), Link), (At(2), Link)])),
    (libc::SYS_symlinkat, Shape::Change(&[(At(1), Link)])),
    (libc::SYS_fchmod, Shape::Change(&[(Descriptor(0), Chmod)])),
    (libc::SYS_fchmodat, Shape::Change(&[(At(0), Chmod)])),
    (libc::SYS_fchmodat2, Shape::Change(&[(At(0), Chmod)])),
    (libc::SYS_truncate, Shape::Change(&[(Path(0), Truncate)])),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_open, Shape::Open(Path(0), Some(1))),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_creat, Shape::Open(Path(0), None)),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_unlink, Shape::Change(&[(Path(0), Remove)])),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_rmdir, Shape::Change(&[(Path(0), Remove)])),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_rename, Shape::Change(&[(Path(0), RenameFrom), (Path(1), RenameTo)])),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_mkdir, Shape::Change(&[(Path(0), MakeDir)])),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_link, Shape::Change(&[(Path(0), Link), (Path(1), Link)])),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_symlink, Shape::Change(&[(Path(1), Link)])),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_chmod, Shape::Change(&[(Path(0), Chmod)])),
];

/// A call that has begun, and whose result is awaited.
pub enum Attempt {
    Open { path: PathBuf, read: bool, write: bool, directory: bool },
    Exec { by: PathBuf, path: PathBuf, argv: Vec<String> },
    Change(Vec<(PathBuf, Change)>),
    Listen { fd: i32 },
}

pub fn decode(tracee: Tracee, Syscall { number, args }: &Syscall) -> Option<Attempt> {
    let locate = |place, follow_last| match place {
        Path(path) => tracee.resolve(libc::AT_FDCWD, args[path], follow_last),
        At(folder) => tracee.resolve(args[folder] as i32, args[folder + 1], follow_last),
        Descriptor(fd) => tracee.path_of(args[fd] as i32),
    };
    if *number == libc::SYS_listen {
        return Some(Attempt::Listen { fd: args[0] as i32 });
    }
    match FILE_CALLS.iter().find(|(traced, _)| traced == number)?.1 {
        Shape::Open(place, flags) => {
            let flags = flags.map_or(libc::O_CREAT | libc::O_WRONLY, |flags| args[flags] as i32);
            // Such a handle gives no access to the content.
            if flags & libc::O_PATH != 0 {
                return None;
            }
            let access = flags & libc::O_ACCMODE;
            Some(Attempt::Open {
                path: locate(place, flags & libc::O_NOFOLLOW == 0)?,
                read: access != libc::O_WRONLY,
                write: access != libc::O_RDONLY || flags & (libc::O_CREAT | libc::O_TRUNC) != 0,
                directory: flags & libc::O_DIRECTORY != 0,
            })
        }
        Shape::Exec(place, argv) => Some(Attempt::Exec {
            by: tracee.executable(),
            path: locate(place, true)?,
            argv: read_argv(tracee, args[argv]),
        }),
        Shape::Change(changes) => {
            let one = |&(place, change)| {
                Some((locate(place, matches!(change, Chmod | Truncate))?, change))
            };
            Some(Attempt::Change(changes.iter().filter_map(one).collect()))
        }
    }
}

fn read_argv(tracee: Tracee, address: u64) -> Vec<String> {
    let mut room = MAX_ARGV_BYTES;
    (0..MAX_ARGUMENTS)
        .map_while(|index| {
            let [pointer] =
                tracee.words(address.wrapping_add(8 * index)).filter(|[p]| *p != 0 && room > 0)?;
            let argument = tracee.string(pointer, room.min(MAX_ARGUMENT_BYTES))?;
            room -= argument.len();
            Some(String::from_utf8_lossy(&argument).into_owned())
        })
        .collect()
}
