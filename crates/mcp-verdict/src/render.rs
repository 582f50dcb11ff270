//! `render REPORT`: writes a saved report in another format, without running anything.

use std::path::PathBuf;

use crate::exit::{Exit, Failure};
use crate::present::PresentArgs;
use crate::saved::ReadArgs;

#[derive(clap::Args)]
#[command(after_help = "It exits as `check` would have, with the same --min-grade.")]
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
    let output = args.present.output_file().and_then(|path| path.canonicalize().ok());
    if output.is_some() && output == args.report.canonicalize().ok() {
        return Err(
            Failure::input("--output would replace the report").with_hint("name another file")
        );
    }
    args.present.show(&report, args.present.prepare()?)?;
    Ok(args.present.conclude(&report))
}
