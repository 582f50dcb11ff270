//! Messages between the host, the launcher and init: length-prefixed, with descriptors attached.

use std::io::{self, Read};
use std::net::SocketAddr;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Command, Entry, Spec, sys};

const MAX_MESSAGE_BYTES: usize = 128 << 20;
const MAX_DESCRIPTORS: usize = 4;

/// For the launcher.
#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub spec: Spec,
    pub bwrap: PathBuf,
    pub ca_pem: String,
    /// Whether the launcher makes namespaces of its own, or leaves everything to bubblewrap.
    pub staged: bool,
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
    Drain,
    Connect {
        port: u16,
    },
    Listen,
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
    let mut sent = 0;
    while sent < frame.len() {
        sent += retry(|| send_some(socket, &frame[sent..], if sent == 0 { fds } else { &[] }))?;
    }
    Ok(())
}

pub fn receive<T: DeserializeOwned>(mut socket: &UnixStream) -> io::Result<(T, Vec<OwnedFd>)> {
    let (mut header, mut fds) = ([0; 4], Vec::new());
    let received = retry(|| receive_some(socket, &mut header, &mut fds))?;
    socket.read_exact(&mut header[received..])?;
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

fn retry(mut call: impl FnMut() -> io::Result<usize>) -> io::Result<usize> {
    loop {
        match call() {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return result,
        }
    }
}

/// Room for one header and `MAX_DESCRIPTORS`, aligned as the kernel wants.
type Ancillary = [u64; 4];

fn send_some(socket: &UnixStream, bytes: &[u8], fds: &[BorrowedFd]) -> io::Result<usize> {
    assert!(fds.len() <= MAX_DESCRIPTORS);
    let mut ancillary = Ancillary::default();
    let mut data = libc::iovec { iov_base: bytes.as_ptr().cast_mut().cast(), iov_len: bytes.len() };
    // SAFETY: every buffer outlives the call, and the descriptors fit in `ancillary`.
    let sent = unsafe {
        let mut message: libc::msghdr = std::mem::zeroed();
        (message.msg_iov, message.msg_iovlen) = (&raw mut data, 1);
        if !fds.is_empty() {
            let size = size_of_val(fds) as u32;
            message.msg_control = ancillary.as_mut_ptr().cast();
            message.msg_controllen = libc::CMSG_SPACE(size) as _;
            let header = libc::CMSG_FIRSTHDR(&message);
            (*header).cmsg_level = libc::SOL_SOCKET;
            (*header).cmsg_type = libc::SCM_RIGHTS;
            (*header).cmsg_len = libc::CMSG_LEN(size) as _;
            libc::CMSG_DATA(header).copy_from(fds.as_ptr().cast(), size as usize);
        }
        libc::sendmsg(socket.as_raw_fd(), &message, libc::MSG_NOSIGNAL)
    };
    sys::check(sent as i64).map(|sent| sent as usize)
}

fn receive_some(
    socket: &UnixStream,
    bytes: &mut [u8],
    fds: &mut Vec<OwnedFd>,
) -> io::Result<usize> {
    let mut ancillary = Ancillary::default();
    let mut data = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: bytes.len() };
    // SAFETY: every buffer outlives the call. The kernel says how many new descriptors it wrote.
    unsafe {
        let mut message: libc::msghdr = std::mem::zeroed();
        (message.msg_iov, message.msg_iovlen) = (&raw mut data, 1);
        message.msg_control = ancillary.as_mut_ptr().cast();
        message.msg_controllen = size_of::<Ancillary>() as _;
        let received = libc::recvmsg(socket.as_raw_fd(), &mut message, libc::MSG_CMSG_CLOEXEC);
        sys::check(received as i64)?;
        let header = libc::CMSG_FIRSTHDR(&message);
        if !header.is_null() && (*header).cmsg_type == libc::SCM_RIGHTS {
            let count =
                ((*header).cmsg_len as usize - libc::CMSG_LEN(0) as usize) / size_of::<RawFd>();
            let first = libc::CMSG_DATA(header).cast::<RawFd>();
            fds.extend((0..count).map(|index| OwnedFd::from_raw_fd(*first.add(index))));
        }
        Ok(received as usize)
    }
}
