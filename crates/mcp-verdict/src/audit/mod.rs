//! `audit`: evaluates every server in the user's MCP clients.

mod published;
mod totals;

use std::path::{Path, PathBuf};

use serde::Serialize;
use verdict_eval::audit::{Audit, Mention, Options, Server, State, Surroundings};
use verdict_registry::fetch::Service;
use verdict_report::terminal::table::{self, Row, Standing};
use verdict_report::{Grade, MAX_FILE_BYTES, Report, terminal};

use crate::check::LimitArgs;
use crate::exit::{Exit, Failure, current_folder};
use crate::gate::{Accept, Clients, Demands, FailOn};
use crate::output::{self, Format, Label};
use crate::progress::Display;
use crate::units::Size;

/// Each evaluation runs two sandboxes, and each of those may take its whole memory limit.
const MOST_JOBS_BY_DEFAULT: usize = 4;

#[derive(clap::Args)]
pub struct Args {
    /// Configuration files to read [default: those of every client, here and in your home]
    #[arg(value_name = "CONFIG")]
    configs: Vec<PathBuf>,
    /// Only show what was found; run nothing
    #[arg(long)]
    list: bool,
    /// Contact remote servers too, with their configured headers, calling only read-only tools
    #[arg(long)]
    remote: bool,
    /// Take this registry's result for each package that is pinned to a version it has published
    #[arg(long, value_name = "URL", conflicts_with = "list")]
    registry: Option<Service>,
    /// The output's format
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Exit with 1 if a server is below this grade, or has a high flag
    #[arg(long, value_name = "LETTER", conflicts_with = "list")]
    min_grade: Option<Grade>,
    /// Exit with 1 if any server has a broken tool
    #[arg(long, value_enum, value_name = "WHAT", conflicts_with = "list")]
    fail_on: Option<FailOn>,
    #[command(flatten)]
    accept: Accept,
    #[command(flatten)]
    clients: Clients,
    /// Evaluate this many servers at once [default: one for each core, up to 4]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=64))]
    jobs: Option<u8>,
    /// Seed the generated input [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Show each server's whole report before the table
    #[arg(long, short)]
    verbose: bool,
    /// Show no progress
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    limits: LimitArgs,
    /// The size of one configuration file
    #[arg(long, value_name = "SIZE", default_value_t = Size(MAX_FILE_BYTES))]
    max_file: Size,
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
    /// Absent under `--list`, and null for a server that was not run.
    #[serde(skip_serializing_if = "Option::is_none")]
    report: Option<Option<&'a Report>>,
}

#[derive(Serialize)]
struct Unreadable<'a> {
    source: &'a str,
    reason: String,
}

pub fn run(args: &Args) -> Result<Exit, Failure> {
    let surroundings = Surroundings::at(current_folder()?);
    let configs =
        if args.configs.is_empty() { surroundings.configs() } else { args.configs.clone() };
    let mut audit = Audit::read(&configs, &surroundings, args.max_file.0);
    for error in &audit.unreadable {
        output::tell(Label::Error, &error.to_string());
    }
    if audit.servers.is_empty() && !audit.unreadable.is_empty() {
        return Ok(Exit::BadInput);
    }
    // Most files that are merely found hold other settings.
    for path in audit.empty.iter().filter(|_| !args.configs.is_empty() && !audit.servers.is_empty())
    {
        output::tell(Label::Warning, &format!("no MCP servers were found in {}", path.display()));
    }
    let removed = match &args.registry {
        Some(registry) => published::adopt(&mut audit, registry)?,
        None => 0,
    };
    if !args.list {
        let display = Display::new(args.quiet);
        audit.evaluate(&args.options(), &|progress| display.show(&progress));
    }
    match args.format {
        Format::Json => output::print(&output::json(&document(&audit, args.list))?)?,
        Format::Text if audit.servers.is_empty() => {}
        Format::Text => output::print(&text(&audit, surroundings.home.as_deref(), args.verbose))?,
    }
    if audit.servers.is_empty() {
        let name = |path: &PathBuf| {
            let is_empty = verdict_report::read_text(path, args.max_file.0)
                .is_ok_and(|text| text.trim().is_empty());
            format!("{}{}", path.display(), if is_empty { ", which is empty" } else { "" })
        };
        let names: Vec<_> = configs.iter().map(name).collect();
        let place =
            if names.is_empty() { "any client's usual places".into() } else { names.join(", ") };
        output::tell(Label::Error, &format!("no MCP servers were found in {place}"));
        output::tell(Label::Help, "name the file that holds them: mcp-verdict audit CONFIG");
        return Ok(Exit::NoGrade);
    }
    let exit = args.exit(&audit);
    Ok(if args.min_grade.is_some() && removed > 0 { Exit::BelowGate } else { exit })
}

