//! Builds a wheel from a source archive: its tools are fetched as wheels, and it runs in the sandbox.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use verdict_report::{ObstacleKind, Subject};
use verdict_sandbox::{Access, Command, Event};

use super::environment::site_packages;
use crate::install::job::Job;
use crate::install::runtime::Runtime;
use crate::install::scripts::{Step, Workshop, blame, mount};
use crate::install::uv::{Archive, Release, Uv};
use crate::install::{InstallError, contents, host};
use crate::target::is_requirement;

const INPUT: &str = "/opt/build/input";
const OUTPUT: &str = "/opt/build/output";
const RESULT: &str = "/tmp/result";
const MOST_BUILDS: usize = 25;

/// The source builds of one install.
pub struct Builds<'a> {
    job: &'a Job<'a>,
    uv: &'a Uv,
    python: &'a Runtime,
    subject: &'a Subject,
    considered: BTreeSet<(String, String)>,
    tried: BTreeSet<String>,
    /// None when no build ran.
    pub events: Option<Vec<Event>>,
    pub failures: Vec<InstallError>,
}

impl<'a> Builds<'a> {
    pub fn new(job: &'a Job<'a>, uv: &'a Uv, python: &'a Runtime, subject: &'a Subject) -> Self {
        let (considered, tried, events, failures) = Default::default();
        Self { job, uv, python, subject, considered, tried, events, failures }
    }

    /// Builds the first of these names and ranges whose best version has no wheel, and says whether there
    /// is a new wheel. The rest may have been passed over only for want of it.
    pub fn build_next(&mut self, wanted: Vec<(String, String)>) -> Result<bool, InstallError> {
        for (name, range) in wanted {
            if !is_requirement(&format!("{name}{range}"))
                || !self.considered.insert((name.clone(), range.clone()))
            {
                continue;
            }
            let Ok(Release { version, wheels, source: Some(archive), .. }) =
                self.uv.look_up(&name, &range, self.python, false)?
            else {
                continue;
            };
            let release = format!("{name} {version}");
            if !wheels.is_empty() || !self.tried.insert(release.clone()) {
                continue;
            }
            if self.tried.len() > MOST_BUILDS {
                let message = format!("It passed the limit of {MOST_BUILDS} source builds.");
                return Err(InstallError::obstacle(
                    self.subject,
                    ObstacleKind::OverLimit,
                    message,
                    "",
                ));
            }
            match self.build(&release, &archive) {
                Ok(()) => return Ok(true),
                // An older wheel of a dependency may still do.
                Err(error) if error.kind().is_some() && name != self.subject.name => {
                    self.failures.push(error)
                }
                Err(error) => return Err(error),
            }
        }
        Ok(false)
    }

    pub fn remarks(&self) -> Vec<String> {
        self.failures
            .iter()
            .map(|failure| format!("{failure} Older wheels were used instead."))
            .collect()
    }

    /// Adds a wheel to uv's built wheels.
    fn build(&mut self, name: &str, archive: &Archive) -> Result<(), InstallError> {
        let Self { job, uv, python, subject, .. } = *self;
        (job.progress)(&format!("Building {name} from source in the sandbox"));
        let folder = tempfile::tempdir_in(&uv.work).map_err(InstallError::writing(&uv.work))?;
        let (input, output) = (folder.path().join("input"), folder.path().join("output"));
        for path in [&input, &output, &uv.built_wheels()] {
            host::make_folder(path)?;
        }
        host::write(&input.join("build.py"), include_str!("build.py"))?;
        download(uv, python, &input, name, archive)?;

        let mut mounts = python.mounts();
        mounts.push(mount(&input, INPUT, Access::ReadOnly));
        mounts.push(mount(&output, OUTPUT, Access::Writable));
        let workshop = Workshop::open(job, subject, mounts)?;
        let what = format!("The source build of {name}");
        let mut build = Build { uv, python, subject, workshop, what, input, output };
        let wheel = build.wheel();
        self.events.get_or_insert_default().append(&mut build.workshop.events);
        let wheel = wheel?;
        fs::rename(&wheel, uv.built_wheels().join(host::file_name(&wheel)))
            .map_err(InstallError::writing(&uv.work))
    }
}

/// One source build, with its archive in place.
struct Build<'a> {
    uv: &'a Uv,
    python: &'a Runtime,
    subject: &'a Subject,
    workshop: Workshop<'a>,
    /// Opens a sentence.
    what: String,
    input: PathBuf,
    output: PathBuf,
}

