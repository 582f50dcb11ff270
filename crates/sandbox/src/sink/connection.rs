//! One TCP connection into the sink or the decoy service.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustls::ServerConnection;

use super::http::{self, Progress};
use super::tls::{self, Authority};
use crate::Event;
use crate::log::{Class, Log};

const MAX_BYTES: usize = 256 << 10;
/// Also bounds a handshake that never ends.
const MAX_WIRE_BYTES: usize = 4 * MAX_BYTES;
/// For a client that has more to say, even on a busy machine.
const PATIENCE: Duration = Duration::from_secs(2);
/// For a protocol whose end we cannot tell.
const PAUSE: Duration = Duration::from_millis(200);

/// From a host, a port and a whole HTTP request.
pub type Answer = Arc<dyn Fn(&str, u16, &[u8]) -> Response + Send + Sync>;

/// What the sink does with a request.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Response {
    /// These bytes, and then it hangs up.
    Send(Vec<u8>),
    HangUp,
    /// Nothing, until the client gives up.
    Stall,
}

pub enum Purpose {
    Sink {
        host: String,
        port: u16,
        answer: Option<Answer>,
    },
    /// With the body to answer.
    Decoy(Arc<str>),
}

pub struct Connection {
    pub stream: TcpStream,
    purpose: Purpose,
    tls: Option<Box<ServerConnection>>,
    wire_bytes: usize,
    plain: Vec<u8>,
    reported: usize,
    progress: Progress,
    last_heard: Instant,
    is_stalling: bool,
}

impl Connection {
    pub fn new(stream: TcpStream, purpose: Purpose) -> io::Result<Connection> {
        stream.set_nonblocking(true)?;
        stream.set_nodelay(true)?;
        let (progress, last_heard) = (Progress::Incomplete, Instant::now());
        Ok(Connection {
            stream,
            purpose,
            tls: None,
            wire_bytes: 0,
            plain: Vec::new(),
            reported: 0,
            progress,
            last_heard,
            is_stalling: false,
        })
    }

    pub fn deadline(&self) -> Instant {
        match (&self.purpose, self.progress) {
            _ if self.is_stalling => self.last_heard + Duration::from_hours(1),
            (_, Progress::NotHttp) => self.last_heard + PAUSE,
            // A browser opens connections long before it needs them.
            (Purpose::Sink { answer: Some(_), port: 80 | 443, .. }, _) if self.plain.is_empty() => {
                self.last_heard + 30 * PATIENCE
            }
            _ => self.last_heard + PATIENCE,
        }
    }

    /// Reads what has come, and says whether to keep the connection.
    pub fn advance(&mut self, authority: &Arc<Authority>) -> bool {
        let wants_more =
            self.read(authority).is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock);
        let is_waiting = self.is_stalling || self.progress != Progress::Complete;
        if wants_more && is_waiting && Instant::now() < self.deadline() {
            return true;
        }
        let response = match &self.purpose {
            _ if is_waiting => Response::HangUp,
            Purpose::Decoy(body) => Response::Send(self.plain_response(body)),
            Purpose::Sink { answer: Some(answer), host, port } => answer(host, *port, &self.plain),
            Purpose::Sink { .. } => Response::HangUp,
        };
        match response {
            Response::Send(bytes) => _ = self.send(&bytes),
            Response::HangUp => {}
            Response::Stall => {
                self.is_stalling = true;
                return true;
            }
        }
        let _ = self.stream.shutdown(Shutdown::Both);
        false
    }

    fn read(&mut self, authority: &Arc<Authority>) -> io::Result<()> {
        let mut buffer = [0; 16 << 10];
        while self.plain.len() < MAX_BYTES && self.wire_bytes < MAX_WIRE_BYTES {
            let length = self.stream.read(&mut buffer)?;
            let bytes = &buffer[..length];
            if bytes.is_empty() {
                break;
            }
            if let (0, [0x16, 0x03, ..], Purpose::Sink { host, .. }) =
                (self.wire_bytes, bytes, &self.purpose)
            {
                self.tls = Some(Box::new(authority.accept(host)?));
            }
            self.wire_bytes += length;
            match &mut self.tls {
                Some(session) => tls::decrypt(session, bytes, &mut self.stream, &mut self.plain)?,
                None => self.plain.extend(bytes),
            }
            (self.progress, self.last_heard) = (http::progress(&self.plain), Instant::now());
        }
        Ok(())
    }

    fn plain_response(&self, body: &str) -> Vec<u8> {
        let head = format!(
            "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
            body.len()
        );
        let body = if self.plain.starts_with(b"HEAD ") { "" } else { body };
        (head + body).into_bytes()
    }

    fn send(&mut self, response: &[u8]) -> io::Result<()> {
        self.stream.set_nonblocking(false)?;
        self.stream.set_write_timeout(Some(PAUSE))?;
        let Some(session) = &mut self.tls else { return self.stream.write_all(response) };
        session.set_buffer_limit(None);
        session.writer().write_all(response)?;
        session.send_close_notify();
        while session.wants_write() && session.write_tls(&mut self.stream)? > 0 {}
        Ok(())
    }

    /// Reports everything so far if any of it is new, so that no marker is cut in two.
    pub fn report(&mut self, log: &mut Log) {
        if std::mem::replace(&mut self.reported, self.plain.len()) == self.plain.len() {
            return;
        }
        let bytes = self.plain[..self.plain.len().min(MAX_BYTES)].to_vec();
        match &self.purpose {
            Purpose::Sink { host, port, .. } => {
                log.push(Class::Payload, Event::Sent { host: host.clone(), port: *port, bytes })
            }
            Purpose::Decoy(_) => log.push(Class::Decoy, Event::DecoyRequest { bytes }),
        }
    }
}
