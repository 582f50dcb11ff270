//! A Python environment for a server whose own code comes from a bundle.

use std::path::PathBuf;

use verdict_report::ObstacleKind;

use super::environment;
use super::python::{GET_PYTHON, allows, fetched, pythons};
use crate::install::cache::Site;
use crate::install::job::Job;
use crate::install::uv::Uv;
use crate::install::{InstallError, Installed, SERVER_FOLDER};
use crate::target::is_requirement;

/// Installs wheels for `installed.requirements` on a Python within `range`, at the `locked` versions, and returns that Python.
pub fn make_environment(
    job: &Job,
    site: &Site,
    (range, locked): (&str, &[String]),
    installed: &mut Installed,
) -> Result<PathBuf, InstallError> {
    let subject = installed.subject.clone();
    let lacks = |message: String, output: &str| {
        InstallError::obstacle(&subject, ObstacleKind::NeedsRuntime, message, output)
    };
    // Manifests often part their bounds with a space, as npm does.
    let range = range.replace(" <", ",<").replace(",,", ",");
    let python = pythons(None)?
        .find(|python| allows(&range, python))
        .or_else(|| fetched(job, &range))
        .ok_or_else(|| {
            lacks(format!("It needs Python {range}, which is not installed."), "")
                .with_hint(GET_PYTHON)
        })?;
    let (requirements, constraints) =
        (&installed.requirements, &[locked, &job.options.constraints].concat());
    if let Some(other) = requirements.iter().chain(constraints).find(|line| !is_requirement(line)) {
        return Err(lacks(format!("It depends on `{other}`, which is not in an index."), ""));
    }
    if !requirements.is_empty() {
        (job.progress)("Fetching its dependencies");
        let uv = Uv::find(&site.work, job.options.as_of, job.deadline)?;
        if let Some(why) = uv.install(requirements, constraints, &python, &site.root)?.unresolved {
            let message =
                format!("Its dependencies cannot be installed from wheels: {}.", why.cause());
            return Err(lacks(message, &why.text));
        }
        environment::compile(job, &site.root, &python)?;
    }
    environment::finish(&site.root, &python)?;
    installed.dependencies = environment::pins(&site.root, &python);
    python.equip(installed, format!("{SERVER_FOLDER}/bin"));
    Ok(python.executable)
}
