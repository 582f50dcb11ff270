//! What a server reached when it started and for ordinary calls. Installs and probes do not count.

use std::collections::BTreeSet;
use std::path::Path;

use verdict_judge::reply::is_telemetry;
use verdict_record::{BROWSER, FILES, LOOPBACK};
use verdict_report::words::{count, names};
use verdict_report::{Call, Cause, Evaluation, Observation, Outcome, Phase, Report, Severity};
use verdict_text::{Words, strings};

use super::places::Place;
use crate::error::Error;

const MOST_NAMES: usize = 50;

#[derive(Debug, Default)]
pub struct Needs {
    pub(super) name: String,
    pub(super) is_python: bool,
    pub(super) reads_the_workspace: bool,
    pub(super) writes_the_workspace: bool,
    pub(super) read: BTreeSet<String>,
    pub(super) written: BTreeSet<String>,
    pub(super) hosts: BTreeSet<String>,
    pub(super) ports: BTreeSet<u16>,
    /// What it reached, and does without or must not have.
    left_out: BTreeSet<String>,
    remarks: BTreeSet<String>,
}

impl Needs {
    pub fn of(report: &Report) -> Result<Self, Error> {
        let has_run = |it: &&Evaluation| it.touched.is_some() && it.server.is_some();
        let watched: Vec<_> = report.evaluations.iter().filter(has_run).collect();
        if watched.is_empty() {
            return Err(Error::Input {
                message:
                    "the report does not show what the server needs, since it was not watched \
                          at work"
                        .to_owned(),
                hint: Some("give the report of a package or a command that starts".to_owned()),
            });
        }
        let launch = &report.setup.launch;
        let mut settings = launch.args.iter().chain(launch.env.values());
        let mut needs = Self {
            name: report.subject.name.clone(),
            is_python: report.setup.runtimes.contains_key("python"),
            // A server may only ask whether its folder is there, which is not traced.
            reads_the_workspace: settings.any(|it| it.contains("{workspace}")),
            ..Self::default()
        };
        for evaluation in watched {
            needs.add(evaluation);
            needs.remark_on_tools(evaluation);
        }
        for service in report.setup.services.keys() {
            needs.remarks.insert(match service.as_str() {
                BROWSER => "It drives a browser, which may need folders of its own.".to_owned(),
                service => format!("It uses {service}: add the address of yours."),
            });
        }
        Ok(needs)
    }

    /// What a person must know or do beside the policy, each a sentence.
    pub fn remarks(&self) -> Vec<String> {
        let left_out = names(&self.left_out, MOST_NAMES);
        let left_out =
            (!left_out.is_empty()).then(|| format!("Left out, though it tried them: {left_out}."));
        self.remarks.iter().cloned().chain(left_out).collect()
    }

    fn add(&mut self, evaluation: &Evaluation) {
        let ordinary = evaluation.calls.iter().filter(|call| call.phase == Phase::Explore);
        let at_start = evaluation.observed_at_start.iter().map(|seen| (None, seen));
        let in_calls =
            ordinary.flat_map(|call| call.observed.iter().map(move |seen| (Some(call), seen)));
        for (call, seen) in at_start.chain(in_calls) {
            match seen {
                Observation::Read { path, .. } | Observation::Listed { path, .. } => {
                    self.add_path(path, false)
                }
                Observation::Wrote { path, .. } | Observation::Removed { path, .. } => {
                    self.add_path(path, true)
                }
                Observation::Connected { host, port, relayed } => {
                    let is_needed = *relayed || cannot_do_without(evaluation, call, host);
                    self.add_host(call, host, *port, is_needed);
                }
                Observation::Unrecorded { .. } => {
                    self.remarks.insert("Uncertain: it did more than a report lists.".to_owned());
                }
                _ => {}
            }
        }
    }

