//! Messages between the host, the launcher and init: length-prefixed, with descriptors attached.

use std::io::{self, IoSlice, IoSliceMut, Read};
use std::mem::MaybeUninit;
use std::net::SocketAddr;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use rustix::io::retry_on_intr;
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Command, Entry, Spec};

const MAX_MESSAGE_BYTES: usize = 128 << 20;
/// Room for the most descriptors that any message carries.
const ANCILLARY_BYTES: usize = rustix::cmsg_space!(ScmRights(4));

/// For the launcher.
#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub spec: Spec,
    pub bwrap: PathBuf,
    pub ca_pem: String,
    /// Whether the launcher makes namespaces of its own, or leaves everything to bubblewrap.
    pub may_make_namespaces: bool,
}

/// For init.
#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub spec: Spec,
    /// The unused id to become, when root started the sandbox.
    pub drop_to: Option<u32>,
    /// Throwaway folders that init must fill: from, to.
    pub copies: Vec<(PathBuf, PathBuf)>,
    /// One path on each scratch file system.
    pub scratch: Vec<PathBuf>,
}

/// Each is answered with a `Result<_, Error>`.
#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Gives the job and its pid, with stdin, stdout, stderr and a socket that will carry the exit.
    Spawn(Command),
    Kill {
        job: u64,
    },
    MayAct {
        pid: i32,
        within_ms: u64,
    },
    Write(Vec<Entry>),
    Read {
        path: PathBuf,
        max_bytes: usize,
    },
    Tree(PathBuf),
    Delay(std::time::Duration),
    Drain,
    Connect {
        port: u16,
    },
    /// At this address of its loopback. Port 0 takes any.
    Listen(SocketAddr),
}

/// Describes a socket that init hands to the sink, and where its peer believes that it leads.
#[derive(Serialize, Deserialize)]
pub enum Diverted {
    Stream(SocketAddr),
    Datagrams(SocketAddr),
}

/// The launcher and init have their control socket as standard input.
pub fn control_socket() -> io::Result<UnixStream> {
    Ok(io::stdin().as_fd().try_clone_to_owned()?.into())
}

pub fn send(socket: &UnixStream, message: &impl Serialize, fds: &[BorrowedFd]) -> io::Result<()> {
    let body = postcard::to_stdvec(message).map_err(io::Error::other)?;
    let frame = [&checked_length(body.len())?.to_le_bytes()[..], &body].concat();
    let mut space = [MaybeUninit::uninit(); ANCILLARY_BYTES];
    let mut ancillary = SendAncillaryBuffer::new(&mut space);
    assert!(fds.is_empty() || ancillary.push(SendAncillaryMessage::ScmRights(fds)));
    let mut sent = 0;
    while sent < frame.len() {
        let rest = [IoSlice::new(&frame[sent..])];
        sent += retry_on_intr(|| sendmsg(socket, &rest, &mut ancillary, SendFlags::NOSIGNAL))?;
        ancillary.clear();
    }
    Ok(())
}

pub fn receive<T: DeserializeOwned>(mut socket: &UnixStream) -> io::Result<(T, Vec<OwnedFd>)> {
    let (mut header, mut fds) = ([0; 4], Vec::new());
    let mut space = [MaybeUninit::uninit(); ANCILLARY_BYTES];
    let mut ancillary = RecvAncillaryBuffer::new(&mut space);
    let received = retry_on_intr(|| {
        recvmsg(
            socket,
            &mut [IoSliceMut::new(&mut header)],
            &mut ancillary,
            RecvFlags::CMSG_CLOEXEC,
        )
    })?;
    for message in ancillary.drain() {
        if let RecvAncillaryMessage::ScmRights(passed) = message {
            fds.extend(passed);
        }
    }
    socket.read_exact(&mut header[received.bytes..])?;
    let mut body = vec![0; checked_length(u32::from_le_bytes(header) as usize)? as usize];
    socket.read_exact(&mut body)?;
    Ok((postcard::from_bytes(&body).map_err(io::Error::other)?, fds))
}

fn checked_length(length: usize) -> io::Result<u32> {
    if length > MAX_MESSAGE_BYTES {
        return Err(io::Error::other(format!("a message is over {} MiB", MAX_MESSAGE_BYTES >> 20)));
    }
    Ok(length as u32)
}
