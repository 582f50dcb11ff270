//! Turns the wheels that uv unpacked into a virtual environment, and reads what they declare.

use std::fs;
use std::path::{Path, PathBuf};

use verdict_sandbox::{Access, Command, Sandbox, Spec};

use crate::install::error::says_disk_is_full;
use crate::install::job::Job;
use crate::install::runtime::Runtime;
use crate::install::scripts::mount;
use crate::install::uv::Release;
use crate::install::{InstallError, Program, SERVER_FOLDER, contents, host};
use crate::target::normalize_pypi_name;

pub fn site_packages(python: &Runtime) -> String {
    format!("lib/python{}.{}/site-packages", python.version.major(), python.version.minor())
}

/// One installed wheel.
pub struct Distribution {
    pub name: String,
    pub version: String,
    info: PathBuf,
}

pub fn distributions(root: &Path, python: &Runtime) -> Vec<Distribution> {
    let read = |info: PathBuf| {
        let (name, version) =
            host::file_name(&info).strip_suffix(".dist-info")?.rsplit_once('-')?;
        Some(Distribution { name: normalize_pypi_name(name), version: version.to_owned(), info })
    };
    host::children(&root.join(site_packages(python))).into_iter().filter_map(read).collect()
}

/// Every installed package, as `name==version`.
pub fn pins(root: &Path, python: &Runtime) -> Vec<String> {
    let found = distributions(root, python).into_iter();
    found.map(|one| format!("{}=={}", one.name, one.version)).collect()
}

/// The values of one header in a `METADATA` or `WHEEL` file.
pub fn headers<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    text.lines()
        .take_while(|line| !line.is_empty())
        .filter_map(move |line| Some(line.strip_prefix(name)?.strip_prefix(':')?.trim()))
}

impl Distribution {
    pub fn file(&self, name: &str) -> String {
        contents::read(&self.info, name).unwrap_or_default().replace("\r\n", "\n")
    }

    /// Relative to `site-packages`.
    fn paths(&self) -> Vec<String> {
        self.file("RECORD")
            .lines()
            .filter_map(|line| line.split(',').next())
            .map(str::to_owned)
            .collect()
    }

    /// The folder that holds most of its files, relative to `site-packages`.
    pub fn own_folder(&self) -> Option<String> {
        let paths = self.paths();
        let files: Vec<_> = paths
            .iter()
            .filter(|path| !path.starts_with(['.', '/']) && !path.contains(".dist-info/"))
            .collect();
        let mut tops: Vec<_> = files
            .iter()
            .filter_map(|path| Some(path.split_once('/')?.0))
            .filter(|top| !top.starts_with("test"))
            .collect();
        tops.sort_unstable();
        tops.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map(|run| run[0].to_owned())
    }

    pub fn server_json(&self) -> Option<String> {
        let path = self
            .paths()
            .into_iter()
            .find(|path| path.ends_with("/server.json") && !path.starts_with(['.', '/']))?;
        contents::read(self.info.parent()?, path)
    }

    /// The digest of the archive that this came from, in Subresource Integrity form.
    pub fn digest(&self, release: &Release) -> Option<String> {
        let wheel_file = self.file("WHEEL");
        let has_its_tags = |location: &str| {
            let parts: Vec<_> = location.trim_end_matches(".whl").rsplit('-').take(3).collect();
            headers(&wheel_file, "Tag").any(|tag| {
                tag.rsplit('-').zip(&parts).all(|(one, set)| set.split('.').any(|t| t == one))
            })
        };
        let archive = match release.wheels.as_slice() {
            [] => release.source.as_ref(),
            [only] => Some(only),
            wheels => wheels.iter().find(|wheel| has_its_tags(&wheel.location)),
        }?;
        let local = Path::new(archive.location.trim_start_matches("file://"));
        let digest = archive.sha256.clone().or_else(|| contents::sha256_of_file(local))?;
        Some(contents::integrity(&digest))
    }

