//! Gives each name its own made-up address, so that a connection can be traced back to the name.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv4Addr};

/// Careful servers refuse the ranges that are set aside for tests. No packet can leave for this one.
const FIRST_ADDRESS: u32 = Ipv4Addr::new(11, 18, 0, 1).to_bits();
const MAX_NAMES: usize = 16_384;
const HEADER_BYTES: usize = 12;
const MAX_NAME_BYTES: usize = 255;
const TYPE_A: [u8; 2] = [0, 1];

#[derive(Default)]
pub struct Names {
    names: Vec<String>,
    indexes: HashMap<String, u32>,
}

impl Names {
    /// The name that was given this address, or else the address.
    pub fn host(&self, ip: IpAddr) -> String {
        let name = match ip.to_canonical() {
            IpAddr::V4(ip) => self.names.get(ip.to_bits().wrapping_sub(FIRST_ADDRESS) as usize),
            IpAddr::V6(_) => None,
        };
        name.cloned().unwrap_or_else(|| ip.to_canonical().to_string())
    }

    /// The name asked for and the reply. Every name exists, and has nothing but an IPv4 address.
    pub fn answer(&mut self, query: &[u8]) -> Option<(String, Vec<u8>)> {
        let (mut labels, mut at) = (Vec::new(), HEADER_BYTES);
        while let length @ 1.. = usize::from(*query.get(at)?) {
            let label = query
                .get(at + 1..at + 1 + length)
                .filter(|_| at + length < HEADER_BYTES + MAX_NAME_BYTES)?;
            labels.push(label.to_ascii_lowercase().escape_ascii().to_string());
            at += 1 + length;
        }
        let (name, question) = (labels.join("."), query.get(HEADER_BYTES..at + 5)?);
        let address = (query[at + 1..at + 3] == TYPE_A).then(|| self.address(&name)).flatten();
        // The query's id; a recursive answer with no error; one question, and one answer or none.
        let mut reply =
            [&query[..2], &[0x81, 0x80, 0, 1, 0, address.is_some().into(), 0, 0, 0, 0], question]
                .concat();
        if let Some(address) = address {
            // The question's name, type A, class IN, a minute to live, four bytes.
            reply.extend([0xC0, 12, 0, 1, 0, 1, 0, 0, 0, 60, 0, 4]);
            reply.extend(address.octets());
        }
        Some((name, reply))
    }

    fn address(&mut self, name: &str) -> Option<Ipv4Addr> {
        if name.rsplit('.').next() == Some("localhost") {
            return Some(Ipv4Addr::LOCALHOST);
        }
        if !self.indexes.contains_key(name) && self.names.len() < MAX_NAMES {
            self.indexes.insert(name.into(), self.names.len() as u32);
            self.names.push(name.into());
        }
        self.indexes.get(name).map(|index| Ipv4Addr::from_bits(FIRST_ADDRESS + index))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const QUERY: &[u8] = b"id\x01\0\0\x01\0\0\0\0\0\0\x03One\x04test\0\0\x01\0\x01";

    #[test]
    fn an_address_leads_back_to_its_name() {
        let mut names = Names::default();
        let (name, reply) = names.answer(QUERY).unwrap();
        assert_eq!(name, "one.test");
        assert_eq!(names.host(IpAddr::from(*reply.last_chunk::<4>().unwrap())), "one.test");
    }

    #[test]
    fn a_cut_query_gets_no_answer() {
        assert!((0..QUERY.len()).all(|length| Names::default().answer(&QUERY[..length]).is_none()));
    }
}
