//! `diff OLD NEW`: says what changed between two reports.

use std::path::PathBuf;

use clap::ValueEnum;
use verdict_report::diff::Diff;

use crate::exit::{Exit, Failure};
use crate::output;
use crate::saved::ReadArgs;

const EXIT_CODES: &str = "Exit codes: 0 with no regression, 1 with one. Timing noise is not one.";

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Markdown,
    Json,
}

#[derive(clap::Args)]
#[command(after_help = EXIT_CODES)]
pub struct Args {
    /// The earlier report, from `check --format json`; `-` reads stdin
    old: PathBuf,
    /// The later report
    new: PathBuf,
    /// The result's format
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Count a new host, program or tool, or a changed description, as a regression
    #[arg(long)]
    strict: bool,
    /// Show every change
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    saved: ReadArgs,
}

pub fn run(args: &Args) -> Result<Exit, Failure> {
    if args.old.as_os_str() == "-" && args.old == args.new {
        return Err(Failure::input("only one of the reports can come from stdin"));
    }
    let compare = if args.strict { Diff::strict } else { Diff::new };
    let diff = compare(&args.saved.read(&args.old)?, &args.saved.read(&args.new)?);
    output::print(&match args.format {
        Format::Text => diff.text(output::stdout_options(args.verbose)),
        Format::Markdown => diff.markdown(args.verbose),
        Format::Json => output::json(&diff)?,
    })?;
    Ok(if diff.regression { Exit::BelowGate } else { Exit::Success })
}
