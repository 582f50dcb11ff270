//! `score FILE`: recomputes a score from its measures, trusting nothing else in the file.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer};
use serde_json::Value;
use verdict_report::{
    FORMAT, MAX_FILE_BYTES, Measured, ReadError, ReadProblem, Score, terminal, visible,
};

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
pub struct ScoreFile {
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
    let (file, _) = ScoreFile::read(&args.file, args.max_file, WHAT_TO_GIVE)?;
    let score = verdict_report::score(&file.evaluations);
    output::print(&match args.format {
        Format::Text => terminal::score(&file.evaluations, output::stdout_options(args.verbose)),
        Format::Json => output::json(&score)?,
    })?;
    file.warn_if_it_stores_another(score.as_ref(), &args.file);
    if score.is_none() {
        output::tell(Label::Help, "no evaluation in the file gives a grade: `functional` is null");
        return Ok(Exit::NoGrade);
    }
    Ok(Exit::Success)
}

impl ScoreFile {
    /// Also gives the file's text, since stdin (`-`) can be read only once.
    pub fn read(path: &Path, limit: Size, what_to_give: &str) -> Result<(Self, String), Failure> {
        let path = if path == Path::new("-") { Path::new("/dev/stdin") } else { path };
        let name = path.display().to_string();
        let unreadable = |error: ReadError| {
            let failure = Failure::input(&error);
            match error.problem {
                ReadProblem::TooLarge { .. } => failure.with_hint("--max-file raises the limit"),
                ReadProblem::Io(_) => failure,
                _ => failure.with_hint(what_to_give),
            }
        };
        let text = verdict_report::read_text(path, limit.0).map_err(unreadable)?;
        let file: Self = verdict_report::parse_json(&name, &text).map_err(unreadable)?;
        if let Some(format) = file.format.as_deref().filter(|format| *format != FORMAT) {
            let format = visible(format, 80);
            return Err(Failure::input(format!(
                "{name} has the format `{format}`, not `{FORMAT}`"
            )));
        }
        if file.evaluations.is_empty() {
            return Err(
                Failure::input(format!("{name} holds no evaluation")).with_hint(what_to_give)
            );
        }
        Ok((file, text))
    }

    pub fn warn_if_it_stores_another(&self, score: Option<&Score>, path: &Path) {
        let Some(stored) = &self.score else { return };
        let differences = differences("score", stored, &serde_json::json!(score));
        if !differences.is_empty() {
            let message =
                format!("the score stored in {} differs from the recomputed one", path.display());
            output::tell(Label::Warning, &format!("{message}\n{}", differences.join("\n")));
        }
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
