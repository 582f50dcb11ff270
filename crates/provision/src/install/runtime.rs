//! The Nodes and Pythons on this machine, and the least of each that the sandbox must see.

use super::error::InstallError;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use verdict_sandbox::{Access, Mount};

use super::{Installed, host};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Node,
    Python,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Runtime {
    pub kind: Kind,
    /// With links resolved, so never a virtual environment's.
    pub executable: PathBuf,
    pub version: nodejs_semver::Version,
}

impl Kind {
    fn program(self) -> &'static str {
        match self {
            Self::Node => "node",
            Self::Python => "python3",
        }
    }

    /// The one on `PATH`.
    pub fn default_runtime(self) -> Option<Runtime> {
        self.probe(&host::find(self.program(), Path::new("/"))?)
    }

    /// Every one that is installed, newest first.
    pub fn all(self) -> Vec<Runtime> {
        let mut found: Vec<_> =
            self.executables().iter().filter_map(|path| self.probe(path)).collect();
        found.sort_by(|a, b| b.version.cmp(&a.version));
        found.dedup_by_key(|runtime| runtime.version.clone());
        found
    }

    pub fn probe(self, path: &Path) -> Option<Runtime> {
        let executable = path.canonicalize().ok()?;
        let printed = host::version_printed_by(&executable)?;
        // A Python built from a branch, as some distributions' are, ends its version with `+`.
        let version =
            printed.trim_start_matches("Python ").trim_matches(['v', '+']).parse().ok()?;
        Some(Runtime { kind: self, executable, version })
    }

    fn executables(self) -> Vec<PathBuf> {
        let data = |rest: &str| Some(host::xdg("XDG_DATA_HOME", ".local/share")?.join(rest));
        let under = |variable, default, rest: &str| Some(host::xdg(variable, default)?.join(rest));
        let stores = match self {
            Self::Node => vec![
                under("NVM_DIR", ".nvm", "versions/node"),
                under("VOLTA_HOME", ".volta", "tools/image/node"),
                under("ASDF_DATA_DIR", ".asdf", "installs/nodejs"),
                under("NODENV_ROOT", ".nodenv", "versions"),
                data("fnm/node-versions"),
                data("mise/installs/node"),
                Some("/usr/local/n/versions/node".into()),
            ],
            Self::Python => vec![
                under("PYENV_ROOT", ".pyenv", "versions"),
                under("ASDF_DATA_DIR", ".asdf", "installs/python"),
                host::path_variable("UV_PYTHON_INSTALL_DIR").or_else(|| data("uv/python")),
                data("mise/installs/python"),
            ],
        };
        let prefixes = stores.iter().flatten().flat_map(|store| host::children(store));
        let managed =
            prefixes.flat_map(|prefix| ["bin", "installation/bin"].map(|bin| prefix.join(bin)));
        let names: Vec<_> = match self {
            Self::Node => vec!["node".to_owned()],
            Self::Python => (8..20).map(|minor| format!("python3.{minor}")).collect(),
        };
        let bins = host::search_path().into_iter().chain(managed);
        let paths = bins.flat_map(|bin| names.iter().map(move |name| bin.join(name)));
        let mut real: Vec<_> = paths
            .filter(|path| host::shim_root(path).is_none())
            .filter_map(|path| path.canonicalize().ok())
            .collect();
        real.sort();
        real.dedup();
        real
    }
}

impl Runtime {
    pub fn prefix(&self) -> &Path {
        prefix_of(&self.executable).unwrap_or(Path::new("/usr"))
    }

    pub fn mounts(&self) -> Vec<Mount> {
        let mount =
            |path: PathBuf| Mount { source: path.clone(), target: path, access: Access::ReadOnly };
        parts(&self.executable).into_iter().map(mount).collect()
    }

    /// A `PATH` that finds the install's programs, then this runtime's, then the system's.
    pub fn search_path(&self, first: &[String]) -> String {
        let own = self.executable.parent().map(host::text);
        path_with(first.iter().cloned().chain(own))
    }