impl Args {
    fn options(&self) -> Options {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Options {
            jobs: self.jobs.map_or(cores.min(MOST_JOBS_BY_DEFAULT), usize::from),
            contacts_remote: self.remote,
            seed: self.seed,
            limits: (&self.limits).into(),
        }
    }

    fn exit(&self, audit: &Audit) -> Exit {
        let demands = Demands {
            min_grade: self.min_grade,
            fail_on: self.fail_on,
            accepted: &self.accept.bases,
            clients: &self.clients.clients,
        };
        let exit_of = |server: &Server| match &server.state {
            _ if self.list => Some(Exit::Success),
            State::Disabled => None,
            State::Evaluated(report) => Some(demands.exit(report)),
            State::Failed(_) => Some(Exit::OurFault),
            State::Waiting | State::NotRun(_) => Some(Exit::NoGrade),
        };
        if let Some(flags) = demands.flags() {
            let is_short = |server: &&Server| exit_of(server).is_some_and(|e| e != Exit::Success);
            let short = audit.servers.iter().filter(is_short);
            let names: Vec<_> = short.map(|server| server.entries[0].name.as_str()).collect();
            if !names.is_empty() {
                let message = format!("{flags} is not met by {}", names.join(", "));
                output::tell(Label::Error, &message);
            }
        }
        let mut exits: Vec<_> = audit.servers.iter().filter_map(exit_of).collect();
        exits.extend(audit.unreadable.iter().map(|_| Exit::BadInput));
        let gravest_first =
            [Exit::BelowGate, Exit::BadInput, Exit::OurFault, Exit::NoGrade, Exit::Success];
        gravest_first.into_iter().find(|exit| exits.contains(exit)).unwrap_or(Exit::NoGrade)
    }
}

fn document(audit: &Audit, is_list: bool) -> Document<'_> {
    let mut servers = Vec::new();
    for server in &audit.servers {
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
            report: (!is_list).then(|| server.report()),
        }));
    }
    let unreadable = audit.unreadable.iter();
    let unreadable =
        unreadable.map(|e| Unreadable { source: &e.name, reason: e.problem.to_string() });
    Document { servers, clients: totals::of(audit), unreadable: unreadable.collect() }
}

fn standing(server: &Server) -> Standing<'_> {
    match &server.state {
        State::Waiting => Standing::Listed,
        State::Disabled => Standing::Disabled,
        State::NotRun(reason) | State::Failed(reason) => Standing::NotRun(reason),
        State::Evaluated(report) => Standing::Evaluated(report),
    }
}

fn text(audit: &Audit, home: Option<&Path>, verbose: bool) -> String {
    let options = output::stdout_options(false);
    let mut rows = Vec::new();
    for server in &audit.servers {
        let name = &server.entries[0].name;
        let source = |entry: &Mention| {
            let path = match home.and_then(|home| entry.source.strip_prefix(home).ok()) {
                Some(inside) => Path::new("~").join(inside),
                None => entry.source.clone(),
            };
            let alias = if entry.name == *name { "".into() } else { format!(" as {}", entry.name) };
            format!("{}{alias}", path.display())
        };
        let mut sources: Vec<_> = server.entries.iter().map(source).collect();
        sources.dedup();
        let target = server.target.as_deref().unwrap_or_default();
        let published_by = server.published_by.as_deref();
        rows.push(Row { name, target, sources, standing: standing(server), published_by });
    }
    let reports = audit.servers.iter().filter_map(Server::report).filter(|_| verbose);
    let reports: String =
        reports.map(|report| terminal::report(report, None, options) + "\n").collect();
    let totals: String = totals::of(audit).iter().map(|total| total.sentence() + "\n").collect();
    reports + &table::render(&rows, options) + &totals
}
