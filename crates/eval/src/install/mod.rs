//! Makes a target ready to start in the sandbox.
//!
//! A package is installed in two phases: the user's npm or uv fetches it with none of its code running,
//! then its scripts and source builds run in the sandbox. `docs/install.md` has the rules.

mod bundle;
mod cache;
mod contents;
mod error;
mod host;
mod local;
mod npm;
mod prune;
mod pypi;
mod runtime;
mod scripts;
mod settings;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use verdict_report::Subject;
use verdict_sandbox::{Entry, Event, Limits, Mount};

pub(crate) use self::contents::{integrity, sha256_hex};
pub use self::error::InstallError;
pub use self::host::uv_off_path;
pub(crate) use self::host::{children, find as find_program};
pub(crate) use self::local::{CONTAINER_RUNNERS, MANIFESTS, has_manifest};
pub(crate) use self::runtime::is_system;
pub(crate) use self::scripts::MOST_EVENTS as MOST_SCRIPT_EVENTS;
use crate::launch::Declared;
use crate::target::{Invocation, Target};

/// Where an installed package appears in the sandbox.
pub const SERVER_FOLDER: &str = "/opt/server";

#[derive(Debug, Clone)]
pub struct Options {
    pub cache: PathBuf,
    pub cache_bytes: u64,
    /// Resolve as at the end of this day, in UTC.
    pub as_of: Option<Date>,
    /// Bounds on dependencies: `mcp<2` for PyPI, `zod@3` for npm.
    pub constraints: Vec<String>,
    pub sandbox_limits: Limits,
    /// For the whole install, scripts and builds included.
    pub timeout: Duration,
    pub scripts: ScriptSetting,
}

/// The decoys to plant while install scripts and source builds run.
#[derive(Debug, Clone, Default)]
pub struct ScriptSetting {
    pub files: Vec<Entry>,
    pub env: BTreeMap<String, String>,
    pub watched: Vec<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Program {
    pub name: String,
    /// In sandbox paths. For a local command, the whole command.
    pub argv: Vec<String>,
}

/// A server that is ready to start, and what is known about it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Installed {
    pub subject: Subject,
    /// Every installed package, the server's own included.
    pub dependencies: Vec<String>,
    pub runtimes: BTreeMap<String, String>,
    pub remarks: Vec<String>,
    /// The package's own entry points, the most likely MCP stdio server first.
    pub programs: Vec<Program>,
    /// The runtime and the programs of dependencies, which run only when named.
    pub other_programs: Vec<Program>,
    pub mounts: Vec<Mount>,
    pub masked: Vec<PathBuf>,
    pub env: BTreeMap<String, String>,
    /// Only for a local command.
    pub cwd: Option<PathBuf>,
    /// Sandbox paths of the install and its runtime.
    pub code_folders: Vec<PathBuf>,
    /// Host path of the package's own files. Its links can lead anywhere: do not follow them.
    pub package_folder: Option<PathBuf>,
    pub readme: Option<String>,
    pub server_json: Option<String>,
    /// The settings of a manifest that is itself the target.
    #[serde(skip)]
    pub(crate) declared: Option<Declared>,
    /// Keeps the install in the cache for as long as this lives.
    #[serde(skip)]
    pub(crate) hold: Option<prune::Hold>,
    /// The dependencies as the package declares them.
    pub requirements: Vec<String>,
    /// Why the runtime may not do, completing "It …". If the server then fails to start, that is not its fault.
    pub unmet_runtime: Option<String>,
    /// A bundle that brings no packages, and may count on those of a user's own Python.
    pub lacks_packages: bool,
    /// What install scripts and source builds did, when they ran: on this run or an earlier one.
    pub script_events: Vec<Event>,
    /// An install script tried to reach the network. If the server then lacks a file, that is not its fault.
    pub scripts_lacked_network: bool,
}

impl Installed {
    /// The program named `bin`, or else the most likely server.
    pub fn program(&self, bin: Option<&str>) -> Result<&Program, InstallError> {
        let found = match bin {
            Some(bin) => self.programs.iter().chain(&self.other_programs).find(|p| p.name == bin),
            None => self.programs.first(),
        };
        found.ok_or_else(|| {
            let names: Vec<_> = self.programs.iter().map(|program| program.name.as_str()).collect();
            let target = &self.subject.target;
            let message = match bin {
                Some(bin) => format!("{target} has no program named `{bin}`"),
                None => format!("{target} has no program to run"),
            };
            InstallError::input(message).with_hint(match names.is_empty() {
                true => "it may be a library, and not a server".to_owned(),
                false => format!("choose one with --bin: {}", names.join(", ")),
            })
        })
    }
}

