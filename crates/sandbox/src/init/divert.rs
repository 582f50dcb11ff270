//! Leads traffic for other hosts to loopback sockets, whose far ends go to the sink.
//!
//! Safety does not rest on this: whatever is not diverted meets an empty network namespace.

use std::collections::{HashMap, HashSet};
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, UdpSocket};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use rustix::io::Errno;
use rustix::net::sockopt::socket_type;
use rustix::net::{SendFlags, SocketType, connect, sendto};

use super::tracee::{Syscall, Tracee};
use crate::relay::Relays;
use crate::wire::{self, Diverted};
use crate::{Spec, sys};

const RESOLVER: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::new(127, 0, 0, 53)), 53);
const MAX_DATAGRAM_DESTINATIONS: usize = 64;
const MAX_DATAGRAM_BYTES: usize = 65_535;
const MAX_PIECES: u64 = 64;
/// Where `msg_len` lies in `struct mmsghdr`.
const SENT_LENGTH_OFFSET: u64 = 56;

pub struct Diverter {
    to_sink: UnixStream,
    relays: Relays,
    resolver_is_bound: bool,
    /// The local address that stands in for each destination.
    datagram_sinks: HashMap<SocketAddr, SocketAddr>,
    listening: HashSet<u16>,
}

impl Diverter {
    pub fn new(spec: &Spec, to_sink: UnixStream) -> io::Result<Diverter> {
        let resolver = UdpSocket::bind(RESOLVER).ok();
        if let Some(socket) = &resolver {
            wire::send(&to_sink, &Diverted::Datagrams(RESOLVER), &[socket.as_fd()])?;
        }
        Ok(Diverter {
            to_sink,
            relays: Relays::parse(&spec.relay_hosts).map_err(io::Error::other)?,
            resolver_is_bound: resolver.is_some(),
            datagram_sinks: HashMap::new(),
            listening: HashSet::new(),
        })
    }

    pub fn listen(&mut self, at: SocketAddr) -> io::Result<(u16, TcpListener)> {
        let listener = TcpListener::bind(at)?;
        let port = listener.local_addr()?.port();
        self.listening.insert(port);
        Ok((port, listener))
    }

    pub fn note_listener(&mut self, tracee: Tracee, fd: i32) -> Option<u16> {
        let port = TcpListener::from(tracee.borrow_fd(fd)?).local_addr().ok()?.port();
        self.listening.insert(port);
        Some(port)
    }

    /// Makes the call on the tracee's behalf and returns its result, or `None` to let it run.
    pub fn divert(&mut self, tracee: Tracee, Syscall { number, args }: &Syscall) -> Option<i64> {
        let fd = args[0] as i32;
        match *number {
            libc::SYS_connect => self.connect(tracee, fd, read_address(tracee, args[1], args[2])?),
            libc::SYS_sendto => {
                let to = read_address(tracee, args[4], args[5])?;
                self.send(tracee, fd, to, &[[args[1], args[2]]])
            }
            libc::SYS_sendmsg => self.send_message(tracee, fd, args[1]),
            // Sending only the first is allowed, and the caller comes back with the rest.
            libc::SYS_sendmmsg if args[2] as u32 > 0 => {
                self.send_message(tracee, fd, args[1]).map(|sent| {
                    tracee.write(
                        args[1].wrapping_add(SENT_LENGTH_OFFSET),
                        &(sent.max(0) as u32).to_ne_bytes(),
                    );
                    if sent < 0 { sent } else { 1 }
                })
            }
            _ => None,
        }
    }

    /// The port of a connection to the sandbox's own loopback, if nothing has listened there.
    pub fn closed_port(&self, tracee: Tracee, Syscall { number, args }: &Syscall) -> Option<u16> {
        let to =
            (*number == libc::SYS_connect).then(|| read_address(tracee, args[1], args[2]))??;
        let is_closed = !self.is_remote(to) && !self.listening.contains(&to.port());
        let socket = is_closed.then(|| tracee.borrow_fd(args[0] as i32))??;
        (socket_type(&socket).ok()? == SocketType::STREAM).then_some(to.port())
    }

    fn is_remote(&self, to: SocketAddr) -> bool {
        let ip = to.ip().to_canonical();
        !(ip.is_loopback() || ip.is_unspecified()) || (to == RESOLVER && !self.resolver_is_bound)
    }

