//! Makes a target ready to start in the sandbox.
//!
//! A package is installed in two phases: the user's npm or uv fetches it with none of its code running,
//! then its scripts and source builds run in the sandbox. `docs/install.md` has the rules.

mod bundle;
mod cache;
mod conda;
mod contents;
mod data_package;
mod error;
mod fetched_runtime;
mod host;
mod installed;
mod job;
mod local;
mod npm;
mod once;
mod prune;
mod pypi;
mod runtime;
mod scratch;
mod scripts;
mod settings;
mod time;
mod uv;

use std::path::PathBuf;
use std::time::Duration;

use jiff::civil::Date;
use verdict_report::Subject;

pub(crate) use self::conda::{Fetched, Wanted};
pub use self::contents::{integrity, sha256_hex};
pub(crate) use self::data_package::DataPackage;
pub use self::error::InstallError;
pub use self::host::{children, find as find_program, uv_off_path, version_printed_by};
pub use self::installed::{Installed, Program, SERVER_FOLDER};
use self::job::Job;
pub use self::job::{Manner, Options, ScriptSetting};
pub use self::local::{CONTAINER_RUNNERS, MANIFESTS, has_manifest};
pub use self::runtime::is_system;
pub use self::scratch::Scratch;
pub use self::scripts::{MOST_EVENTS as MOST_SCRIPT_EVENTS, name_sandbox_limit};
use self::time::Deadline;
use crate::settings::Declared;
use crate::target::{Invocation, Target};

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
    install_in(Manner { is_afresh: false, downloads: true }, invocation, options, progress)
}

pub fn install_in(
    manner: Manner,
    invocation: &Invocation,
    options: &Options,
    progress: &dyn Fn(&str),
) -> Result<Installed, InstallError> {
    let job = Job::new(invocation, options, manner, progress);
    invocation.validate()?;
    refuse_unreadable_paths(&job)?;
    scratch::sweep(&std::env::temp_dir());
    cache::sweep_interrupted(&options.cache);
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
    }
    .map_err(|error| error.telling(&job.remarks.borrow()))?;
    installed.remarks.append(&mut job.remarks.borrow_mut());
    if let Some(package) = invocation.manifest.as_ref().and_then(|file| file.package.as_ref()) {
        installed.declared = Some(Declared::of(package));
    }
    let unmet = installed.unmet_runtime.iter();
    installed
        .remarks
        .extend(unmet.map(|unmet| format!("A failure may not be its own: it {unmet}.")));
    Ok(installed)
}

/// Programs from conda-forge. `finish` makes their data, the first time.
pub(crate) fn fetch_programs(
    (manner, invocation, options): (Manner, &Invocation, &Options),
    wanted: &Wanted,
    progress: &dyn Fn(&str),
    finish: impl FnOnce(&Fetched) -> Result<(), InstallError>,
) -> Result<Fetched, InstallError> {
    conda::get_or_fetch(&Job::new(invocation, options, manner, progress), wanted, finish)
}

/// Fetches packages that we only read, as the user's settings allow.
#[derive(Debug, Clone)]
pub struct DataFetcher {
    pub manner: Manner,
    pub invocation: Invocation,
    pub options: Options,
}

impl DataFetcher {
    /// The folder in the cache that goes when the package does.
    pub(crate) fn entry(&self, spec: &str) -> PathBuf {
        data_package::entry(&Job::new(&self.invocation, &self.options, self.manner, &|_| {}), spec)
    }

    pub(crate) fn fetch(
        &self,
        spec: &str,
        title: &str,
        progress: &dyn Fn(&str),
    ) -> Result<DataPackage, InstallError> {
        data_package::get_or_fetch(
            &Job::new(&self.invocation, &self.options, self.manner, progress),
            spec,
            title,
        )
    }
}

/// Paths go into commands and reports as text.
fn refuse_unreadable_paths(Job { invocation, options, .. }: &Job) -> Result<(), InstallError> {
    let (path, what, hint) = match &invocation.target {
        Target::Remote { .. } => return Ok(()),
        Target::Local { folder, .. } => (folder, "the working folder", "rename it"),
        _ => (&options.cache, "the cache", "set MCP_VERDICT_CACHE to another folder"),
    };
    let refusal =
        || InstallError::input(format!("the path of {what}, {}, is not UTF-8", path.display()));
    path.to_str().map(drop).ok_or_else(|| refusal().with_hint(hint))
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
