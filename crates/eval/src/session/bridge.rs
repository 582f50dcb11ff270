//! A Unix socket that leads to a port on the sandbox's loopback. It has no name on disk, so only
//! this process can reach the server, and nothing is left behind.

use std::fs::{File, Permissions};
use std::net::{Shutdown, TcpStream};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::sync::Arc;
use std::{io, thread};

use verdict_sandbox::Sandbox;

pub(super) struct Bridge {
    socket: File,
    /// Its end tells the accepting thread to stop.
    is_open: Option<Arc<()>>,
}

impl Bridge {
    pub fn to(sandbox: &Arc<Sandbox>, port: u16) -> io::Result<Self> {
        let folder =
            tempfile::Builder::new().permissions(Permissions::from_mode(0o700)).tempdir()?;
        // A socket's path must be short, and the temporary folder's may not be.
        let handle = File::open(folder.path())?;
        let path = path_of(&handle).join("socket");
        let listener = UnixListener::bind(&path)?;
        let socket = File::options().read(true).custom_flags(libc::O_PATH).open(&path)?;
        let is_open = Arc::new(());
        let (bridge, sandbox) = (Arc::downgrade(&is_open), Arc::downgrade(sandbox));
        thread::Builder::new().spawn(move || {
            for outside in listener.incoming().take_while(|_| bridge.strong_count() > 0).flatten() {
                // On any failure the connection closes, as it does when the server is gone.
                let inside = sandbox.upgrade().and_then(|sandbox| sandbox.connect(port).ok());
                let _ = inside.map(|inside| join(outside, inside));
            }
        })?;
        Ok(Self { socket, is_open: Some(is_open) })
    }

    pub fn path(&self) -> PathBuf {
        path_of(&self.socket)
    }
}

impl Drop for Bridge {
    fn drop(&mut self) {
        self.is_open = None;
        let _ = UnixStream::connect(self.path());
    }
}

fn path_of(file: &File) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

fn join(outside: UnixStream, inside: TcpStream) -> io::Result<()> {
    inside.set_nodelay(true)?;
    let upward = Arc::new((outside, inside));
    let downward = upward.clone();
    thread::Builder::new().spawn(move || {
        let _ = io::copy(&mut &upward.0, &mut &upward.1);
        upward.1.shutdown(Shutdown::Both)
    })?;
    thread::Builder::new().spawn(move || {
        let _ = io::copy(&mut &downward.1, &mut &downward.0);
        downward.0.shutdown(Shutdown::Both)
    })?;
    Ok(())
}