    fn connect(&mut self, tracee: Tracee, fd: i32, to: SocketAddr) -> Option<i64> {
        let relayed = self.relays.find(&to.ip().to_canonical().to_string(), to.port()).is_some();
        if !self.is_remote(to) && (!relayed || self.listening.contains(&to.port())) {
            return None;
        }
        let socket = tracee.borrow_fd(fd)?;
        match socket_type(&socket).ok()? {
            SocketType::STREAM => self.connect_stream(&socket, to),
            SocketType::DGRAM if self.is_remote(to) => {
                Some(as_returned(connect(&socket, &self.datagram_sink(to)?).map(|()| 0)))
            }
            _ => None,
        }
    }

    fn connect_stream(&self, socket: &OwnedFd, to: SocketAddr) -> Option<i64> {
        let listener = TcpListener::bind(stand_in(to)).ok()?;
        let result = connect(socket, &listener.local_addr().ok()?);
        let under_way = matches!(result, Ok(()) | Err(Errno::INPROGRESS));
        if under_way && sys::readable(&listener, Some(Duration::from_secs(1))) {
            let (stream, _) = listener.accept().ok()?;
            wire::send(&self.to_sink, &Diverted::Stream(to), &[stream.as_fd()]).ok()?;
        }
        Some(as_returned(result.map(|()| 0)))
    }

    fn send_message(&mut self, tracee: Tracee, fd: i32, header: u64) -> Option<i64> {
        let [name, name_length, pieces, count] = tracee.words(header)?;
        let to = read_address(tracee, name, name_length)?;
        let pieces: Option<Vec<_>> = (0..count.min(MAX_PIECES))
            .map(|index| tracee.words(pieces.wrapping_add(16 * index)))
            .collect();
        self.send(tracee, fd, to, &pieces?)
    }

    /// Each piece is an address and a length in the tracee.
    fn send(
        &mut self,
        tracee: Tracee,
        fd: i32,
        to: SocketAddr,
        pieces: &[[u64; 2]],
    ) -> Option<i64> {
        let socket = self.is_remote(to).then(|| tracee.borrow_fd(fd))??;
        socket_type(&socket).ok().filter(|kind| *kind == SocketType::DGRAM)?;
        let mut bytes = Vec::new();
        for [address, length] in pieces {
            bytes.extend(
                tracee.read(*address, (*length as usize).min(MAX_DATAGRAM_BYTES - bytes.len()))?,
            );
        }
        let flags = SendFlags::DONTWAIT | SendFlags::NOSIGNAL;
        Some(as_returned(sendto(&socket, &bytes, flags, &self.datagram_sink(to)?)))
    }

    fn datagram_sink(&mut self, to: SocketAddr) -> Option<SocketAddr> {
        if !self.datagram_sinks.contains_key(&to)
            && self.datagram_sinks.len() < MAX_DATAGRAM_DESTINATIONS
        {
            let socket = UdpSocket::bind(stand_in(to)).ok()?;
            wire::send(&self.to_sink, &Diverted::Datagrams(to), &[socket.as_fd()]).ok()?;
            self.datagram_sinks.insert(to, socket.local_addr().ok()?);
        }
        self.datagram_sinks.get(&to).copied()
    }
}

/// Any loopback port that a socket meant for `to` can reach.
fn stand_in(to: SocketAddr) -> SocketAddr {
    let ip: IpAddr = match to.ip() {
        IpAddr::V4(_) => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V6(ip) if ip.to_ipv4_mapped().is_some() => {
            Ipv4Addr::LOCALHOST.to_ipv6_mapped().into()
        }
        IpAddr::V6(_) => Ipv6Addr::LOCALHOST.into(),
    };
    (ip, 0).into()
}

fn read_address(tracee: Tracee, pointer: u64, length: u64) -> Option<SocketAddr> {
    let bytes = tracee.read(pointer, (length as u32).min(28) as usize)?;
    let ip = match i32::from(u16::from_ne_bytes(*bytes.first_chunk()?)) {
        libc::AF_INET => IpAddr::from(*bytes.get(4..)?.first_chunk::<4>()?),
        libc::AF_INET6 => IpAddr::from(*bytes.get(8..)?.first_chunk::<16>()?),
        _ => return None,
    };
    Some((ip, u16::from_be_bytes([bytes[2], bytes[3]])).into())
}

/// A result as the kernel gives it: an error is its number, negated.
fn as_returned(result: Result<usize, Errno>) -> i64 {
    result.map_or_else(|error| -i64::from(error.raw_os_error()), |count| count as i64)
}
