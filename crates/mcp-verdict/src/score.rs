//! `score FILE`: recomputes a score from its measures, trusting nothing else in the file.

use std::path::PathBuf;

use verdict_report::{Basis, SuiteScore, terminal};

use crate::exit::{Exit, Failure};
use crate::output::{self, Format, Label};
use crate::saved::{ReadArgs, ScoreFile};

const WHAT_TO_GIVE: &str =
    r#"give a report from `check --format json`, or {"evaluations": [{"functional": "pass", …}]}"#;

#[derive(clap::Args)]
pub struct Args {
    /// A JSON report, or bare {"evaluations": […]}; `-` reads stdin
    file: PathBuf,
    /// `text` shows the arithmetic; `json` prints the score object
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Show every evaluation's points, however many
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    saved: ReadArgs,
}

pub fn run(args: &Args) -> Result<Exit, Failure> {
    let (file, _) = ScoreFile::read(&args.file, args.saved.max_file, WHAT_TO_GIVE)?;
    let score = verdict_report::score(&file.evaluations);
    output::print(&match args.format {
        Format::Text => {
            let text = terminal::score(&file.evaluations, output::stdout_options(args.verbose));
            match file.basis.and_then(Basis::caveat) {
                Some(caveat) => format!("{text}\nThe grade is provisional: {caveat}.\n"),
                None => text,
            }
        }
        Format::Json => output::json(
            &score.clone().map(|score| SuiteScore::new(score, file.suite, file.basis)),
        )?,
    })?;
    file.warn_if_it_stores_another(score.as_ref(), &args.file);
    if score.is_none() {
        output::tell(Label::Help, "no evaluation in the file gives a grade: `functional` is null");
        return Ok(Exit::NoGrade);
    }
    Ok(Exit::Success)
}
