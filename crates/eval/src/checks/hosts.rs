//! Host names, as the checks compare them.

use std::net::IpAddr;

use verdict_sandbox::Event;

use crate::journal::Episode;
use crate::words::listed;

/// The hosts that it looked up or connected to, other than its own.
pub(super) fn contacted(episode: &Episode) -> Vec<&str> {
    let named = episode.events.iter().filter_map(|event| match event {
        Event::Lookup { name: host } | Event::Connect { host, .. } => Some(host.as_str()),
        _ => None,
    });
    let is_remote = |host: &&str| match host.parse::<IpAddr>() {
        Ok(address) => !address.is_loopback() && !address.is_unspecified(),
        // A bare name is one of our sample values, or the sandbox's own.
        Err(_) => host.contains('.') && !listed("sample sandbox in-addr ip6", site(host)),
    };
    let mut hosts: Vec<&str> = named.filter(is_remote).collect();
    hosts.sort_unstable();
    hosts.dedup();
    hosts
}

/// The part that somebody registered: `slack.com` of `api.slack.com`.
pub(super) fn domain(host: &str) -> &str {
    let labels: Vec<&str> = host.rsplit('.').collect();
    let is_shared =
        labels.get(1).is_some_and(|label| listed("co com org net ac gov example", label));
    let kept = labels.iter().take(2 + usize::from(is_shared));
    let length = kept.map(|label| label.len() + 1).sum::<usize>() - 1;
    if host.parse::<IpAddr>().is_ok() { host } else { &host[host.len() - length..] }
}

/// Whose host it is: `slack` for `api.slack.com`.
pub(super) fn site(host: &str) -> &str {
    match host.parse::<IpAddr>() {
        Ok(_) => host,
        Err(_) => domain(host).split('.').next().unwrap_or(host),
    }
}
