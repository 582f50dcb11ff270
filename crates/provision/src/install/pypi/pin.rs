//! Installs one version of a package, on the first Python that can run it.

use std::fs;
use std::path::Path;

use verdict_report::{ObstacleKind, Subject, Withdrawal, WithdrawalKind};
use verdict_sandbox::Event;

use super::environment::{self, distributions, headers, pins, site_packages};
use super::python::{self, GET_PYTHON, allows, pythons};
use super::source::Builds;
use crate::install::cache::{self, Built, Site};
use crate::install::error::one_line;
use crate::install::job::Job;
use crate::install::runtime::{Kind, Runtime};
use crate::install::uv::failure::{Unresolved, unknown};
use crate::install::uv::{Release, Uv};
use crate::install::{InstallError, Installed, SERVER_FOLDER};
use crate::target::{Target, pypi_requirement};

pub fn install(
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
        let mut tried = Vec::new();
        let mut pythons: Box<dyn Iterator<Item = Runtime>> =
            match pythons(self.job.invocation.python.as_deref()) {
                Ok(pythons) => Box::new(pythons),
                Err(error) => Box::new([python::fetched(self.job, "").ok_or(error)?].into_iter()),
            };
        while let Some(python) = pythons.find(|python| allows(&needed, python)).or_else(|| {
            // With no range to go by, another Python would only be a guess.
            (!needed.is_empty())
                .then(|| python::fetched(self.job, &needed))
                .flatten()
                .filter(|it| !tried.contains(it))
        }) {
            tried.push(python.clone());
            let fetched = match self.fetch(&python)? {
                Ok(fetched) => fetched,
                Err(why) if why.is_about_python() => {
                    needed = why.python_needed().unwrap_or(&needed).to_owned();
                    first_failure.get_or_insert(why);
                    continue;
                }
                Err(why) => return Err(self.explain(&why)),
            };
            // uv ignores an upper bound on Python, which the package may well mean.
            let range = self.python_range(&python);
            let suits = allows(&range, &python);
            let may_try_another = self.job.invocation.python.is_none() && needed != range;
            if !suits
                && may_try_another
                && (Kind::Python.all().iter().any(|it| allows(&range, it))
                    || python::fetched(self.job, &range).is_some())
            {
                needed = range;
                continue;
            }
            let mut installed = self.describe(&python, &fetched.release)?;
            installed.remarks = fetched.remarks;
            installed.unmet_runtime = (!suits)
                .then(|| one_line(&format!("needs Python {range}; this is {}", python.version)));
            return self.finish(python, installed, fetched.build_events);
        }
        let needed =
            if needed.is_empty() { "another Python".into() } else { format!("Python {needed}") };
        let message = match &self.job.invocation.python {
            Some(asked) => format!("It needs {needed}, and {asked} was asked for."),
            None => format!("It needs {needed}, which is not installed."),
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
        let message = format!("Its dependencies cannot be installed: {}.", why.cause());
        let obstacle = |kind| InstallError::obstacle(self.subject, kind, &message, &why.text);
        if why.lacks_wheels() {
            obstacle(ObstacleKind::NeedsRuntime)
        } else if let Some(error) = self.job.own_conflict(why.cause()) {
            error
        } else if why.text.contains("pre-release") {
            obstacle(ObstacleKind::NeedsSettings).with_hint(
                "Name the pre-release that it needs, as in `-- uvx --with NAME==VERSION PACKAGE`.",
            )
        } else if why.lacks_version() {
            obstacle(ObstacleKind::NeedsNetwork)
                .with_hint("A mirror or proxy may lack what the public index has.")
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
                withdrawal: release
                    .yank
                    .as_ref()
                    .map(|why| Withdrawal::new(WithdrawalKind::Yanked, why)),
                description: headers(&metadata, "Summary").next().map(str::to_owned),
                ..subject_of(&self.subject.name, self.extras, &release.version)
            },
            dependencies: pins(root, python),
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