    /// Its own programs, and then all others in the environment.
    pub fn programs(&self, root: &Path) -> (Vec<Program>, Vec<Program>) {
        let paths = self.paths();
        let program = |path: &PathBuf| {
            let name = host::file_name(path).to_owned();
            Program { argv: vec![format!("{SERVER_FOLDER}/bin/{name}")], name }
        };
        let all = host::children(&root.join("bin"));
        let is_own = |program: &Program| {
            paths.iter().any(|path| path.ends_with(&format!("../bin/{}", program.name)))
        };
        let (mut own, others): (Vec<_>, Vec<_>) =
            all.iter().filter(|path| path.is_file()).map(program).partition(is_own);
        if own.is_empty() {
            let modules = paths
                .iter()
                .filter_map(|path| path.strip_suffix("/__main__.py"))
                .filter(|path| !path.starts_with(['.', '-']));
            own.extend(modules.map(|path| path.replace('/', ".")).map(|module| Program {
                argv: vec![format!("{SERVER_FOLDER}/bin/python"), "-m".into(), module.clone()],
                name: module,
            }));
        }
        contents::rank(&mut own, &self.name);
        (own, others)
    }
}

/// Makes `root` a virtual environment that works at [`SERVER_FOLDER`].
pub fn finish(root: &Path, python: &Runtime) -> Result<(), InstallError> {
    let (bin, base) = (root.join("bin"), host::text(&python.executable));
    host::make_folder(&bin)?;
    for script in host::children(&bin)
        .into_iter()
        .filter(|path| contents::head(path, 2).as_deref() == Some("#!"))
    {
        let Ok(text) = fs::read_to_string(&script) else { continue };
        let mut lines = text.splitn(4, '\n');
        let first = lines.next().unwrap_or_default();
        // For an awkward path, uv writes three lines that go by way of the shell.
        let is_wrapped =
            first == "#!/bin/sh" && lines.next().is_some_and(|line| line.starts_with("'''exec'"));
        let body = if is_wrapped {
            lines.nth(1)
        } else {
            text.split_once('\n').map(|(_, body)| body).filter(|_| first.contains("python"))
        };
        if let Some(body) = body {
            host::write(&script, format!("#!{SERVER_FOLDER}/bin/python\n{body}"))?;
        }
    }
    for name in ["python", "python3", &format!("python3.{}", python.version.minor())] {
        let link = bin.join(name);
        let _ = fs::remove_file(&link);
        std::os::unix::fs::symlink(&base, &link).map_err(InstallError::writing(&link))?;
    }
    if !root.join("lib64").exists() {
        std::os::unix::fs::symlink("lib", root.join("lib64"))
            .map_err(InstallError::writing(root))?;
    }
    let home = host::text(python.executable.parent().unwrap_or(Path::new("/")));
    host::write(
        &root.join("pyvenv.cfg"),
        format!(
            "home = {home}\ninclude-system-site-packages = false\nversion = {}\n",
            python.version
        ),
    )
}

/// Compiled bytecode makes each start several times faster. A file that does not compile is left alone.
pub fn compile(job: &Job, root: &Path, python: &Runtime) -> Result<(), InstallError> {
    (job.progress)("Compiling bytecode");
    let mut spec = Spec::new(job.options.sandbox_limits);
    spec.mounts = python.mounts();
    spec.mounts.push(mount(root, SERVER_FOLDER, Access::Writable));
    let mut command = Command::new([host::text(&python.executable)]);
    let words = format!(
        "-I -S -W ignore -m compileall -q -j {} -x /tests/ {SERVER_FOLDER}/lib",
        host::build_jobs()
    );
    command.argv.extend(words.split(' ').map(str::to_owned));
    command.observed = false;
    let output = Sandbox::start(&spec)?.run(&command, job.deadline.left())?;
    if says_disk_is_full(&output.stdout) { Err(InstallError::full_disk()) } else { Ok(()) }
}
