//! `audit`: evaluates every server in the user's MCP clients.

mod approval;
#[cfg(feature = "registry")]
mod published;
mod show;
mod totals;

use std::path::PathBuf;

use verdict_eval::audit::{Audit, Options, Server, State, Surroundings};
use verdict_report::{Grade, MAX_FILE_BYTES};

use self::approval::Approval;
use self::show::{Format, Shown};
use crate::check::LimitArgs;
use crate::exit::{Exit, Failure, current_folder};
use crate::gate::{Accept, Clients, Demands, FailOn};
use crate::output::{self, Label};
use crate::progress::Display;
use crate::sign_in::SignInArgs;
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
    /// Run each server that tries this host again, with the host open and its entry's real secrets
    #[arg(long, value_name = "HOST", conflicts_with = "list")]
    allow_host: Vec<String>,
    /// Take this registry's result for each package that is pinned to a version it has published
    #[arg(long, value_name = "URL", conflicts_with = "list")]
    #[cfg(feature = "registry")]
    registry: Option<verdict_registry::fetch::Service>,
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
    #[command(flatten)]
    approval: approval::Args,
    /// Evaluate this many servers at once [default: one for each core, up to 4]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=64))]
    jobs: Option<u8>,
    /// Seed the generated input [default: that of the approvals, or random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Show each server's whole report before the table
    #[arg(long, short)]
    verbose: bool,
    /// Show no progress
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    sign_in: SignInArgs,
    #[command(flatten)]
    limits: LimitArgs,
    /// The size of one configuration file
    #[arg(long, value_name = "SIZE", default_value_t = Size(MAX_FILE_BYTES))]
    max_file: Size,
}

pub fn run(args: &Args) -> Result<Exit, Failure> {
    let surroundings = Surroundings::at(current_folder()?);
    let configs =
        if args.configs.is_empty() { surroundings.configs() } else { args.configs.clone() };
    let approval = Approval::open(&args.approval, &configs)?;
    let seed = args.seed.or(approval.seed());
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
    #[cfg(feature = "registry")]
    let removed = args.registry.as_ref().map_or(Ok(0), |it| published::adopt(&mut audit, it))?;
    #[cfg(not(feature = "registry"))]
    let removed = 0;
    if !args.list {
        audit.allow_hosts(&args.allow_host)?;
        audit.sign_in(|url| args.sign_in.header(url));
        let display = Display::new(args.quiet);
        audit.evaluate(&args.options(seed), &|progress| display.show(&progress));
    }
    let shown = Shown {
        audit: &audit,
        approval: &approval,
        surroundings: &surroundings,
        is_list: args.list,
        is_verbose: args.verbose,
    };
    output::print(&shown.render(args.format)?)?;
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
    let exit = args.exit(&audit, &approval);
    let has_gate = args.min_grade.is_some() || approval.is_demanded();
    approval.write(&audit, seed)?;
    Ok(if has_gate && removed > 0 { Exit::BelowGate } else { exit })
}

impl Args {
    fn options(&self, seed: Option<u64>) -> Options {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Options {
            jobs: self.jobs.map_or(cores.min(MOST_JOBS_BY_DEFAULT), usize::from),
            contacts_remote: self.remote || self.sign_in.sign_in,
            seed,
            limits: (&self.limits).into(),
        }
    }

    fn exit(&self, audit: &Audit, approval: &Approval) -> Exit {
        let demands = Demands {
            min_grade: self.min_grade,
            fail_on: self.fail_on,
            accepted: &self.accept.bases,
            clients: &self.clients.clients,
        };
        let exit_of = |server: &Server| match &server.state {
            _ if self.list => Some(Exit::Success),
            State::Disabled => None,
            State::Failed(_) => Some(Exit::OurFault),
            _ if !approval.objections(server).is_empty() => Some(Exit::BelowGate),
            // People have decided on it, with or without a grade.
            _ if approval.is_demanded() && demands.flags().is_none() => Some(Exit::Success),
            State::Evaluated(report) => Some(demands.exit(report)),
            State::Waiting | State::NotRun(_) => Some(Exit::NoGrade),
        };
        let flags = [demands.flags(), approval.is_demanded().then(|| "--approved".to_owned())];
        if let Some(flags) = flags.into_iter().flatten().reduce(|a, b| format!("{a} {b}")) {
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
