//! What the server is, and what it was given.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::workspace::WORKSPACE;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Conditions {
    pub package: Package,
    pub command: Command,
    pub is_remote: bool,
    /// The user gave a key for its URL.
    pub has_http_credentials: bool,
    /// Calls could reach a real service, where only reading is safe.
    pub holds_back_writes: bool,
    /// The tools that were not held back all the same.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub allowed_writers: Vec<String>,
    pub allowed_hosts: Vec<String>,
    /// Those hosts without their ports.
    pub allowed_names: Vec<String>,
    /// The user's files and folders that it was shown.
    pub mounts: Vec<PathBuf>,
    pub start_timeout: Duration,
    pub call_timeout: Duration,
    /// The names of the services that it was given, the browser among them.
    pub services: Vec<String>,
    /// The sample files, by their paths in the workspace.
    pub samples: Vec<String>,
    /// The argument by which the marker program shows that it ran.
    pub program_mark: String,
    /// Of the paths in its settings, those that exist on the host, and whether each is a folder.
    pub host_paths: Vec<(PathBuf, bool)>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Package {
    pub name: String,
    pub description: Option<String>,
    pub readme: Option<String>,
    pub dependencies: Vec<String>,
    /// Why the runtime may not do, completing "It …".
    pub unmet_runtime: Option<String>,
    /// A bundle that brings no packages, and may count on those of a user's own Python.
    pub lacks_packages: bool,
    /// An install script tried to reach the network.
    pub scripts_lacked_network: bool,
    /// Its install scripts did so much that even events of note may be missing.
    pub scripts_overflowed: bool,
    /// Where its code and its runtime lie in the sandbox.
    pub code_folders: Vec<PathBuf>,
    /// All that was mounted for it.
    pub mounts: Vec<PathBuf>,
    /// Only for a local command.
    pub cwd: Option<PathBuf>,
}

/// How it was started.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Command {
    pub program: String,
    pub argv: Vec<String>,
    /// How many words of `argv` are the program's own. The rest are the server's arguments.
    pub program_words: usize,
    pub env: BTreeMap<String, String>,
    /// The user's command line, for a local command.
    pub local: Option<Vec<String>>,
    /// We made up a key or an address, over which sound code may trip.
    pub has_dummies: bool,
}

/// The name of the browser, among the services.
pub const BROWSER: &str = "browser";

impl Conditions {
    pub fn has_browser(&self) -> bool {
        self.services.iter().any(|name| name == BROWSER)
    }

    pub fn has_back_end(&self) -> bool {
        self.services.iter().any(|name| name != BROWSER)
    }
}

impl Package {
    /// Where it starts.
    pub fn working_folder(&self) -> &Path {
        self.cwd.as_deref().unwrap_or(Path::new(WORKSPACE))
    }
}

impl Command {
    /// The server's own arguments.
    pub fn args(&self) -> &[String] {
        self.argv.get(self.program_words..).unwrap_or_default()
    }
}
