//! A server that is ready to start.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use verdict_report::Subject;
use verdict_sandbox::{Event, Mount};

use super::error::InstallError;
use super::prune;
use crate::settings::Declared;

/// Where an installed package appears in the sandbox.
pub const SERVER_FOLDER: &str = "/opt/server";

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
    pub(crate) holds: Vec<prune::Hold>,
    #[serde(skip)]
    pub(crate) is_from_cache: bool,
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
    /// Whether an earlier run made it, so that it may have been damaged since.
    #[doc(hidden)]
    pub fn is_from_cache(&self) -> bool {
        self.is_from_cache
    }

    pub(crate) fn put_first_on_path(&mut self, folder: &str) {
        let path = self
            .env
            .entry("PATH".to_owned())
            .or_insert_with(|| "/usr/local/bin:/usr/bin:/bin".to_owned());
        path.insert_str(0, &format!("{folder}:"));
    }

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
