//! An audit in each format.

use std::path::Path;

use clap::ValueEnum;
use serde::Serialize;
use verdict_eval::audit::{Audit, Mention, Server, State, Surroundings};
use verdict_report::overview::{self, Line, Risk};
use verdict_report::terminal::table::{self, Row, Standing};
use verdict_report::{Report, terminal};

use super::approval::Approval;
use super::totals;
use crate::exit::Failure;
use crate::output;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Markdown,
    Sarif,
    Html,
}

pub struct Shown<'a> {
    pub audit: &'a Audit,
    pub approval: &'a Approval,
    pub surroundings: &'a Surroundings,
    pub is_list: bool,
    pub is_verbose: bool,
}

/// What `--format json` prints.
#[derive(Serialize)]
struct Document<'a> {
    servers: Vec<Listing<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    clients: Vec<totals::Total>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unreadable: Vec<Unreadable<'a>>,
}

/// One entry of one configuration.
#[derive(Serialize)]
struct Listing<'a> {
    name: &'a str,
    source: String,
    target: Option<&'a str>,
    /// Why it is not run.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    /// The registry whose report it is, if it was not run here.
    #[serde(skip_serializing_if = "Option::is_none")]
    published_by: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    risks: Vec<Risk>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    differences: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    facts: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unapproved: Vec<String>,
    /// Absent under `--list`, and null for a server that was not run.
    #[serde(skip_serializing_if = "Option::is_none")]
    report: Option<Option<&'a Report>>,
}

#[derive(Serialize)]
struct Unreadable<'a> {
    source: &'a str,
    reason: String,
}

impl Shown<'_> {
    pub fn render(&self, format: Format) -> Result<String, Failure> {
        let servers = &self.audit.servers;
        let lines: Vec<_> = servers.iter().map(|server| self.line(server)).collect();
        let totals: Vec<_> = totals::of(self.audit).iter().map(totals::Total::sentence).collect();
        Ok(match format {
            Format::Json => output::json(&self.document())?,
            _ if lines.is_empty() => String::new(),
            Format::Text => {
                let options = output::stdout_options(false);
                let reports = servers.iter().filter_map(Server::report).filter(|_| self.is_verbose);
                let reports = reports.map(|report| terminal::report(report, None, options) + "\n");
                reports.collect::<String>() + &table::text(&lines, &totals, options)
            }
            Format::Markdown => overview::markdown(&lines, &totals),
            Format::Html => overview::html(&lines, &totals),
            Format::Sarif => overview::sarif(&lines, &totals).map_err(Failure::machine)?,
        })
    }

    fn document(&self) -> Document<'_> {
        let mut servers = Vec::new();
        for server in &self.audit.servers {
            servers.extend(server.entries.iter().map(|entry| Listing {
                name: &entry.name,
                source: entry.source.display().to_string(),
                target: server.target.as_deref(),
                reason: match standing(server) {
                    Standing::Disabled => Some("it is disabled"),
                    Standing::NotRun(reason) => Some(reason),
                    _ => None,
                },
                published_by: server.published_by.as_deref(),
                risks: server.risks(Some(entry)),
                differences: server.differences(),
                facts: server.report().and_then(overview::facts),
                unapproved: self.approval.objections(server),
                report: (!self.is_list).then(|| server.report()),
            }));
        }
        let unreadable = self.audit.unreadable.iter();
        let unreadable =
            unreadable.map(|e| Unreadable { source: &e.name, reason: e.problem.to_string() });
        Document { servers, clients: totals::of(self.audit), unreadable: unreadable.collect() }
    }

    fn line<'a>(&self, server: &'a Server) -> Line<'a> {
        let Surroundings { home, folder, .. } = self.surroundings;
        let first = &server.entries[0];
        let source = |entry: &Mention| {
            let path = match home.as_ref().and_then(|home| entry.source.strip_prefix(home).ok()) {
                Some(inside) => Path::new("~").join(inside),
                None => entry.source.clone(),
            };
            let is_alias = entry.name != first.name;
            let alias = if is_alias { format!(" as {}", entry.name) } else { String::new() };
            format!("{}{alias}", path.display())
        };
        let mut sources: Vec<_> = server.entries.iter().map(source).collect();
        sources.dedup();
        let mut line = Line::new(Row {
            name: &first.name,
            target: server.target.as_deref().unwrap_or_default(),
            sources,
            standing: standing(server),
            published_by: server.published_by.as_deref(),
        });
        line.risks = server.risks(None);
        line.differences = server.differences();
        line.unapproved = self.approval.objections(server);
        line.location =
            first.source.strip_prefix(folder).unwrap_or(&first.source).display().to_string();
        line
    }
}

fn standing(server: &Server) -> Standing<'_> {
    match &server.state {
        State::Waiting => Standing::Listed,
        State::Disabled => Standing::Disabled,
        State::NotRun(reason) | State::Failed(reason) => Standing::NotRun(reason),
        State::Evaluated(report) => Standing::Evaluated(report),
    }
}
