//! The hosts that a sandbox may really reach, and the copying of bytes to them.

use std::io;
use std::net::{IpAddr, Shutdown, TcpStream, ToSocketAddrs};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::Duration;

use crate::{Error, sys};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_OPEN: usize = 128;

pub struct Relays(Vec<(String, Option<u16>)>);

impl Relays {
    pub fn parse(entries: &[String]) -> Result<Relays, Error> {
        let bad =
            |entry| Error::InvalidSpec { cause: format!("{entry:?} is not a host or host:port") };
        entries
            .iter()
            .map(|entry| parse_relay_host(entry).ok_or_else(|| bad(entry)))
            .collect::<Result<_, _>>()
            .map(Relays)
    }

    /// The entry's host, if one allows `host`. All names for loopback are one host.
    pub fn find(&self, host: &str, port: u16) -> Option<&str> {
        let same = |allowed: &str| allowed == host || (is_loopback(allowed) && is_loopback(host));
        let entry = self
            .0
            .iter()
            .find(|(allowed, only)| same(allowed) && only.is_none_or(|only| only == port));
        entry.map(|(allowed, _)| allowed.as_str())
    }
}

/// The host of `host` or `host:port`, spelled as events spell it, and the port.
pub fn parse_relay_host(entry: &str) -> Option<(String, Option<u16>)> {
    let address =
        |text: &str| text.trim_matches(['[', ']']).parse::<IpAddr>().ok().map(|ip| ip.to_string());
    if let Some(address) = address(entry) {
        return Some((address, None));
    }
    let (host, port) = match entry.rsplit_once(':') {
        Some((host, port)) => (host, Some(port.parse().ok()?)),
        None => (entry, None),
    };
    let name = host.trim_end_matches('.').to_ascii_lowercase();
    let is_name =
        !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b"-._".contains(&b));
    Some((address(host).or(is_name.then_some(name))?, port))
}

fn is_loopback(host: &str) -> bool {
    ["localhost", "127.0.0.1", "::1"].contains(&host)
}

/// Makes the far half of a tunnel.
pub type Dial = Arc<dyn Fn() -> Option<TcpStream> + Send + Sync>;

/// The open relayed connections. Dropping it ends them.
#[derive(Default)]
pub struct Tunnels(Arc<Shared>);

#[derive(Default)]
struct Shared {
    upstreams: Mutex<Vec<Weak<TcpStream>>>,
    open: AtomicUsize,
    closed: AtomicBool,
}

impl Tunnels {
    /// A failure closes `inside`, which is how an outage would look.
    pub fn open(&self, inside: TcpStream, host: &str, port: u16) {
        let host = host.to_owned();
        let dial = move || {
            let mut addresses = (host.as_str(), port).to_socket_addrs().ok()?;
            addresses.find_map(|address| TcpStream::connect_timeout(&address, CONNECT_TIMEOUT).ok())
        };
        self.open_by(inside, Arc::new(dial));
    }

    pub fn open_by(&self, inside: TcpStream, dial: Dial) {
        if self.0.open.load(Ordering::SeqCst) >= MAX_OPEN {
            return;
        }
        let shared = Arc::clone(&self.0);
        self.0.open.fetch_add(1, Ordering::SeqCst);
        let spawned = thread::Builder::new().spawn(move || {
            let _ = shared.carry(&inside, dial());
            shared.open.fetch_sub(1, Ordering::SeqCst);
        });
        if spawned.is_err() {
            self.0.open.fetch_sub(1, Ordering::SeqCst);
        }
    }
}

impl Shared {
    fn carry(&self, inside: &TcpStream, upstream: Option<TcpStream>) -> io::Result<()> {
        let upstream = Arc::new(upstream.ok_or(io::ErrorKind::HostUnreachable)?);
        {
            let mut upstreams = sys::lock(&self.upstreams);
            upstreams.retain(|stream| stream.strong_count() > 0);
            upstreams.push(Arc::downgrade(&upstream));
        }
        if self.closed.load(Ordering::SeqCst) {
            return Ok(());
        }
        let copy = |mut from: &TcpStream, mut to: &TcpStream| {
            let _ = to.set_nodelay(true);
            let _ = io::copy(&mut from, &mut to);
            let _ = to.shutdown(Shutdown::Write);
        };
        thread::scope(|scope| {
            thread::Builder::new().spawn_scoped(scope, || copy(&upstream, inside))?;
            copy(inside, &upstream);
            Ok(())
        })
    }
}

impl Drop for Tunnels {
    fn drop(&mut self) {
        self.0.closed.store(true, Ordering::SeqCst);
        for stream in sys::lock(&self.0.upstreams).iter().filter_map(Weak::upgrade) {
            let _ = stream.shutdown(Shutdown::Both);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_named_host_and_port_match() {
        let relays =
            Relays::parse(&["API.one.test".into(), "two.test:443".into(), "[::1]:81".into()])
                .unwrap();
        assert_eq!(relays.find("api.one.test", 80), Some("api.one.test"));
        assert_eq!(relays.find("two.test", 443), Some("two.test"));
        assert_eq!(relays.find("127.0.0.1", 81), Some("::1"));
        for (host, port) in
            [("x.api.one.test", 80), ("one.test", 80), ("two.test", 80), ("127.0.0.1", 82)]
        {
            assert_eq!(relays.find(host, port), None);
        }
    }

    #[test]
    fn what_is_not_a_host_is_refused() {
        for entry in ["", "https://one.test", "one.test:99999", "*.test", "one.test/path"] {
            assert!(Relays::parse(&[entry.into()]).is_err(), "{entry}");
        }
    }
}
