//! Choosing among this machine's Pythons.

use std::collections::BTreeSet;
use std::path::Path;

use pep440_rs::{Version, VersionSpecifiers};

use crate::install::job::Job;
use crate::install::runtime::{Kind, Runtime};
use crate::install::{InstallError, fetched_runtime, host};
use crate::target::is_pypi_pin;

pub const GET_PYTHON: &str = "Install another Python, for example with `uv python install 3.13`.";

pub fn no_python() -> InstallError {
    InstallError::machine("Python 3 is not installed")
        .with_hint("install it, for example with `uv python install`")
}

pub fn allows(range: &str, python: &Runtime) -> bool {
    contains(range, &python.version)
}

/// One from conda-forge within `range`, and within what was asked for.
pub fn fetched(job: &Job, range: &str) -> Option<Runtime> {
    let asked = job.invocation.python.as_deref().map(range_of).unwrap_or_default();
    fetched_runtime::fetch(job, Kind::Python, |version| {
        contains(range, version) && contains(&asked, version)
    })
}

fn contains(range: &str, version: &nodejs_semver::Version) -> bool {
    let version = Version::new([version.major(), version.minor(), version.patch()]);
    range.parse::<VersionSpecifiers>().map_or(true, |range| range.contains(&version))
}

/// The Pythons to try: the one on `PATH` if MCP's SDK runs on it, then the rest, newest first.
pub fn pythons(asked: Option<&str>) -> Result<impl Iterator<Item = Runtime>, InstallError> {
    let range = asked.map(range_of).unwrap_or_default();
    let default = Kind::Python.default_runtime().filter(|python| python.version.minor() >= 10);
    let rest = std::iter::once_with(|| Kind::Python.all()).flatten();
    let mut minors = BTreeSet::new();
    let suits =
        move |python: &Runtime| allows(&range, python) && minors.insert(python.version.minor());
    let mut pythons = default.into_iter().chain(rest).filter(suits).peekable();
    match (pythons.peek(), asked) {
        (Some(_), _) => Ok(pythons),
        (None, Some(asked)) => {
            Err(InstallError::machine(format!("Python {asked} is not installed"))
                .with_hint(format!("install it, for example with `uv python install {asked}`")))
        }
        (None, None) => Err(no_python()),
    }
}

/// The versions that `--python` means by `3.12`, `>=3.11`, `python3.12` or a path.
fn range_of(asked: &str) -> String {
    let start = asked.find(|c: char| c.is_ascii_digit() || "<>=~".contains(c));
    match start.filter(|_| !asked.contains('/')).map(|at| &asked[at..]) {
        Some(version) if is_pypi_pin(version) => format!("=={version}.*"),
        Some(range) => range.to_owned(),
        None => host::file_name(Path::new(asked))
            .strip_prefix("python3.")
            .map_or(String::new(), |minor| format!("==3.{minor}.*")),
    }
}