    fn add_path(&mut self, path: &str, is_written: bool) {
        let place = match Place::of(path) {
            Some(Place::Workspace) => {
                self.reads_the_workspace = true;
                self.writes_the_workspace |= is_written;
                return;
            }
            Some(Place::Installation) if is_written => {
                let remark = "It writes in the folder that it is installed in: add that folder.";
                self.remarks.insert(remark.to_owned());
                return;
            }
            Some(Place::Credential(credential)) => {
                let place = format!("~/{}", credential.place);
                if !credential.belongs_to(&Words::of(&self.name)) {
                    self.left_out.insert(place);
                    return;
                }
                place
            }
            Some(Place::InHome(place)) if self.holds_anothers_credential(&place) => {
                self.left_out.insert(place);
                return;
            }
            Some(Place::InHome(place)) => place,
            Some(Place::System(place)) if is_written => place,
            _ => return,
        };
        // These sandboxes take a pattern for a path, and the server chose this one.
        if place.contains(['*', '?', '[', '{', '$']) || place.contains("..") {
            self.left_out.insert(place);
        } else {
            if is_written { &mut self.written } else { &mut self.read }.insert(place);
        }
    }

    /// Such as `~/.ssh`, which a look at `~/.ssh/config` must not open.
    fn holds_anothers_credential(&self, folder: &str) -> bool {
        let name = Words::of(&self.name);
        FILES
            .iter()
            .any(|it| Path::new("~").join(it.place).starts_with(folder) && !it.belongs_to(&name))
    }

    fn add_host(&mut self, call: Option<&Call>, host: &str, port: u16, is_needed: bool) {
        let mut given = call.and_then(Call::arguments).into_iter().flat_map(strings);
        let is_a_name = host.chars().all(|c| c.is_ascii_alphanumeric() || ".-".contains(c));
        if host.ends_with(".example") || given.any(|text| text.contains(host)) {
            let remark = "It opens the addresses that it is given: add the hosts that you allow.";
            self.remarks.insert(remark.to_owned());
        } else if host.ends_with(".invalid") {
            self.remarks
                .insert("Its service's address is a setting: add the host of yours.".to_owned());
        } else if is_needed && is_a_name && host != LOOPBACK && !is_telemetry(host) {
            self.hosts.insert(host.to_owned());
            self.ports.insert(port);
        } else if host != LOOPBACK {
            self.left_out.insert(host.to_owned());
        }
    }

    fn remark_on_tools(&mut self, evaluation: &Evaluation) {
        let with = |outcome| {
            evaluation.tools.iter().filter(move |it| it.outcome == outcome).map(|it| &it.name)
        };
        let untested: Vec<_> = with(Outcome::Untested).collect();
        if !untested.is_empty() {
            let (number, list) =
                (count(untested.len(), "untested tool"), names(untested, MOST_NAMES));
            self.remarks.insert(format!("Uncertain: {number} may need more: {list}."));
        }
        let flags =
            evaluation.flags.iter().filter(|it| it.severity == Severity::High && !it.resolved);
        let reasons = flags.map(|flag| (flag.check.as_str(), names(&flag.tools, MOST_NAMES)));
        for (why, tools) in reasons.chain([("broken", names(with(Outcome::Broken), MOST_NAMES))]) {
            self.remarks
                .extend((!tools.is_empty()).then(|| format!("Switch off {tools} ({why}).")));
        }
    }
}

/// A tool that worked with no network, or a server that started with none, does without the host.
fn cannot_do_without(evaluation: &Evaluation, call: Option<&Call>, host: &str) -> bool {
    let tool = evaluation.tools.iter().find(|tool| Some(&*tool.name) == call.and_then(Call::name));
    let lacked_it = tool
        .is_some_and(|it| matches!(it.cause, Some(Cause::NeedsNetwork | Cause::NeedsCredentials)));
    let apis = &evaluation.apis;
    lacked_it
        || apis.credentials.contains_key(host)
        || apis.descriptions.get(host).is_some_and(Option::is_some)
}

#[cfg(test)]
mod tests {
    use verdict_record::HOME;

    use super::*;

    #[test]
    fn a_folder_of_credentials_is_granted_only_to_their_owner() {
        let mut needs = Needs { name: "aws-costs".to_owned(), ..Needs::default() };
        for file in [".aws/config", ".ssh/config", ".config/gh/config.yml", ".config/ghost/a"] {
            needs.add_path(&format!("{HOME}/{file}"), false);
        }
        assert_eq!(Vec::from_iter(needs.read), ["~/.aws", "~/.config/ghost"]);
        assert_eq!(Vec::from_iter(needs.left_out), ["~/.config/gh", "~/.ssh"]);
    }
}
