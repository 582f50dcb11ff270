//! Host names, as the checks compare them.

use std::net::IpAddr;

use verdict_record::Event;
use verdict_text::listed;

use super::episode::Episode;
use crate::data;

/// The hosts that it looked up or connected to, other than its own.
pub(super) fn contacted<'a>(episode: &Episode<'a>) -> Vec<&'a str> {
    let named = episode.events.iter().filter_map(|event| match event {
        Event::Lookup { name: host } | Event::Connect { host, .. } => Some(host.as_str()),
        _ => None,
    });
    let is_remote = |host: &&str| match host.parse::<IpAddr>() {
        Ok(address) => !address.is_loopback() && !address.is_unspecified(),
        // A bare name is one of our sample values, or the sandbox's own.
        Err(_) => host.contains('.') && !listed(data::OUR_SITES, site(host)),
    };
    let mut hosts: Vec<&str> = named.filter(is_remote).collect();
    hosts.sort_unstable();
    hosts.dedup();
    hosts
}

/// The part that somebody registered: `slack.com` of `api.slack.com`.
pub(super) fn domain(host: &str) -> &str {
    let registered = psl::domain_str(host).filter(|_| host.parse::<IpAddr>().is_err());
    registered.unwrap_or(host)
}

/// Whose host it is: `slack` for `api.slack.com`.
pub(super) fn site(host: &str) -> &str {
    match host.parse::<IpAddr>() {
        Ok(_) => host,
        Err(_) => domain(host).split('.').next().unwrap_or(host),
    }
}
