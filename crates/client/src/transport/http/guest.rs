//! How we behave at a server that nobody has vouched for: we say who sent us, take our time, and
//! connect only to a public address.

use std::io;
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::{ClientBuilder, Url};

use crate::lock;

const BETWEEN_REQUESTS: Duration = Duration::from_millis(500);
pub(super) const NOT_PUBLIC: &str = "its address is not public";

pub(super) type Lookup = fn(&str) -> io::Result<Vec<SocketAddr>>;

#[derive(Debug)]
pub(super) struct Guest {
    /// Where a server's owner can read who is calling.
    sender: String,
    lookup: Lookup,
    next_turn: Mutex<Instant>,
}

impl Guest {
    pub fn new(sender: &str, lookup: Lookup) -> Self {
        Self { sender: sender.to_owned(), lookup, next_turn: Mutex::new(Instant::now()) }
    }

    /// A proxy would look the name up itself, so none is used.
    pub fn restrain(&self, builder: ClientBuilder) -> ClientBuilder {
        let agent = format!("mcp-verdict/{} (+{})", env!("CARGO_PKG_VERSION"), self.sender);
        builder.user_agent(agent).no_proxy().dns_resolver(PublicOnly(self.lookup))
    }

    /// An address in the URL itself passes no resolver.
    pub fn may_visit(url: &Url) -> bool {
        let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        host.parse().ok().is_none_or(is_public)
    }

    /// When the next request may go.
    pub fn take_turn(&self) -> Instant {
        let mut next = lock(&self.next_turn);
        let turn = Instant::now().max(*next);
        *next = turn + BETWEEN_REQUESTS;
        turn
    }
}

pub(super) fn system_lookup(name: &str) -> io::Result<Vec<SocketAddr>> {
    Ok((name, 0).to_socket_addrs()?.collect())
}

/// The addresses that it checks are the very ones that are dialled, for each new connection.
struct PublicOnly(Lookup);

impl Resolve for PublicOnly {
    fn resolve(&self, name: Name) -> Resolving {
        let lookup = self.0;
        Box::pin(async move {
            let found = tokio::task::spawn_blocking(move || lookup(name.as_str())).await??;
            match found.iter().all(|address| is_public(address.ip())) {
                true => Ok(Box::new(found.into_iter()) as Addrs),
                false => Err(NOT_PUBLIC.into()),
            }
        })
    }
}

/// By IANA's lists of special addresses.
fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => !matches!(
            address.octets(),
            [0 | 10 | 127 | 224.., ..]
                | [100, 64..=127, ..]
                | [169, 254, ..]
                | [172, 16..=31, ..]
                | [192, 168, ..]
                | [192, 0, 0 | 2, _]
                | [192, 88, 99, _]
                | [198, 18 | 19, ..]
                | [198, 51, 100, _]
                | [203, 0, 113, _]
        ),
        IpAddr::V6(address) => match address.segments() {
            [0x2001, ..0x200 | 0xdb8, ..] | [0x2002, ..] => false,
            [first, ..] => (0x2000..0x3fff).contains(&first),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_open_internet_is_public() {
        let is = |text: &str| is_public(text.parse().unwrap());
        let special = "0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.2 169.254.1.1 172.31.0.1 192.168.0.1 \
                       198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 ::ffff:10.0.0.1 64:ff9b::a00:1 \
                       2002:a00:1:: 2001::1 fc00::1 fe80::1 ff02::1";
        special.split_whitespace().for_each(|address| assert!(!is(address), "{address}"));
        assert!(["100.128.0.1", "172.32.0.1", "2a00::1"].into_iter().all(is));
    }

    #[test]
    fn requests_take_turns() {
        let guest = Guest::new("https://registry.test", system_lookup);
        let first = guest.take_turn();
        assert!(guest.take_turn() >= first + BETWEEN_REQUESTS);
    }
}
