//! Runs Cisco's MCP Scanner on the saved tool list, in a sandbox of its own with no network.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};
use verdict_provision::install::{self, Installed, children, find_program};
use verdict_provision::target::Target;
use verdict_report::{Evaluation, Scan, ScanStatus};
use verdict_sandbox::{Command, Entry, Exit, Output, Sandbox, Spec};
use verdict_text::start_of;

use super::cisco;
use crate::limits::Limits;
use crate::progress::{Progress, Reporter};
use crate::request::{Request, Scanner};

const PACKAGE: &str = "cisco-ai-mcp-scanner";
const VERSION: &str = "4.8.7";
const PROGRAM: &str = "mcp-scanner";
const TOOLS_FILE: &str = "/tmp/tools.json";
/// Its other analyzers need a cloud service, or object to every tool.
const ARGUMENTS: [&str; 6] = ["--analyzers", "yara", "--raw", "static", "--tools", TOOLS_FILE];
const TIME_LIMIT: Duration = Duration::from_secs(180);

pub(super) struct Offline<'a> {
    request: &'a Request,
    /// The last tool list and its result, since every run usually lists the same.
    last: Option<(Value, Scan)>,
}

impl<'a> Offline<'a> {
    pub fn new(request: &'a Request) -> Self {
        Self { request, last: None }
    }

    pub fn scan(&mut self, evaluation: &Evaluation, progress: Reporter) -> Scan {
        let target = match self.request.scanner {
            Scanner::None => return unscanned(ScanStatus::Skipped, "turned off"),
            Scanner::Auto if on_path().is_none() => {
                return unscanned(ScanStatus::Absent, "--scanner cisco installs and runs it");
            }
            // From the root, no folder of the user's is shown to it.
            Scanner::Auto => Target::Local { command: vec![PROGRAM.into()], folder: "/".into() },
            Scanner::Cisco => Target::Pypi {
                name: PACKAGE.to_owned(),
                extras: Vec::new(),
                version: Some(VERSION.to_owned()),
            },
        };
        if evaluation.tools.is_empty() {
            return unscanned(ScanStatus::Skipped, "there are no tools to scan");
        }
        let tools: Vec<_> = evaluation.tools.iter().map(|tool| &tool.definition).collect();
        let tools = json!({"tools": tools});
        if let Some((_, scan)) = self.last.as_ref().filter(|(earlier, _)| *earlier == tools) {
            return scan.clone();
        }
        let scan = self
            .run(target, &tools, evaluation, progress)
            .unwrap_or_else(|why| unscanned(ScanStatus::Failed, &why));
        self.last.insert((tools, scan)).1.clone()
    }

    fn run(
        &self,
        target: Target,
        tools: &Value,
        evaluation: &Evaluation,
        progress: Reporter,
    ) -> Result<Scan, String> {
        let step = |step: &str| progress(Progress::Step(step.to_owned()));
        let installed =
            self.install(target, &step).map_err(|error| format!("it did not install: {error}"))?;
        let program = installed.program(Some(PROGRAM)).map_err(|error| error.to_string())?;
        step("Running Cisco's MCP Scanner");
        let output = execute(&installed, &program.argv, tools)
            .map_err(|error| format!("its sandbox failed: {error}"))?;
        let last_words = start_of(output.stderr.trim().lines().last().unwrap_or("no message"), 300);
        match output.exit {
            Some(Exit::Code(0)) => {}
            Some(_) => return Err(format!("it ended with an error: {last_words}")),
            None => return Err(format!("it took over {} s", TIME_LIMIT.as_secs())),
        }
        let json = serde_json::from_str(&output.stdout).unwrap_or_default();
        let mut results = cisco::read("its output", &output.stdout, &json)
            .ok_or("it printed no results")?
            .map_err(|error| error.to_string())?;
        results.version = installed.subject.version.clone().or_else(version_on_path);
        results.origin = "YARA rules, run offline on the tool list".to_owned();
        Ok(results.about(evaluation, ""))
    }

    fn install(
        &self,
        target: Target,
        step: &dyn Fn(&str),
    ) -> Result<Installed, install::InstallError> {
        let options = install::Options {
            cache: install::default_cache()?,
            cache_bytes: self.request.limits.cache_bytes,
            as_of: None,
            constraints: Vec::new(),
            sandbox_limits: Limits::default().sandbox(),
            timeout: self.request.limits.install,
            scripts: install::ScriptSetting::default(),
        };
        install::install_in(self.request.manner(), &target.into(), &options, step)
    }
}

fn execute(
    installed: &Installed,
    program: &[String],
    tools: &Value,
) -> Result<Output, verdict_sandbox::Error> {
    // The limits that the user set are the server's.
    let mut spec = Spec::new(Limits::default().sandbox());
    spec.mounts.clone_from(&installed.mounts);
    spec.masked.clone_from(&installed.masked);
    let sandbox = Sandbox::start(&spec)?;
    let bytes = tools.to_string().into_bytes();
    sandbox.write(&[Entry::File { path: TOOLS_FILE.into(), bytes, mode: 0o644 }])?;
    let mut command = Command::new(program.iter().map(String::as_str).chain(ARGUMENTS));
    command.env.clone_from(&installed.env);
    // Otherwise one of its libraries waits for a download.
    command.env.insert("LITELLM_LOCAL_MODEL_COST_MAP".to_owned(), "True".to_owned());
    command.observed = false;
    sandbox.run(&command, TIME_LIMIT)
}

fn unscanned(status: ScanStatus, detail: &str) -> Scan {
    let (name, detail) = (cisco::NAME.to_owned(), detail.to_owned());
    Scan { name, version: None, status, detail, findings: Vec::new() }
}

fn on_path() -> Option<PathBuf> {
    find_program(PROGRAM, Path::new("/"))
}

/// It has no `--version`, so this reads the name of its metadata folder.
fn version_on_path() -> Option<String> {
    let lib = on_path()?.canonicalize().ok()?.parent()?.with_file_name("lib");
    let prefix = PACKAGE.replace('-', "_") + "-";
    let mut packages =
        children(&lib).into_iter().flat_map(|python| children(&python.join("site-packages")));
    packages.find_map(|folder| {
        let name = folder.file_name()?.to_str()?;
        Some(name.strip_prefix(&prefix)?.strip_suffix(".dist-info")?.to_owned())
    })
}
