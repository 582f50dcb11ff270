//! Who is asking, as far as rate limits care.

use std::net::{IpAddr, Ipv6Addr};

/// Who is asking, for rate limits. In a handler it is an extractor.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Client(pub IpAddr);

impl Client {
    /// One subscriber has a whole IPv6 /64.
    pub(crate) fn network(self) -> String {
        match self.0.to_canonical() {
            IpAddr::V4(address) => address.to_string(),
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).to_string(),
        }
    }
}
