//! `render REPORT`: writes a saved report in another format, without running anything.

use std::path::PathBuf;

use crate::destination;
use crate::exit::{Exit, Failure};
use crate::present::PresentArgs;
use crate::saved::ReadArgs;

#[derive(clap::Args)]
#[command(after_help = "It exits as `check` would have, with the same --min-grade and --fail-on.")]
pub struct Args {
    /// A report from `check --format json`; `-` reads stdin
    report: PathBuf,
    #[command(flatten)]
    present: PresentArgs,
    #[command(flatten)]
    saved: ReadArgs,
}

pub fn run(args: &Args) -> Result<Exit, Failure> {
    let report = args.saved.read(&args.report)?;
    let written = [("--output", args.present.output_file())];
    destination::keep_apart(&written, &[("the report", Some(&args.report))])?;
    args.present.show(&report, args.present.prepare()?)?;
    Ok(args.present.conclude(&report))
}
