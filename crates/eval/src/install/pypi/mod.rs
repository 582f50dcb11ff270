//! Installs from PyPI.

mod bundled;
mod environment;
mod source;
mod uv;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use jiff::civil::Date;
use pep440_rs::{Version, VersionSpecifiers};
use verdict_report::{ObstacleKind, Subject};
use verdict_sandbox::Event;

pub(super) use self::bundled::make_environment;
use self::environment::{distributions, headers, site_packages};
use self::source::Builds;
use self::uv::{Release, Unresolved, Uv};
use super::cache::{self, Built, Site};
use super::error::one_line;
use super::runtime::{Kind, Runtime};
use super::{Deadline, InstallError, Installed, Job, SERVER_FOLDER, host};
use crate::target::{Target, is_pypi_pin, is_requirement, normalize_pypi_name, pypi_requirement};

const GET_PYTHON: &str = "install another Python, for example with `uv python install 3.13`";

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
    if let Some(pin) = wanted.filter(|wanted| is_pypi_pin(wanted)) {
        return install_pin(job, &name, extras, pin);
    }
    (job.progress)(&format!("Looking up {name}"));
    let work = host::temporary_folder()?;
    let uv = Uv::find(work.path(), job.options.as_of, job.deadline)?;
    let range = wanted.unwrap_or_default();
    let latest = newest(&uv, &name, range, job.options.as_of)?.version;
    let unmet = match install_pin(job, &name, extras, &latest) {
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
    let mut installed = install_pin(job, &name, extras, &older)?;
    installed.remarks.push(format!("This is {older}, not the latest. For {latest}, {unmet}."));
    Ok(installed)
}

pub fn release_date(
    name: &str,
    wanted: Option<&str>,
    deadline: Deadline,
) -> Result<Option<Date>, InstallError> {
    let work = host::temporary_folder()?;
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

fn unknown(name: &str, range: &str, as_of: Option<Date>, why: &Unresolved) -> InstallError {
    if why.lacks_package() {
        return InstallError::input(format!(
            "the Python package index has no package named `{name}`"
        ))
        .with_hint("check its spelling; a Node package is written npm:NAME");
    }
    let day = as_of.map(|date| format!(" as of {date}")).unwrap_or_default();
    let version = if range.is_empty() { "to install" } else { range.trim_start_matches("==") };
    InstallError::input(format!("`{name}` has no version {version}{day}")).with_hint(why.cause())
}

fn no_python() -> InstallError {
    InstallError::machine("Python 3 is not installed")
        .with_hint("install it, for example with `uv python install`")
}

fn allows(range: &str, python: &Runtime) -> bool {
    let version = Version::new([python.version.major, python.version.minor, python.version.patch]);
    range.parse::<VersionSpecifiers>().map_or(true, |range| range.contains(&version))
}

/// The Pythons to try: the one on `PATH` if MCP's SDK runs on it, then the rest, newest first.
fn pythons(asked: Option<&str>) -> Result<impl Iterator<Item = Runtime>, InstallError> {
    let range = asked.map(|asked| {
        match asked
            .find(|c: char| c.is_ascii_digit() || "<>=~".contains(c))
            .filter(|_| !asked.contains('/'))
        {
            Some(at) if is_pypi_pin(&asked[at..]) => format!("=={}.*", &asked[at..]),
            Some(at) => asked[at..].to_owned(),
            None => host::file_name(Path::new(asked))
                .strip_prefix("python3.")
                .map_or(String::new(), |minor| format!("==3.{minor}.*")),
        }
    });
    let default = Kind::Python.default_runtime().filter(|python| python.version.minor >= 10);
    let rest = std::iter::once_with(|| Kind::Python.all()).flatten();
    let mut minors = BTreeSet::new();
    let suits = move |python: &Runtime| {
        allows(range.as_deref().unwrap_or_default(), python) && minors.insert(python.version.minor)
    };
    let mut pythons = default.into_iter().chain(rest).filter(suits).peekable();
    match (pythons.peek(), asked) {
        (Some(_), _) => Ok(pythons),
        (None, Some(asked)) => {
            Err(InstallError::machine(format!("Python {asked} is not installed"))
                .with_hint(GET_PYTHON))
        }
        (None, None) => Err(no_python()),
    }
}

fn install_pin(
    job: &Job,
    name: &str,
    extras: &[String],
    version: &str,
) -> Result<Installed, InstallError> {
    let pinned = Target::Pypi {
        name: name.to_owned(),
        extras: extras.to_vec(),
        version: Some(version.to_owned()),
    };
    let subject = subject_of(name, extras, version);
    cache::get_or_build(job, &pinned, &subject, |site| {
        (job.progress)(&format!("Fetching {name}=={version}"));
        let uv = Uv::find(&site.work, job.options.as_of, job.deadline)?;
        Pin { job, site, uv, subject: &subject, extras, version }.build()
    })
}

fn subject_of(name: &str, extras: &[String], version: &str) -> Subject {
    Subject {
        target: format!("pypi:{}", pypi_requirement(name, extras, Some(version))),
        name: name.to_owned(),
        version: Some(version.to_owned()),
        purl: Some(format!("pkg:pypi/{name}@{}", version.replace('+', "%2B").replace('!', "%21"))),
        ..Subject::default()
    }
}

/// The install of one version.
struct Pin<'a> {
    job: &'a Job<'a>,
    site: &'a Site<'a>,
    uv: Uv,
    subject: &'a Subject,
    extras: &'a [String],
    version: &'a str,
}