/// `$MCP_VERDICT_CACHE`, or else `mcp-verdict` in the user's cache folder.
pub fn default_cache() -> Result<PathBuf, InstallError> {
    host::path_variable("MCP_VERDICT_CACHE")
        .or_else(|| Some(host::xdg("XDG_CACHE_HOME", ".cache")?.join("mcp-verdict")))
        .and_then(|path| std::path::absolute(path).ok())
        .ok_or_else(|| {
            InstallError::machine("there is no home folder for the cache")
                .with_hint("set MCP_VERDICT_CACHE to a folder")
        })
}

pub fn install(
    invocation: &Invocation,
    options: &Options,
    progress: &dyn Fn(&str),
) -> Result<Installed, InstallError> {
    invocation.validate()?;
    let job = Job { invocation, options, progress, deadline: Deadline::after(options.timeout) };
    let mut installed = match &invocation.target {
        Target::Npm { name, version } => npm::install(&job, name, version.as_deref()),
        Target::Pypi { name, extras, version } => {
            pypi::install(&job, name, extras, version.as_deref())
        }
        Target::Local { command, folder } => local::prepare(&job, command, folder),
        Target::Bundle { file, folder } => bundle::install(&job, file, folder),
        Target::Remote { .. } => Ok(Installed {
            subject: Subject {
                target: invocation.target.to_string(),
                name: invocation.target.to_string(),
                ..Subject::default()
            },
            programs: vec![Program { name: String::new(), argv: Vec::new() }],
            ..Installed::default()
        }),
    }?;
    if let Some(package) = invocation.manifest.as_ref().and_then(|file| file.package.as_ref()) {
        installed.declared = Some(Declared::of(package));
    }
    let unmet = installed.unmet_runtime.iter();
    installed
        .remarks
        .extend(unmet.map(|unmet| format!("A failure may not be its own: it {unmet}.")));
    Ok(installed)
}

/// The day on which the target's version was published, if its registry says.
pub fn release_date(target: &Target) -> Result<Option<Date>, InstallError> {
    Invocation::from(target.clone()).validate()?;
    let deadline = Deadline::after(Duration::from_secs(60));
    match target {
        Target::Npm { name, version } => npm::release_date(name, version.as_deref(), deadline),
        Target::Pypi { name, version, .. } => {
            pypi::release_date(name, version.as_deref(), deadline)
        }
        Target::Local { .. } | Target::Bundle { .. } | Target::Remote { .. } => Ok(None),
    }
}

/// One call of [`install`].
struct Job<'a> {
    invocation: &'a Invocation,
    options: &'a Options,
    progress: &'a dyn Fn(&str),
    deadline: Deadline,
}

impl Job<'_> {
    /// Where the caller narrowed the resolution, a conflict proves nothing about the package.
    fn own_conflict(&self, cause: &str) -> Option<InstallError> {
        let is_narrowed = self.options.as_of.is_some()
            || !self.options.constraints.is_empty()
            || !self.invocation.with.is_empty();
        let lead = "with the date or packages given, its dependencies cannot be installed";
        is_narrowed.then(|| InstallError::input(format!("{lead}: {cause}")))
    }
}

#[derive(Debug, Clone, Copy)]
struct Deadline {
    start: Instant,
    limit: Duration,
}

impl Deadline {
    fn after(limit: Duration) -> Self {
        Self { start: Instant::now(), limit }
    }

    fn left(self) -> Duration {
        self.limit.saturating_sub(self.start.elapsed())
    }

    fn missed(self, doing: &str) -> String {
        format!("{doing} passed the install time limit of {:.0?} (--install-timeout)", self.limit)
    }
}

fn end_of_day(date: Date) -> String {
    format!("{date}T23:59:59Z")
}

fn date_of(timestamp: &str) -> Option<Date> {
    timestamp.get(..10)?.parse().ok()
}
