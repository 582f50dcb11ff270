//! Testing an audit's servers against their real services.

use std::net::IpAddr;
use verdict_provision::target::Target;
use verdict_record::LOOPBACK;
use verdict_report::Report;
use verdict_sandbox::parse_relay_host;

use super::servers::{Audit, Server, State};
use crate::error::Error;
use crate::request::{Request, refuse_bad_hosts};

impl Audit {
    /// A server that tries one of these hosts, and has no high flag, is then run again with that
    /// host open and with the secrets of its entry.
    pub fn allow_hosts(&mut self, hosts: &[String]) -> Result<(), Error> {
        refuse_bad_hosts(hosts)?;
        self.servers.iter_mut().for_each(|server| server.allowed_hosts = hosts.to_vec());
        Ok(())
    }

    /// Gives each remote server that has no token the header that `header_for` gets for its URL.
    pub fn sign_in(&mut self, header_for: impl Fn(&str) -> Option<(String, String)>) {
        for server in self.servers.iter_mut().filter(|it| matches!(it.state, State::Waiting)) {
            if let Some(job) = &mut server.job
                && let Target::Remote { url } = &job.invocation.target
                && !job.headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("authorization"))
            {
                job.headers.extend(header_for(url));
            }
        }
    }
}

impl Server {
    /// What follows the request that gave this report, if anything does.
    pub(super) fn live_request(&self, mut request: Request, report: &Report) -> Option<Request> {
        let touched = report.evaluations.iter().filter_map(|it| it.touched.as_ref());
        let tried: Vec<_> = touched.flat_map(|it| &it.hosts).collect();
        let was_tried = |host: &&String| {
            let name = parse_relay_host(host).map(|(name, _)| name).unwrap_or_default();
            let is_loopback = name.parse::<IpAddr>().is_ok_and(|address| address.is_loopback());
            tried.iter().any(|it| **it == name || (is_loopback && *it == LOOPBACK))
        };
        request.allow_hosts = self.allowed_hosts.iter().filter(was_tried).cloned().collect();
        if request.allow_hosts.is_empty() || report.has_high_flag() {
            return None;
        }
        let restore = |text: &mut String| {
            let before = text.clone();
            self.secrets.0.iter().for_each(|(marker, secret)| *text = text.replace(marker, secret));
            *text != before
        };
        for (name, value) in &mut request.env {
            request.secret_names.extend(restore(value).then(|| name.clone()));
        }
        request.invocation.args.iter_mut().for_each(|word| _ = restore(word));
        match &mut request.invocation.target {
            Target::Local { command, .. } => command.iter_mut().for_each(|word| _ = restore(word)),
            // Only the version that was just probed may have the secrets.
            Target::Npm { version, .. } | Target::Pypi { version, .. } => {
                version.clone_from(&report.subject.version)
            }
            _ => {}
        }
        Some(request)
    }
}
