//! `score FILE`: recomputes a score from its measures, trusting nothing else in the file.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer};
use serde_json::Value;
use verdict_report::{FORMAT, MAX_FILE_BYTES, Measured, ReadError, ReadProblem, terminal, visible};

use crate::exit::{Exit, Failure};
use crate::output::{self, Format, Label};
use crate::units::Size;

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
    /// Refuse a larger file
    #[arg(long, value_name = "SIZE", default_value_t = Size(MAX_FILE_BYTES))]
    max_file: Size,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `evaluations`")]
struct ScoreFile {
    evaluations: Vec<Measured>,
    format: Option<String>,
    /// `Some(Null)` when the file says that there is no grade.
    #[serde(default, deserialize_with = "present")]
    score: Option<Value>,
}

fn present<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(input).map(Some)
}

pub fn run(args: &Args) -> Result<Exit, Failure> {
    let file = read(args)?;
    let score = verdict_report::score(&file.evaluations);
    output::print(&match args.format {
        Format::Text => terminal::score(&file.evaluations, output::stdout_options(args.verbose)),
        Format::Json => output::json(&score)?,
    })?;
    if let Some(stored) = &file.score {
        let differences = differences("score", stored, &serde_json::json!(score));
        if !differences.is_empty() {
            let message = "the score stored in the file differs from the recomputed one";
            output::tell(Label::Warning, &format!("{message}\n{}", differences.join("\n")));
        }
    }
    if score.is_none() {
        output::tell(Label::Help, "no evaluation in the file gives a grade: `functional` is null");
        return Ok(Exit::NoGrade);
    }
    Ok(Exit::Success)
}

fn read(args: &Args) -> Result<ScoreFile, Failure> {
    let path = if args.file == Path::new("-") { Path::new("/dev/stdin") } else { &args.file };
    let file: ScoreFile = verdict_report::read_json(path, args.max_file.0).map_err(unreadable)?;
    let name = path.display();
    if let Some(format) = file.format.as_deref().filter(|format| *format != FORMAT) {
        let format = visible(format, 80);
        return Err(Failure::input(format!("{name} has the format `{format}`, not `{FORMAT}`")));
    }
    if file.evaluations.is_empty() {
        return Err(Failure::input(format!("{name} holds no evaluation")).with_hint(WHAT_TO_GIVE));
    }
    Ok(file)
}

fn unreadable(error: ReadError) -> Failure {
    let failure = Failure::input(&error);
    match error.problem {
        ReadProblem::TooLarge { .. } => failure.with_hint("--max-file raises the limit"),
        ReadProblem::Io(_) => failure,
        _ => failure.with_hint(WHAT_TO_GIVE),
    }
}

/// Each recomputed field that the file states otherwise.
fn differences(name: &str, stored: &Value, computed: &Value) -> Vec<String> {
    match (stored, computed) {
        (Value::Object(_), Value::Object(fields)) => {
            fields.iter().flat_map(|(key, value)| differences(key, &stored[key], value)).collect()
        }
        (Value::Number(a), Value::Number(b)) if a.as_f64() == b.as_f64() => Vec::new(),
        _ if stored == computed => Vec::new(),
        _ => {
            let [stored, computed] =
                [stored, computed].map(|value| visible(&value.to_string(), 60));
            vec![format!("{name}: stored {stored}, recomputed {computed}")]
        }
    }
}
