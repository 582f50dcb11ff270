//! A target, and how it is to be started.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use verdict_report::server_json::{Package, fill};
use verdict_report::words::shell_line;
use verdict_text::pattern;

use super::credentials::without_credentials;
use super::spelling::pypi_requirement;

/// A server to evaluate. It displays as `check` takes it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target {
    /// `version` is a version, a tag or a range.
    Npm { name: String, version: Option<String> },
    /// `version` is a version, or specifiers that begin with an operator (`>=1,<2`).
    Pypi { name: String, extras: Vec<String>, version: Option<String> },
    /// A whole command, and the folder that it runs in. An empty path stands for the workspace.
    Local { command: Vec<String>, folder: PathBuf },
    /// An `.mcpb` file as the user named it, and the folder that the name starts from.
    Bundle { file: String, folder: PathBuf },
    /// As given, credentials and all. It displays without them.
    Remote { url: String },
}

/// A target, and what its command line says about starting it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Invocation {
    pub target: Target,
    /// The entry point that was named, if any.
    pub bin: Option<String>,
    /// The server's arguments. Empty for a local command, which holds its own.
    pub args: Vec<String>,
    /// More packages to install beside it: `uvx --with`, or a second `npx --package`.
    pub with: Vec<String>,
    /// The Python version that was asked for, such as `3.12`.
    pub python: Option<String>,
    /// The headers of an `mcp-remote` line. `${NAME}` in a value stands for one of the request's variables.
    pub headers: Vec<(String, String)>,
    pub manifest: Option<Box<Manifest>>,
}

impl From<Target> for Invocation {
    fn from(target: Target) -> Self {
        Self {
            target,
            bin: None,
            args: Vec::new(),
            with: Vec::new(),
            python: None,
            headers: Vec::new(),
            manifest: None,
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Npm { name, version: None } => write!(f, "npm:{name}"),
            Self::Npm { name, version: Some(version) } => write!(f, "npm:{name}@{version}"),
            Self::Pypi { name, extras, version } => {
                write!(f, "pypi:{}", pypi_requirement(name, extras, version.as_deref()))
            }
            Self::Bundle { file, .. } => f.write_str(file),
            Self::Remote { url } => f.write_str(&without_credentials(url).0),
            Self::Local { command, .. } => write!(f, "-- {}", shell_line(command)),
        }
    }
}

/// The `server.json` that a target came from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Manifest {
    /// As the user wrote it. Empty for a package that was given with `--declared`.
    pub file: String,
    pub(crate) package: Option<Package>,
}

impl Manifest {
    /// The package as JSON, if it came from no file.
    #[doc(hidden)]
    pub fn declared(&self) -> Option<String> {
        serde_json::to_string(self.package.as_ref().filter(|_| self.file.is_empty())?).ok()
    }

    /// Where its package serves HTTP. A port that it leaves open is left out.
    #[doc(hidden)]
    pub fn endpoint(&self) -> Option<String> {
        let package = self.package.as_ref().filter(|package| !package.transport.is_stdio())?;
        let mut variables = BTreeMap::new();
        for input in package.package_arguments.iter().chain(&package.environment_variables) {
            for name in input.name.iter().chain(&input.value_hint) {
                variables.extend(
                    [name, name.trim_start_matches('-')].map(|n| (n.into(), input.clone())),
                );
            }
            variables.extend(input.variables.clone());
        }
        variables.extend(package.transport.variables.clone());
        let template = package.transport.url.as_deref().unwrap_or_default();
        let url = fill(template, &variables, |_, variable| variable.stated());
        let parts = pattern!(r"^(?:[a-z]+://)?[^/]*?(:[0-9]+)?(/[^{]*)?$").captures(&url);
        let part = |at| parts.as_ref().and_then(|parts| parts.get(at)).map_or("", |p| p.as_str());
        Some(format!("http://localhost{}{}", part(1), part(2)))
    }
}