impl Build<'_> {
    fn wheel(&mut self) -> Result<PathBuf, InstallError> {
        let (mut tools, backend) = build_system(&self.step("unpack", &[])?);
        self.provide(&tools)?;
        let more = self.step("requires", &backend)?;
        let more: Vec<String> = serde_json::from_str(&more).unwrap_or_default();
        if !more.is_empty() {
            tools.extend(more);
            self.provide(&tools)?;
        }
        self.step("wheel", &backend)?;
        let is_wheel = |path: &PathBuf| {
            host::file_name(path).ends_with(".whl") && !path.is_symlink() && path.is_file()
        };
        let wheel = host::children(&self.output).into_iter().find(is_wheel);
        wheel.ok_or_else(|| self.obstacle(ObstacleKind::NeedsProgram, "made no wheel", ""))
    }

    /// Runs a function of `build.py`, and returns its result.
    fn step(&mut self, verb: &str, args: &[String]) -> Result<String, InstallError> {
        let (python, script) = (self.python, format!("{INPUT}/build.py"));
        // Without `site`, the base Python's own packages stay out of the build.
        let mut command = Command::new([&host::text(&python.executable), "-S", &script, verb]);
        command.argv.extend_from_slice(args);
        command.env.insert("PATH".into(), python.search_path(&[format!("{INPUT}/tools/bin")]));
        command.env.insert("PYTHONPATH".into(), format!("{INPUT}/tools/{}", site_packages(python)));
        let step = self.workshop.run(&self.what, command)?;
        if !step.ok() {
            return Err(self.failure(&step));
        }
        let result = self.workshop.sandbox.read(Path::new(RESULT), 1 << 20)?.unwrap_or_default();
        Ok(String::from_utf8_lossy(&result).into_owned())
    }

    fn provide(&self, tools: &[String]) -> Result<(), InstallError> {
        let refusal = |why: &str| {
            let why = format!("needs tools that cannot be had as wheels: {why}");
            self.obstacle(ObstacleKind::NeedsProgram, &why, "")
        };
        if let Some(tool) = tools.iter().find(|tool| !is_requirement(tool)) {
            return Err(refusal(tool));
        }
        if tools.is_empty() {
            return Ok(());
        }
        let attempt = self.uv.install(tools, &[], self.python, &self.input.join("tools"))?;
        attempt.unresolved.map_or(Ok(()), |why| Err(refusal(why.cause())))
    }

    fn failure(&self, step: &Step) -> InstallError {
        // Our build differs from pip's in small ways, so its failure alone proves no fault.
        let (kind, why) = match blame(step) {
            (ObstacleKind::DoesNotInstall, _) => {
                (ObstacleKind::NeedsProgram, "fails in the sandbox")
            }
            blamed => blamed,
        };
        self.obstacle(kind, why, &step.printed())
    }

    fn obstacle(&self, kind: ObstacleKind, why: &str, output: &str) -> InstallError {
        InstallError::obstacle(self.subject, kind, format!("{} {why}.", self.what), output)
    }
}

fn download(
    uv: &Uv,
    python: &Runtime,
    input: &Path,
    name: &str,
    archive: &Archive,
) -> Result<(), InstallError> {
    let path = input.join("archive");
    if archive.location.starts_with('/') {
        fs::copy(&archive.location, &path).map_err(InstallError::writing(&path))?;
    } else {
        let mut command = host::command(&python.executable, input);
        command.args(["-I", "-S", "build.py", "download", &archive.location, "archive"]);
        command
            .envs(crate::install::settings::certificate_file().map(|file| ("SSL_CERT_FILE", file)));
        let ran = host::run(&mut command, "a download", uv.deadline)?;
        if !ran.ok {
            return Err(InstallError::unreachable(
                "the Python package index",
                ran.stderr.lines().last().unwrap_or_default(),
            ));
        }
    }
    let digest = contents::sha256_of_file(&path);
    match archive.sha256.is_none() || archive.sha256 == digest {
        true => Ok(()),
        false => Err(InstallError::machine(format!(
            "the source archive of {name} does not match its digest"
        ))),
    }
}

/// The tools that a `pyproject.toml` asks for, and its backend followed by the backend's paths.
fn build_system(pyproject: &str) -> (Vec<String>, Vec<String>) {
    let project: toml::Table = pyproject.parse().unwrap_or_default();
    let field = |name: &str| project.get("build-system")?.get(name);
    let list = |name: &str| {
        Some(
            field(name)?
                .as_array()?
                .iter()
                .filter_map(|v| v.as_str().map(str::to_owned))
                .collect::<Vec<_>>(),
        )
    };
    let mut tools = list("requires").unwrap_or_default();
    let backend = field("build-backend").and_then(toml::Value::as_str).unwrap_or_else(|| {
        tools.push("setuptools>=40.8".into());
        "setuptools.build_meta:__legacy__"
    });
    (
        tools,
        [backend.to_owned()].into_iter().chain(list("backend-path").unwrap_or_default()).collect(),
    )
}
