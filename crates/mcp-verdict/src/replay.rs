//! `replay REPORT`: makes a report's calls again, and says what differs.

use std::path::PathBuf;

use verdict_eval::{Difference, Replay, ReplayOptions};
use verdict_report::visible;
use verdict_report::words::count;

use crate::check::{LimitArgs, variable};
use crate::exit::{Exit, Failure, current_folder};
use crate::output::{self, Format, Label};
use crate::progress::Display;
use crate::saved::ReadArgs;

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
    #[command(flatten)]
    saved: ReadArgs,
    #[command(flatten)]
    limits: LimitArgs,
}

pub fn run(args: &Args) -> Result<Exit, Failure> {
    let report = args.saved.read(&args.report)?;
    let options = ReplayOptions {
        local_folder: args.local.then(current_folder).transpose()?,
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
        many => format!("{many} outcomes differ"),
    };
    let (target, calls) = (visible(&replay.target, 200), count(replay.calls, "call"));
    let mut text = format!("{target}\nReplayed {calls}: {verdict}.\n");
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
