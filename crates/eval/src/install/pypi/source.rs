//! Builds a wheel from a source archive: its tools are fetched as wheels, and it runs in the sandbox.

use std::fs;
use std::path::Path;

use verdict_report::{ObstacleKind, Subject};
use verdict_sandbox::{Access, Command, Event};

use super::environment::site_packages;
use super::uv::{Archive, Uv};
use crate::install::runtime::Runtime;
use crate::install::scripts::{Workshop, blame, mount};
use crate::install::{InstallError, Job, contents, host};
use crate::target::is_requirement;

const INPUT: &str = "/opt/build/input";
const OUTPUT: &str = "/opt/build/output";
const RESULT: &str = "/tmp/result";

/// Adds a wheel to uv's built wheels, and returns what the build did.
pub fn build(
    job: &Job,
    uv: &Uv,
    python: &Runtime,
    subject: &Subject,
    name: &str,
    archive: &Archive,
) -> Result<Vec<Event>, InstallError> {
    (job.progress)(&format!("Building {name} from source in the sandbox"));
    let folder = tempfile::tempdir_in(&uv.work).map_err(InstallError::writing(&uv.work))?;
    let (input, output) = (folder.path().join("input"), folder.path().join("output"));
    [&input, &output, &uv.built_wheels()]
        .into_iter()
        .try_for_each(|path| host::make_folder(path))?;
    host::write(&input.join("build.py"), include_str!("build.py"))?;
    download(uv, python, &input, name, archive)?;

    let mut mounts = python.mounts();
    mounts
        .extend([mount(&input, INPUT, Access::ReadOnly), mount(&output, OUTPUT, Access::Writable)]);
    let mut workshop = Workshop::open(job, subject, mounts)?;
    let what = format!("the source build of {name}");
    let mut step = |verb: &str, args: &[String]| {
        // Without `site`, the base Python's own packages stay out of the build.
        let mut command = Command::new([
            &host::text(&python.executable),
            "-S",
            &format!("{INPUT}/build.py"),
            verb,
        ]);
        command.argv.extend_from_slice(args);
        command.env.insert("PATH".into(), python.search_path(&[format!("{INPUT}/tools/bin")]));
        command.env.insert("PYTHONPATH".into(), format!("{INPUT}/tools/{}", site_packages(python)));
        let step = workshop.run(&what, command)?;
        if !step.ok() {
            // Our build differs from pip's in small ways, so its failure alone proves no fault.
            let (kind, why) = match blame(&step) {
                (ObstacleKind::DoesNotInstall, _) => {
                    (ObstacleKind::NeedsProgram, "fails in the sandbox")
                }
                blamed => blamed,
            };
            return Err(InstallError::obstacle(
                subject,
                kind,
                format!("{what} {why}"),
                &step.printed(),
            ));
        }
        let result = workshop.sandbox.read(Path::new(RESULT), 1 << 20)?.unwrap_or_default();
        Ok(String::from_utf8_lossy(&result).into_owned())
    };
    let provide = |tools: &[String]| {
        let refused = |why: &str| {
            InstallError::obstacle(
                subject,
                ObstacleKind::NeedsProgram,
                format!("{what} needs tools that cannot be had as wheels: {why}"),
                "",
            )
        };
        match tools.iter().find(|tool| !is_requirement(tool)) {
            Some(tool) => Err(refused(tool)),
            None if tools.is_empty() => Ok(()),
            None => uv
                .install(tools, &[], python, &input.join("tools"))?
                .unresolved
                .map_or(Ok(()), |why| Err(refused(why.cause()))),
        }
    };
    let (mut tools, backend) = build_system(&step("unpack", &[])?);
    provide(&tools)?;
    let more: Vec<String> = serde_json::from_str(&step("requires", &backend)?).unwrap_or_default();
    if !more.is_empty() {
        tools.extend(more);
        provide(&tools)?;
    }
    step("wheel", &backend)?;

    let is_wheel = |path: &std::path::PathBuf| {
        host::file_name(path).ends_with(".whl") && !path.is_symlink() && path.is_file()
    };
    let wheel = host::children(&output).into_iter().find(is_wheel);
    let wheel = wheel.ok_or_else(|| {
        InstallError::obstacle(
            subject,
            ObstacleKind::NeedsProgram,
            format!("{what} made no wheel"),
            "",
        )
    })?;
    fs::rename(&wheel, uv.built_wheels().join(host::file_name(&wheel)))
        .map_err(InstallError::writing(&uv.work))?;
    Ok(workshop.events)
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