struct Fetched {
    release: Release,
    remarks: Vec<String>,
    /// None when nothing was built from source.
    build_events: Option<Vec<Event>>,
}

impl Pin<'_> {
    fn build(&self) -> Result<Option<Built>, InstallError> {
        let (mut first_failure, mut needed) = (None, String::new());
        let mut pythons = pythons(self.job.invocation.python.as_deref())?;
        while let Some(python) = pythons.find(|python| allows(&needed, python)) {
            match self.fetch(&python)? {
                Ok(fetched) => {
                    let mut installed = self.describe(&python, &fetched.release)?;
                    installed.remarks = fetched.remarks;
                    // uv ignores an upper bound on Python, which the package may well mean.
                    let range = self.python_range(&python);
                    if !allows(&range, &python) {
                        if self.job.invocation.python.is_none()
                            && Kind::Python.all().iter().any(|other| allows(&range, other))
                            && needed != range
                        {
                            needed = range;
                            continue;
                        }
                        installed.unmet_runtime = Some(one_line(&format!(
                            "needs Python {range}; this is {}",
                            python.version
                        )));
                    }
                    return self.finish(python, installed, fetched.build_events);
                }
                Err(why) if why.is_about_python() => {
                    needed = why.python_needed().unwrap_or(&needed).to_owned();
                    first_failure.get_or_insert(why);
                }
                Err(why) => return Err(self.explain(&why)),
            }
        }
        let needed =
            if needed.is_empty() { "another Python".into() } else { format!("Python {needed}") };
        let message = match &self.job.invocation.python {
            Some(asked) => format!("it needs {needed}, and {asked} was asked for"),
            None => format!("it needs {needed}, which is not installed"),
        };
        let output = first_failure.map(|why| why.text).unwrap_or_default();
        Err(InstallError::obstacle(self.subject, ObstacleKind::NeedsRuntime, message, &output)
            .with_hint(GET_PYTHON))
    }

    /// Installs wheels, building one wherever the best version of a package has none.
    fn fetch(&self, python: &Runtime) -> Result<Result<Fetched, Unresolved>, InstallError> {
        let (name, range, root) =
            (&self.subject.name, format!("=={}", self.version), &self.site.root);
        let release = match self.uv.look_up(name, &range, python, false)? {
            Ok(release) => release,
            Err(why) if why.is_about_python() || why.lacks_wheels() => return Ok(Err(why)),
            Err(why) => return Err(unknown(name, &range, self.job.options.as_of, &why)),
        };
        let mut requirements = vec![pypi_requirement(name, self.extras, Some(self.version))];
        requirements.extend_from_slice(&self.job.invocation.with);
        let mut builds = Builds::new(self.job, &self.uv, python, self.subject);
        if release.wheels.is_empty() {
            builds.build_next(vec![(name.clone(), range)])?;
        }
        loop {
            fs::remove_dir_all(root)
                .and_then(|()| fs::create_dir(root))
                .map_err(InstallError::writing(root))?;
            let attempt =
                self.uv.install(&requirements, &self.job.options.constraints, python, root)?;
            if builds.build_next(attempt.passed_over)? {
                continue;
            }
            return match attempt.unresolved {
                None => Ok(Ok(Fetched {
                    release,
                    remarks: builds.remarks(),
                    build_events: builds.events,
                })),
                Some(why) if why.is_about_python() => Ok(Err(why)),
                Some(why) => builds.failures.into_iter().next().map_or(Ok(Err(why)), Err),
            };
        }
    }

    fn explain(&self, why: &Unresolved) -> InstallError {
        let message = format!("its dependencies cannot be installed: {}", why.cause());
        let obstacle = |kind| InstallError::obstacle(self.subject, kind, &message, &why.text);
        if why.lacks_wheels() {
            obstacle(ObstacleKind::NeedsRuntime)
        } else if self.job.is_narrowed() {
            InstallError::input(format!("with the date or packages given, {message}"))
        } else if why.text.contains("pre-release") {
            obstacle(ObstacleKind::NeedsSettings).with_hint(
                "name the pre-release that it needs: -- uvx --with NAME==VERSION PACKAGE",
            )
        } else if why.lacks_version() {
            obstacle(ObstacleKind::NeedsNetwork)
                .with_hint("a mirror or proxy may lack what the public index has")
        } else {
            obstacle(ObstacleKind::DoesNotInstall)
        }
    }

    fn own(&self, python: &Runtime) -> Option<environment::Distribution> {
        distributions(&self.site.root, python)
            .into_iter()
            .find(|found| found.name == self.subject.name)
    }

    fn python_range(&self, python: &Runtime) -> String {
        let metadata = self.own(python).map(|own| own.file("METADATA")).unwrap_or_default();
        headers(&metadata, "Requires-Python").next().unwrap_or_default().to_owned()
    }

    fn describe(&self, python: &Runtime, release: &Release) -> Result<Installed, InstallError> {
        let root = &self.site.root;
        let own = self
            .own(python)
            .ok_or_else(|| InstallError::machine("uv succeeded, but the package is not there"))?;
        environment::finish(root, python)?;
        let metadata = own.file("METADATA");
        let (programs, other_programs) = own.programs(root);
        let mut installed = Installed {
            subject: Subject {
                digest: own.digest(release),
                description: headers(&metadata, "Summary").next().map(str::to_owned),
                ..subject_of(&self.subject.name, self.extras, &release.version)
            },
            dependencies: distributions(root, python)
                .iter()
                .map(|found| format!("{}=={}", found.name, found.version))
                .collect(),
            runtimes: self
                .uv
                .version()
                .map(|version| ("uv".to_owned(), version))
                .into_iter()
                .collect(),
            programs,
            other_programs,
            package_folder: own
                .own_folder()
                .map(|folder| Path::new(&site_packages(python)).join(folder)),
            readme: metadata
                .split_once("\n\n")
                .map(|(_, body)| body.to_owned())
                .filter(|body| !body.trim().is_empty()),
            server_json: own.server_json(),
            requirements: headers(&metadata, "Requires-Dist").map(str::to_owned).collect(),
            ..Installed::default()
        };
        python.equip(&mut installed, format!("{SERVER_FOLDER}/bin"));
        Ok(installed)
    }

    fn finish(
        &self,
        python: Runtime,
        mut installed: Installed,
        build_events: Option<Vec<Event>>,
    ) -> Result<Option<Built>, InstallError> {
        if self.site.already_has(&installed) {
            return Ok(None);
        }
        environment::compile(self.job, &self.site.root, &python)?;
        let ran_scripts = build_events.is_some();
        installed.script_events = build_events.unwrap_or_default();
        Ok(Some(Built { installed, runtime: python.executable, ran_scripts }))
    }
}
