//! `judge RECORD`: judges a saved record again, without running anything.

use std::path::PathBuf;

use verdict_record::{Record, RecordError};
use verdict_report::ReadProblem;

use crate::destination;
use crate::exit::{Exit, Failure};
use crate::present::PresentArgs;
use crate::saved::{ReadArgs, or_stdin};

#[derive(clap::Args)]
#[command(after_help = "It exits as `check` would have, with the same --min-grade.")]
pub struct Args {
    /// A record from `check --record`; `-` reads stdin
    record: PathBuf,
    #[command(flatten)]
    present: PresentArgs,
    #[command(flatten)]
    saved: ReadArgs,
}

pub fn run(args: &Args) -> Result<Exit, Failure> {
    let path = or_stdin(&args.record);
    let text = verdict_report::read_text(path, args.saved.max_file.0).map_err(RecordError::from);
    let record = text.and_then(|text| Record::parse(&path.display().to_string(), &text));
    let report = verdict_judge::report(&record.map_err(refusal)?);
    let written = [("--output", args.present.output_file())];
    destination::keep_apart(&written, &[("the record", Some(&args.record))])?;
    args.present.show(&report, args.present.prepare()?)?;
    Ok(args.present.conclude(&report))
}

fn refusal(error: RecordError) -> Failure {
    let hint = match &error {
        RecordError::Unreadable(error) => match error.problem {
            ReadProblem::Io(_) => return Failure::input(error),
            ReadProblem::TooLarge { .. } => "--max-file raises the limit",
            _ => "give a whole record from `check --record`",
        },
        RecordError::NotARecord { .. } => {
            "give a record from `check --record`; `render` reads a report"
        }
        RecordError::LaterFormat { .. } => "update mcp-verdict",
        RecordError::Changed { .. } => "give the record as `check --record` wrote it",
    };
    Failure::input(error).with_hint(hint)
}
