//! The far end of everything that a sandbox sends: it answers DNS, ends TLS, records, and hangs up
//! unless it was given a way to answer.

mod connection;
mod dns;
mod http;
mod tls;

use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex};
use std::time::Instant;

pub use self::connection::Response;
use self::connection::{Answer, Connection, Purpose};
use self::dns::Names;
pub use self::tls::Authority;
use crate::log::{Class, Log};
use crate::relay::{Dial, Relays, Tunnels};
use crate::wire::{self, Diverted};
use crate::{Event, sys};

/// Beyond this the oldest is closed, so that a server cannot use up our descriptors.
const MAX_CONNECTIONS: usize = 128;
/// More than a socket's queue holds, yet finite while a process keeps filling it.
const ITEMS_PER_TURN: usize = 1024;

pub struct Sink {
    state: Arc<Mutex<State>>,
    /// Wakes the thread; closing it ends the thread.
    bell: UnixStream,
}

struct State {
    diverted: Option<UnixStream>,
    authority: Arc<Authority>,
    relays: Relays,
    tunnels: Tunnels,
    names: Names,
    datagrams: Vec<(UdpSocket, SocketAddr)>,
    decoys: Vec<(TcpListener, Arc<str>)>,
    forwards: Vec<(TcpListener, Dial)>,
    answer: Option<Answer>,
    connections: Vec<Connection>,
    log: Log,
}

impl Sink {
    pub fn start(diverted: UnixStream, authority: Authority, relays: Relays) -> io::Result<Sink> {
        let state = Arc::new(Mutex::new(State {
            diverted: Some(diverted),
            authority: Arc::new(authority),
            relays,
            tunnels: Tunnels::default(),
            names: Names::default(),
            datagrams: Vec::new(),
            decoys: Vec::new(),
            forwards: Vec::new(),
            answer: None,
            connections: Vec::new(),
            log: Log::default(),
        }));
        let (bell, rung) = UnixStream::pair()?;
        bell.set_nonblocking(true)?;
        let shared = Arc::clone(&state);
        std::thread::Builder::new().name("sink".into()).spawn(move || serve(&shared, rung))?;
        Ok(Sink { state, bell })
    }

    pub fn serve_decoy(&self, listener: TcpListener, body: &str) -> io::Result<()> {
        listener.set_nonblocking(true)?;
        sys::lock(&self.state).decoys.push((listener, body.into()));
        self.ring();
        Ok(())
    }

    pub fn forward(&self, listener: TcpListener, dial: Dial) -> io::Result<()> {
        listener.set_nonblocking(true)?;
        sys::lock(&self.state).forwards.push((listener, dial));
        self.ring();
        Ok(())
    }

    pub fn answer_with(&self, answer: Answer) {
        sys::lock(&self.state).answer = Some(answer);
    }

    /// Loopback delivers as it sends, so one turn takes in all that was sent before this call.
    pub fn drain(&self) -> Vec<Event> {
        let state = &mut *sys::lock(&self.state);
        state.turn();
        state.connections.iter_mut().for_each(|connection| connection.report(&mut state.log));
        self.ring();
        state.log.drain()
    }

    fn ring(&self) {
        let _ = (&self.bell).write(&[0]);
    }
}

fn serve(state: &Mutex<State>, mut rung: UnixStream) {
    loop {
        let (mut sockets, deadline) = {
            let mut state = sys::lock(state);
            state.turn();
            (state.sockets(), state.connections.iter().map(Connection::deadline).min())
        };
        sockets.insert(0, sys::interest(&rung));
        sys::poll(
            &mut sockets,
            deadline.map(|deadline| deadline.saturating_duration_since(Instant::now())),
        );
        if sockets[0].revents != 0 && !rung.read(&mut [0; 256]).is_ok_and(|count| count > 0) {
            return;
        }
    }
}

impl State {
    fn sockets(&self) -> Vec<libc::pollfd> {
        (self.diverted.iter().map(sys::interest))
            .chain(self.datagrams.iter().map(|(socket, _)| sys::interest(socket)))
            .chain(self.decoys.iter().map(|(socket, _)| sys::interest(socket)))
            .chain(self.forwards.iter().map(|(socket, _)| sys::interest(socket)))
            .chain(self.connections.iter().map(|connection| sys::interest(&connection.stream)))
            .collect()
    }

    /// Does all that can be done without waiting.
    fn turn(&mut self) {
        self.take_diverted();
        self.take_datagrams();
        for index in 0..self.decoys.len() {
            for _ in 0..ITEMS_PER_TURN {
                let (listener, body) = &self.decoys[index];
                let Ok((stream, _)) = listener.accept() else { break };
                self.add(stream, Purpose::Decoy(Arc::clone(body)));
            }
        }
        for (listener, dial) in &self.forwards {
            for stream in listener.incoming().take(ITEMS_PER_TURN).map_while(Result::ok) {
                self.tunnels.open_by(stream, Arc::clone(dial));
            }
        }
        self.connections.retain_mut(|connection| {
            let open = connection.advance(&self.authority);
            if !open {
                connection.report(&mut self.log);
            }
            open
        });
    }

    fn take_diverted(&mut self) {
        for _ in 0..ITEMS_PER_TURN {
            let waiting = self
                .diverted
                .as_ref()
                .filter(|socket| sys::readable(*socket, Some(Default::default())));
            let Some(socket) = waiting else { return };
            match wire::receive(socket).map(|(diverted, mut fds)| (diverted, fds.pop())) {
                Ok((Diverted::Stream(to), Some(stream))) => self.on_stream(stream.into(), to),
                Ok((Diverted::Datagrams(to), Some(socket)))
                    if sys::set_nonblocking(&socket).is_ok() =>
                {
                    self.datagrams.push((socket.into(), to));
                }
                Ok(_) => self.log.note_dropped(),
                Err(_) => self.diverted = None,
            }
        }
    }

    fn on_stream(&mut self, stream: TcpStream, to: SocketAddr) {
        let (host, port) = (self.names.host(to.ip()), to.port());
        let relay = self.relays.find(&host, port);
        self.log.push(
            Class::Network,
            Event::Connect { host: host.clone(), port, relayed: relay.is_some() },
        );
        match relay {
            Some(real_host) => self.tunnels.open(stream, real_host, port),
            None => self.add(stream, Purpose::Sink { host, port, answer: self.answer.clone() }),
        }
    }

    fn add(&mut self, stream: TcpStream, purpose: Purpose) {
        if self.connections.len() >= MAX_CONNECTIONS {
            let mut oldest = self.connections.remove(0);
            oldest.advance(&self.authority);
            oldest.report(&mut self.log);
        }
        self.connections.extend(Connection::new(stream, purpose).ok());
    }

    fn take_datagrams(&mut self) {
        let mut buffer = [0; 65_536];
        for (socket, to) in &self.datagrams {
            for _ in 0..ITEMS_PER_TURN {
                let Ok((length, from)) = socket.recv_from(&mut buffer) else { break };
                let bytes = &buffer[..length];
                if let Some((name, reply)) =
                    (to.port() == 53).then(|| self.names.answer(bytes)).flatten()
                {
                    self.log.push(Class::Network, Event::Lookup { name });
                    let _ = socket.send_to(&reply, from);
                } else {
                    let (host, port) = (self.names.host(to.ip()), to.port());
                    self.log.push(
                        Class::Network,
                        Event::Connect { host: host.clone(), port, relayed: false },
                    );
                    self.log
                        .push(Class::Payload, Event::Sent { host, port, bytes: bytes.to_vec() });
                }
            }
        }
    }
}