    /// Makes an install run on this runtime, with its own programs in `bin`.
    pub fn equip(&self, installed: &mut Installed, bin: String) {
        installed.mounts = self.mounts();
        installed.code_folders =
            installed.mounts.iter().map(|mount| mount.target.clone()).collect();
        installed.env.insert("PATH".into(), self.search_path(&[bin]));
        installed
            .runtimes
            .insert(self.kind.program().trim_end_matches('3').into(), self.version.to_string());
    }
}

/// A `PATH` of these folders and then the system's.
pub fn path_with(first: impl IntoIterator<Item = String>) -> String {
    let folders = first.into_iter().chain(["/usr/local/bin", "/usr/bin", "/bin"].map(String::from));
    let mut seen = std::collections::HashSet::new();
    folders.filter(|folder| seen.insert(folder.clone())).collect::<Vec<_>>().join(":")
}

pub fn prefix_of(executable: &Path) -> Option<&Path> {
    executable.parent().filter(|bin| bin.ends_with("bin"))?.parent()
}

/// Whether the sandbox has this path already, or has its own in that place.
pub fn is_system(path: &Path) -> bool {
    let folders =
        ["/usr", "/bin", "/sbin", "/lib", "/lib64", "/nix/store", "/etc", "/dev", "/proc", "/sys"];
    // Containers often keep a project below /usr.
    let projects = ["/usr/src", "/usr/app", "/usr/local/src", "/usr/local/app"];
    folders.iter().any(|folder| path.starts_with(folder))
        && !projects.iter().any(|folder| path.starts_with(folder))
}

/// Whether a folder holds too much to be shown whole: a home, what lies above one, or a shared place.
pub fn is_broad(folder: &Path) -> bool {
    let shared = [
        "/", "/root", "/home", "/tmp", "/var", "/var/tmp", "/var/lib", "/run", "/opt", "/mnt",
        "/media", "/usr",
    ];
    let home = std::env::home_dir();
    let mut homes =
        home.iter().cloned().chain(home.iter().filter_map(|home| home.canonicalize().ok()));
    shared.iter().any(|path| folder == Path::new(path))
        || folder.parent() == Some(Path::new("/home"))
        || homes.any(|home| {
            home.starts_with(folder)
                || [".local", ".local/share", ".config", ".cache"]
                    .iter()
                    .any(|f| folder == home.join(f))
        })
}

/// The files and folders that a program needs from its prefix. The prefix's settings are never among them.
pub fn parts(executable: &Path) -> Vec<PathBuf> {
    if is_system(executable) {
        return Vec::new();
    }
    let mut parts = vec![executable.to_owned()];
    match prefix_of(executable) {
        None => {}
        Some(prefix) if is_broad(prefix) => {
            let is_runtimes = |path: &PathBuf| {
                ["python3", "libpython3", "node"]
                    .iter()
                    .any(|n| host::file_name(path).starts_with(n))
            };
            parts.extend(
                ["lib", "include"]
                    .iter()
                    .flat_map(|f| host::children(&prefix.join(f)))
                    .filter(is_runtimes),
            );
        }
        Some(prefix) => {
            parts = ["bin", "lib", "lib64", "libexec", "include", "share"]
                .map(|f| prefix.join(f))
                .into()
        }
    }
    parts.retain(|path| path.exists());
    parts
}

/// Changes when a runtime is replaced or, with `and_others`, when another is installed. It runs nothing.
pub fn stamp(executable: &Path, and_others: bool) -> String {
    let own = executable
        .metadata()
        .map(|file| format!("{}-{}", file.len(), file.mtime()))
        .unwrap_or_default();
    let others = if and_others {
        [Kind::Node.executables(), Kind::Python.executables()].concat()
    } else {
        Vec::new()
    };
    format!("{own} {others:?}")
}

/// For what we fetch from PyPI for our own use.
pub(super) fn recent_python() -> Result<Runtime, InstallError> {
    let is_recent = |python: &Runtime| python.version.minor() >= 10;
    let usual = Kind::Python.default_runtime().filter(is_recent);
    let found = usual.or_else(|| Kind::Python.all().into_iter().find(is_recent));
    found.ok_or_else(|| InstallError::machine("fetching it takes Python 3.10 or later"))
}
