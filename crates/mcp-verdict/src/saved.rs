//! Reads a saved report, and derives its verdict again from its evaluations.

use std::path::Path;
use verdict_report::Basis;

use jiff::Timestamp;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use verdict_report::{
    Evaluation, FORMAT, MAX_FILE_BYTES, Measured, ReadError, ReadProblem, Report, Score, Setup,
    Subject, Suite, visible,
};

use crate::exit::Failure;
use crate::output::{self, Label};
use crate::units::Size;

#[derive(clap::Args)]
pub struct ReadArgs {
    /// Refuse a larger file
    #[arg(long, value_name = "SIZE", default_value_t = Size(MAX_FILE_BYTES))]
    pub max_file: Size,
}

/// The part of a report that is not derived.
#[derive(Deserialize)]
struct Saved {
    generator: Option<String>,
    #[serde(default)]
    created_at: Timestamp,
    subject: Subject,
    #[serde(default)]
    setup: Setup,
    evaluations: Vec<Evaluation>,
}

impl ReadArgs {
    /// `-` reads stdin.
    pub fn read(&self, path: &Path) -> Result<Report, Failure> {
        const WHAT_TO_GIVE: &str = "give a report from `check --format json`";
        let (measures, text) = ScoreFile::read(path, self.max_file, WHAT_TO_GIVE)?;
        let saved: Saved = verdict_report::parse_json(&path.display().to_string(), &text)
            .map_err(|error| Failure::input(error).with_hint(WHAT_TO_GIVE))?;
        let report = Report::new(saved.subject, saved.setup, saved.evaluations, saved.created_at);
        measures.warn_if_it_stores_another(report.score.as_ref(), path);
        Ok(Report { generator: saved.generator.unwrap_or(report.generator), ..report })
    }
}

/// The part of a report that a score reads, and the score that it claims.
#[derive(Deserialize)]
#[serde(expecting = "an object with `evaluations`")]
pub struct ScoreFile {
    pub evaluations: Vec<Measured>,
    /// That of the grade.
    #[serde(skip)]
    pub suite: Suite,
    #[serde(skip)]
    pub basis: Option<Basis>,
    format: Option<String>,
    /// `Some(Null)` when the file says that there is no grade.
    #[serde(default, deserialize_with = "present")]
    score: Option<Value>,
}

/// Read apart, since `Measured` has no such field.
#[derive(Deserialize)]
struct Suites {
    evaluations: Vec<OfSuite>,
}

#[derive(Deserialize)]
struct OfSuite {
    #[serde(default)]
    suite: Suite,
    basis: Option<Basis>,
}

fn present<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(input).map(Some)
}

impl ScoreFile {
    /// Also gives the file's text, since stdin (`-`) can be read only once.
    pub fn read(path: &Path, limit: Size, what_to_give: &str) -> Result<(Self, String), Failure> {
        let path = or_stdin(path);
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
        let mut file: Self = verdict_report::parse_json(&name, &text).map_err(unreadable)?;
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
        let suites: Suites = verdict_report::parse_json(&name, &text).map_err(unreadable)?;
        file.supersede(&suites.evaluations);
        Ok((file, text))
    }

    /// Suites and bases are never averaged, so one that is superseded gives only its high flags.
    fn supersede(&mut self, suites: &[OfSuite]) {
        let graded = suites.iter().zip(&self.evaluations).filter(|(_, e)| e.functional.is_some());
        self.suite = graded.clone().map(|(of, _)| of.suite).max().unwrap_or_default();
        self.basis = Basis::of_grade(
            graded.filter(|(of, _)| of.suite == self.suite).map(|(of, _)| of.basis),
        );
        for (of, evaluation) in suites.iter().zip(&mut self.evaluations) {
            evaluation.functional = evaluation
                .functional
                .filter(|_| of.suite == self.suite && Basis::counts(of.basis, self.basis));
        }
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

/// `-` stands for stdin.
pub fn or_stdin(path: &Path) -> &Path {
    if path == Path::new("-") { Path::new("/dev/stdin") } else { path }
}
