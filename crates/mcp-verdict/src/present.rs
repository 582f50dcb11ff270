//! Writes a report in the format that was asked for, and applies the gate.

use std::env;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use verdict_report::{Grade, Report, html, junit, markdown, sarif, terminal};

use crate::destination::Destination;
use crate::exit::{Exit, Failure};
use crate::gate::{Accept, Clients, Demands, FailOn};
use crate::output::{self, Label};

/// Files that stand for a server in its repository, the most fitting first.
const MANIFESTS: [&str; 6] =
    ["server.json", "package.json", "pyproject.toml", "Cargo.toml", "go.mod", "README.md"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
    Sarif,
    Junit,
    Html,
}

#[derive(clap::Args)]
pub struct PresentArgs {
    /// The report's format
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Write the report here, and the text report to stdout
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Exit with 1 below this grade, or on any high flag
    #[arg(long, value_name = "LETTER")]
    min_grade: Option<Grade>,
    /// Exit with 1 if any tool is broken, with or without a grade
    #[arg(long, value_enum, value_name = "WHAT")]
    fail_on: Option<FailOn>,
    #[command(flatten)]
    accept: Accept,
    #[command(flatten)]
    clients: Clients,
    /// The file that SARIF alerts are attached to [default: this folder's manifest]
    #[arg(long, value_name = "FILE")]
    sarif_location: Option<PathBuf>,
    /// Show every tool and problem
    #[arg(long, short)]
    verbose: bool,
}

impl PresentArgs {
    pub fn output_file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| !matches!(path.to_str(), Some("-" | "/dev/stdout")))
    }

    /// Fails before the work starts if its result could not be written.
    pub fn prepare(&self) -> Result<Option<Destination>, Failure> {
        if let Some(path) = self.sarif_location.as_ref().filter(|path| !path.is_file()) {
            let message = format!("--sarif-location {} is not a file", path.display());
            return Err(Failure::input(message));
        }
        self.output_file().map(Destination::prepare).transpose()
    }

    pub fn show(&self, report: &Report, file: Option<Destination>) -> Result<(), Failure> {
        let mut stdout_format = self.format;
        if let Some(file) = file {
            let options = terminal::Options { verbose: self.verbose, ..Default::default() };
            file.write(&self.render(report, self.format, options)?)?;
            stdout_format = Format::Text;
        }
        output::print(&self.render(report, stdout_format, output::stdout_options(self.verbose))?)
    }

    pub fn conclude(&self, report: &Report) -> Exit {
        if let Some(gate) = self.demands().gate(report).filter(|gate| !gate.is_met) {
            output::tell(Label::Error, &gate.sentence);
        }
        self.demands().exit(report)
    }

    fn demands(&self) -> Demands<'_> {
        Demands {
            min_grade: self.min_grade,
            fail_on: self.fail_on,
            accepted: &self.accept.bases,
            clients: &self.clients.clients,
        }
    }

    fn render(
        &self,
        report: &Report,
        format: Format,
        options: terminal::Options,
    ) -> Result<String, Failure> {
        let gate = self.demands().gate(report);
        let gate = gate.as_ref();
        match format {
            Format::Text => Ok(terminal::report(report, report.setup.command.as_deref(), options)),
            Format::Json => output::json(report),
            Format::Markdown => Ok(markdown::report(report, gate, options.verbose)),
            Format::Html => Ok(html::page(report, gate)),
            Format::Junit => junit::report(report, gate).map_err(Failure::machine),
            Format::Sarif => {
                sarif::report(report, gate, &self.location()).map_err(Failure::machine)
            }
        }
    }

    /// From the root of the repository, or else from the current folder.
    fn location(&self) -> String {
        let manifest = || MANIFESTS.map(Path::new).into_iter().find(|path| path.is_file());
        let file =
            self.sarif_location.as_deref().or_else(manifest).unwrap_or(Path::new("README.md"));
        let here = env::current_dir().unwrap_or_default();
        let root = here.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&here);
        let whole = file.canonicalize().unwrap_or_else(|_| here.join(file));
        whole.strip_prefix(root).unwrap_or(file).to_string_lossy().into_owned()
    }
}
