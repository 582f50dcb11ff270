//! What the sandbox sees.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// The host of a connection to a port of the sandbox itself, on which nothing listened.
pub const LOOPBACK: &str = "localhost";

/// Something that a confined process did.
///
/// `by` is the executable of the acting process. Paths are absolute, with links resolved; bytes in them
/// that are not UTF-8 are replaced.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Event {
    Open {
        by: PathBuf,
        path: PathBuf,
        read: bool,
        write: bool,
        directory: bool,
        ok: bool,
    },
    Change {
        by: PathBuf,
        path: PathBuf,
        change: Change,
        ok: bool,
    },
    /// A search of `PATH` fails once for each folder that lacks the program. The start of the
    /// command itself is our doing, and is not reported.
    Exec {
        by: PathBuf,
        path: PathBuf,
        argv: Vec<String>,
        ok: bool,
    },
    Lookup {
        name: String,
    },
    /// `host` is the name that was looked up, or else the address.
    Connect {
        host: String,
        port: u16,
        relayed: bool,
    },
    /// What reached the sink, as plain text after TLS, up to a cap.
    Sent {
        host: String,
        port: u16,
        bytes: Vec<u8>,
    },
    DecoyRequest {
        bytes: Vec<u8>,
    },
    Listen {
        port: u16,
    },
    /// inotify saw a file in a watched folder being read or changed.
    Witnessed {
        path: PathBuf,
        write: bool,
    },
    /// This many events did not fit since the last drain.
    Dropped {
        count: u64,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Change {
    Remove,
    RenameFrom,
    RenameTo,
    MakeDir,
    /// A link was made at this path, or a hard link was made to it.
    Link,
    Chmod,
    Truncate,
}
