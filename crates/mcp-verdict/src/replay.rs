//! `replay REPORT`: makes a report's calls again, and says what differs.

use std::env;
use std::path::PathBuf;

use verdict_eval::{Difference, Replay, ReplayOptions};
use verdict_report::{MAX_FILE_BYTES, Report, visible};

use crate::check::{LimitArgs, variable};
use crate::exit::{Exit, Failure};
use crate::output::{self, Format, Label};
use crate::progress::Display;
use crate::units::Size;

const EXIT_CODES: &str = "Exit codes: 0 when every outcome is the same, 1 when one differs.";
const MOST_SHOWN: usize = 10;

#[derive(clap::Args)]
#[command(after_help = EXIT_CODES)]
pub struct Args {
    /// A report from `check --format json`; `-` reads stdin
    report: PathBuf,
    /// The server's arguments, in place of the recorded ones
    #[arg(last = true, value_name = "SERVER_ARGS")]
    rest: Vec<String>,
    /// The result's format
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Show every difference
    #[arg(long, short)]
    verbose: bool,
    /// Show no progress
    #[arg(long, short)]
    quiet: bool,
    /// Run the local command that the report names, in the sandbox and in this folder
    #[arg(long, help_heading = "Server")]
    local: bool,
    /// Set a variable, such as a secret that the report does not hold
    #[arg(long, value_name = "NAME[=VALUE]", help_heading = "Server")]
    env: Vec<String>,
    /// Let the server see this file or folder
    #[arg(long, value_name = "PATH", help_heading = "Server")]
    mount: Vec<PathBuf>,
    /// Let the server reach this host; only tools marked read-only are then called
    #[arg(long, value_name = "HOST", help_heading = "Server")]
    allow_host: Vec<String>,
    /// With --allow-host, call the other tools too, which may change real data
    #[arg(long, help_heading = "Server")]
    allow_writes: bool,
    /// Refuse a larger report
    #[arg(long, value_name = "SIZE", default_value_t = Size(MAX_FILE_BYTES))]
    max_file: Size,
    #[command(flatten)]
    limits: LimitArgs,
}

pub fn run(args: &Args) -> Result<Exit, Failure> {
    let path =
        if args.report.as_os_str() == "-" { "/dev/stdin".into() } else { args.report.clone() };
    let report: Report = verdict_report::read_json(&path, args.max_file.0).map_err(|error| {
        Failure::input(error).with_hint("give a report from `check --format json`")
    })?;
    let local_folder = args.local.then(env::current_dir).transpose();
    let options = ReplayOptions {
        local_folder: local_folder.map_err(|error| {
            Failure::machine(format!("cannot find the current folder: {error}"))
        })?,
        args: args.rest.clone(),
        env: args.env.iter().map(|setting| variable(setting)).collect::<Result<_, _>>()?,
        mounts: args.mount.clone(),
        allow_hosts: args.allow_host.clone(),
        allow_writes: args.allow_writes,
        limits: (&args.limits).into(),
    };
    let replay = {
        let display = Display::new(args.quiet);
        verdict_eval::replay(&report, &options, &|progress| display.show(&progress))?
    };
    replay.warnings.iter().for_each(|warning| output::tell(Label::Warning, warning));
    output::print(&match args.format {
        Format::Text => text(&replay, if args.verbose { usize::MAX } else { MOST_SHOWN }),
        Format::Json => output::json(&replay)?,
    })?;
    Ok(if replay.same { Exit::Success } else { Exit::BelowGate })
}

fn text(replay: &Replay, most: usize) -> String {
    let (outcomes, wordings): (Vec<_>, Vec<_>) =
        replay.differences.iter().partition(|difference| difference.outcome);
    let verdict = match outcomes.len() {
        0 => "every outcome is the same".to_owned(),
        1 => "1 outcome differs".to_owned(),
        count => format!("{count} outcomes differ"),
    };
    let calls = if replay.calls == 1 { "call" } else { "calls" };
    let mut text = format!(
        "{}\nReplayed {} {calls}: {verdict}.\n",
        visible(&replay.target, 200),
        replay.calls
    );
    for (heading, list) in [("Other outcomes", outcomes), ("Same outcome, other words", wordings)] {
        text.extend((!list.is_empty()).then(|| format!("\n{heading}\n")));
        text.extend(list.iter().take(most).map(|difference| entry(difference)));
        text.extend(
            (list.len() > most).then(|| format!("  and {} more (--verbose)\n", list.len() - most)),
        );
    }
    text
}

fn entry(Difference { name, call, recorded, now, .. }: &Difference) -> String {
    let call = call.map(|id| format!(" (call {id})")).unwrap_or_default();
    let name = visible(name.as_deref().unwrap_or("the start"), 100);
    format!(
        "  {name}{call}\n    then  {}\n    now   {}\n",
        visible(recorded, 200),
        visible(now, 200)
    )
}
