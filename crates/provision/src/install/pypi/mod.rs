//! Installs from PyPI.

mod bundled;
mod environment;
mod pin;
mod python;
mod source;

use std::collections::BTreeSet;

use jiff::civil::Date;
use pep440_rs::Version;
use verdict_report::ObstacleKind;

pub(super) use self::bundled::make_environment;
use self::python::{no_python, pythons};
use super::InstallError;
use super::Installed;
use super::job::Job;
use super::scratch::Scratch;
use super::time::Deadline;
use crate::install::uv::failure::unknown;
use crate::install::uv::{Release, Uv};
use crate::target::{is_pypi_pin, is_requirement, normalize_pypi_name, pypi_requirement};

pub fn install(
    job: &Job,
    name: &str,
    extras: &[String],
    wanted: Option<&str>,
) -> Result<Installed, InstallError> {
    let name = normalize_pypi_name(name);
    if let Some(constraint) =
        job.options.constraints.iter().find(|constraint| !is_requirement(constraint))
    {
        return Err(InstallError::input(format!(
            "`{constraint}` is not a bound on a PyPI package"
        )));
    }
    if let Some(version) = wanted.filter(|wanted| is_pypi_pin(wanted)) {
        return pin::install(job, &name, extras, version);
    }
    (job.progress)(&format!("Looking up {name}"));
    let work = Scratch::new()?;
    let uv = Uv::find(work.path(), job.options.as_of, job.deadline)?;
    let range = wanted.unwrap_or_default();
    let latest = newest(&uv, &name, range, job.options.as_of)?.version;
    let unmet = match pin::install(job, &name, extras, &latest) {
        Err(error) if error.kind() == Some(ObstacleKind::NeedsRuntime) => error,
        outcome => return outcome,
    };
    let mut older = BTreeSet::new();
    for python in pythons(job.invocation.python.as_deref())? {
        older.extend(
            uv.look_up(&name, range, &python, false)?
                .ok()
                .and_then(|release| release.version.parse::<Version>().ok()),
        );
    }
    let Some(older) = older.last().map(Version::to_string).filter(|older| *older != latest) else {
        return Err(unmet);
    };
    let mut installed = pin::install(job, &name, extras, &older)?;
    installed.remarks.push(format!(
        "The latest version, {latest}, cannot run here. {unmet} So this is {older}."
    ));
    Ok(installed)
}

pub fn release_date(
    name: &str,
    wanted: Option<&str>,
    deadline: Deadline,
) -> Result<Option<Date>, InstallError> {
    let work = Scratch::new()?;
    let uv = Uv::find(work.path(), None, deadline)?;
    let release =
        newest(&uv, &normalize_pypi_name(name), &pypi_requirement("", &[], wanted), None)?;
    Ok(release.wheels.iter().chain(&release.source).filter_map(|archive| archive.published).min())
}

/// The newest version in a range, whether or not a Python here can run it.
fn newest(uv: &Uv, name: &str, range: &str, as_of: Option<Date>) -> Result<Release, InstallError> {
    let python = pythons(None)?.next().ok_or_else(no_python)?;
    // A release with nothing but native wheels shows only to a real Python.
    match (uv.look_up(name, range, &python, true)?, uv.look_up(name, range, &python, false)?) {
        (Ok(any), Ok(here)) => {
            Ok(std::cmp::max_by_key(any, here, |release| release.version.parse::<Version>().ok()))
        }
        (Ok(release), _) | (_, Ok(release)) => Ok(release),
        (_, Err(why)) => Err(unknown(name, range, as_of, &why)),
    }
}
