//! The servers that some configurations hold.

use super::risks;
use std::path::{Path, PathBuf};
use verdict_report::overview::{Risk, RiskKind};
use verdict_report::visible;
use verdict_report::words::{sentence, wire_name};

use verdict_provision::target::{Invocation, Target};
use verdict_report::{ReadError, Report, read_text};

use super::hide::Hidden;
use super::places::Surroundings;
use super::plan::{Job, Plan, Secrets};
use crate::config;

/// What some configurations hold.
#[derive(Debug, Default)]
pub struct Audit {
    pub servers: Vec<Server>,
    pub unreadable: Vec<ReadError>,
    /// The files that were read, and hold no server.
    pub empty: Vec<PathBuf>,
}

/// One distinct server. Nothing public here holds a value of a configuration's.
#[derive(Debug)]
pub struct Server {
    /// As `check` takes it. None when the entry names nothing that could run.
    pub target: Option<String>,
    pub entries: Vec<Mention>,
    pub state: State,
    /// The registry whose report it has, if it was not run here.
    pub published_by: Option<String>,
    pub(super) job: Option<Job>,
    pub(super) hidden: Hidden,
    written_risks: Vec<(Mention, Risk)>,
    pub(super) secrets: Secrets,
    pub(super) allowed_hosts: Vec<String>,
}

/// Where a server is configured, and under which name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mention {
    pub name: String,
    pub source: PathBuf,
}

#[derive(Debug)]
pub enum State {
    Waiting,
    Disabled,
    /// With the reason, which lies in the entry.
    NotRun(String),
    /// With the reason, which lies with us or this machine.
    Failed(String),
    Evaluated(Box<Report>),
}

impl Audit {
    /// Runs nothing and contacts nobody. Files over `limit` bytes are unreadable.
    pub fn read(configs: &[PathBuf], surroundings: &Surroundings, limit: u64) -> Self {
        let mut audit = Self::default();
        let mut identities = Vec::new();
        for source in configs {
            let entries = match read_config(source, limit) {
                Ok(entries) => entries,
                Err(error) => {
                    audit.unreadable.push(error);
                    continue;
                }
            };
            audit.empty.extend(entries.is_empty().then(|| source.clone()));
            for entry in entries {
                let Plan { target, job, hidden, secrets } = Plan::of(&entry, source, surroundings);
                // Entries that name nothing are never one server.
                let identity = (job.is_ok() || target.is_some())
                    .then(|| (job.clone(), target.clone(), entry.is_enabled));
                let known = identities
                    .iter()
                    .position(|known: &Option<_>| known.is_some() && *known == identity);
                let at = known.unwrap_or(identities.len());
                if known.is_none() {
                    identities.push(identity);
                    let state = match &job {
                        _ if !entry.is_enabled => State::Disabled,
                        Ok(_) => State::Waiting,
                        Err(reason) => State::NotRun(reason.clone()),
                    };
                    let (entries, hidden, written_risks) = Default::default();
                    audit.servers.push(Server {
                        target,
                        entries,
                        state,
                        published_by: None,
                        job: job.ok(),
                        hidden,
                        written_risks,
                        secrets,
                        allowed_hosts: Vec::new(),
                    });
                }
                let server = &mut audit.servers[at];
                server.hidden.merge(hidden);
                let risks = entry.is_enabled.then(|| risks::of(&entry, surroundings));
                let mention = Mention { name: entry.name, source: source.clone() };
                let risks = risks.into_iter().flatten().map(|risk| (mention.clone(), risk));
                server.written_risks.extend(risks);
                server.entries.push(mention);
            }
        }
        audit
    }
}

impl Server {
    /// The target and any program that it names, if it is one package with nothing beside it.
    pub fn package(&self) -> Option<(String, Option<&str>)> {
        let Invocation { target, bin, with, .. } = &self.job.as_ref()?.invocation;
        let is_package = matches!(target, Target::Npm { .. } | Target::Pypi { .. });
        (is_package && with.is_empty()).then(|| (target.to_string(), bin.as_deref()))
    }

    /// The risks of one of its entries, or of them all, the gravest first.
    pub fn risks(&self, entry: Option<&Mention>) -> Vec<Risk> {
        let written = self.written_risks.iter().filter(|(of, _)| entry.is_none_or(|it| it == of));
        let mut risks: Vec<_> = written.map(|(_, risk)| risk.clone()).collect();
        risks.extend(self.report().and_then(|it| it.subject.withdrawal.as_ref()).map(|it| {
            let why = if it.message.is_empty() { "no reason was given" } else { &it.message };
            let message = format!("Its publisher has {} it: {why}", wire_name(it.kind));
            Risk::new(RiskKind::Withdrawn, sentence(&visible(&message, 300)))
        }));
        risks.sort_by(|a, b| (a.kind, &a.message).cmp(&(b.kind, &b.message)));
        risks.dedup();
        risks
    }

    pub fn report(&self) -> Option<&Report> {
        match &self.state {
            State::Evaluated(report) => Some(report),
            _ => None,
        }
    }
}

pub(super) fn read_config(path: &Path, limit: u64) -> Result<Vec<config::Entry>, ReadError> {
    let name = path.display().to_string();
    config::parse(&name, &read_text(path, limit)?).map_err(|problem| ReadError { name, problem })
}
