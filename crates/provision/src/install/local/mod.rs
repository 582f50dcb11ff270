//! Makes a local command ready to run in the sandbox. Nothing is installed, and nothing of it runs here.

mod secrets;
#[cfg(test)]
mod tests;
mod view;

use std::path::{Path, PathBuf};

use verdict_report::words::names;
use verdict_report::{ObstacleKind, Subject};
use verdict_text::{listed, pattern};

pub use self::view::{MANIFESTS, has_manifest};
use self::view::{View, is_source, may_show, tidy};
use super::job::Job;
use super::runtime::{is_system, prefix_of};
use super::{InstallError, Installed, Program, contents, host};

/// Programs that go on to start a runtime that the command may not name.
const WRAPPERS: [&str; 12] =
    ["sh", "bash", "dash", "zsh", "env", "timeout", "make", "npm", "pnpm", "yarn", "uv", "poetry"];
pub const CONTAINER_RUNNERS: &str = "docker podman nerdctl";
const MOST_INTERPRETERS: usize = 4;

pub fn prepare(job: &Job, command: &[String], folder: &Path) -> Result<Installed, InstallError> {
    if job.options.as_of.is_some() || !job.options.constraints.is_empty() {
        return Err(InstallError::input("a local command has no dependencies to resolve")
            .with_hint("--as-of and --constraint are for npm: and pypi: targets"));
    }
    let has_folder = !folder.as_os_str().is_empty();
    let folder = if has_folder { folder } else { Path::new("/") };
    let folder = folder.canonicalize().map_err(|error| {
        InstallError::input(format!("cannot open {}: {error}", folder.display()))
    })?;
    let (name, args) =
        command.split_first().ok_or_else(|| InstallError::input("the command is empty"))?;
    let mut installed = Installed { subject: subject(job, command), ..Installed::default() };
    if listed(CONTAINER_RUNNERS, host::file_name(Path::new(name))) {
        return Err(InstallError::obstacle(
            &installed.subject,
            ObstacleKind::NeedsProgram,
            "A container cannot start inside the sandbox.",
            "",
        )
        .with_hint("Check the package or the command that the image runs."));
    }
    let program = locate(name, &folder).ok_or_else(|| not_found(name, &folder))?;
    let named: Vec<_> = words(args)
        .iter()
        .map(|word| tidy(&folder.join(word)))
        .filter(|path| *path != folder)
        .collect();
    check_script_exists(&program, args, &folder)?;

    let mut view = View::new(&folder);
    add_with_interpreters(&mut view, &program, &folder);
    if name.contains('/') && prefix_of(&program).is_none_or(|prefix| !prefix.join("lib").is_dir()) {
        view.add_named(&program);
    }
    for path in &named {
        view.add_named(path);
        if host::is_executable(path) && prefix_of(path).is_some() {
            add_with_interpreters(&mut view, path, &folder);
        }
    }
    if host::file_name(&program) == "uv" {
        view.env.extend(
            ["UV_OFFLINE", "UV_NO_SYNC", "UV_FROZEN"].map(|name| (name.into(), "1".into())),
        );
        let mut projects = named.iter().chain([&folder]).flat_map(|path| path.ancestors());
        if !projects.any(|project| project.join(".venv").is_dir()) {
            let unmet =
                "needs its environment, which uv cannot fetch in the sandbox; run `uv sync` first";
            installed.unmet_runtime = Some(unmet.to_owned());
        }
    }
    view.finish(&mut installed)?;

    let is_there = is_system(&folder)
        || installed.mounts.iter().any(|mount| mount.target.starts_with(&folder));
    installed.cwd = (has_folder && is_there).then(|| folder.clone());
    if !installed.masked.is_empty() {
        let masked = installed.masked.iter();
        let masked = masked.map(|path| host::text(path.strip_prefix(&folder).unwrap_or(path)));
        let remark = format!("Credential files were shown as empty: {}.", names(masked, 5));
        installed.remarks.push(remark);
    }
    if may_show(&folder) {
        describe_project(&folder, &named, &mut installed);
    }
    let argv = [host::text(&program)].into_iter().chain(args.iter().cloned()).collect();
    installed.programs.push(Program { name: host::file_name(&program).to_owned(), argv });
    Ok(installed)
}

fn subject(job: &Job, command: &[String]) -> Subject {
    let module = command.iter().skip_while(|word| *word != "-m").nth(1);
    let name =
        command.iter().find(|word| is_source(word.as_ref())).or(module).unwrap_or(&command[0]);
    Subject {
        target: job.invocation.target.to_string(),
        name: host::file_name(Path::new(name)).to_owned(),
        ..Subject::default()
    }
}

fn locate(name: &str, folder: &Path) -> Option<PathBuf> {
    if !name.contains('/') {
        return host::find(name, folder);
    }
    let path = Some(tidy(&folder.join(name))).filter(|path| host::is_executable(path))?;
    // Only a shim on `PATH` is the user's own. Any other could name a program of a stranger's to run.
    let is_on_path =
        path.parent().is_some_and(|bin| host::search_path().iter().any(|entry| entry == bin));
    if is_on_path { host::behind_shim(&path, folder) } else { Some(path) }
}

fn not_found(name: &str, folder: &Path) -> InstallError {
    let (problem, hint) = match (folder.join(name).is_file(), name.contains('/')) {
        (true, true) => (
            "is not executable",
            "name its runtime first, as in `-- node server.js`, or run `chmod +x` on it",
        ),
        (true, false) => (
            "is not on PATH",
            "name its runtime first, as in `-- node server.js`, or begin it with ./",
        ),
        (false, _) => {
            ("was not found", "check the command; a package is written npm:NAME or pypi:NAME")
        }
    };
    InstallError::input(format!("the program `{name}` {problem}")).with_hint(hint)
}

/// A mistyped script would otherwise be graded as a server that does not start.
fn check_script_exists(program: &Path, args: &[String], folder: &Path) -> Result<(), InstallError> {
    let is_runtime =
        pattern!(r"^(?:node|nodejs|python[0-9.]*)$").is_match(host::file_name(program));
    let exists = |script: &str| {
        ["", ".js"].iter().any(|ending| folder.join(format!("{script}{ending}")).exists())
    };
    match args.iter().find(|word| !["-u", "-B", "-I", "-E", "-s"].contains(&word.as_str())) {
        Some(script) if is_runtime && !script.starts_with(['-', '{']) && !exists(script) => {
            Err(InstallError::input(format!("the script `{script}` was not found"))
                .with_hint("check the path, and build the server first if it needs that"))
        }
        _ => Ok(()),
    }
}

/// Every part of the arguments that may be a path: words, the values of `--option=VALUE`, and the words
/// of a line for `sh -c`.
fn words(args: &[String]) -> Vec<String> {
    let lines = args
        .windows(2)
        .filter(|pair| ["-c", "-lc"].contains(&pair[0].as_str()))
        .filter_map(|pair| shlex::split(&pair[1]));
    let words = args.iter().cloned().chain(lines.flatten());
    words
        .flat_map(|word| [word.split_once('=').map(|(_, value)| value.to_owned()), Some(word)])
        .flatten()
        .filter(|word| !word.is_empty())
        .collect()
}

fn add_with_interpreters(view: &mut View, program: &Path, folder: &Path) {
    let interpreter =
        |script: &PathBuf| locate(contents::interpreter(&contents::head(script, 512)?)?.0, folder);
    for program in
        std::iter::successors(Some(program.to_owned()), interpreter).take(MOST_INTERPRETERS)
    {
        let name = host::file_name(&program);
        view.add_program(&program);
        if WRAPPERS.contains(&name) {
            ["node", "python3"]
                .iter()
                .filter_map(|runtime| host::find(runtime, folder))
                .for_each(|found| view.add_helper(&found));
        } else if name.starts_with("python")
            && prefix_of(&program).is_none_or(|prefix| !prefix.join("pyvenv.cfg").exists())
        {
            view.add_user_packages();
        }
    }
}

fn describe_project(folder: &Path, named: &[PathBuf], installed: &mut Installed) {
    // A server that lies elsewhere is not what this folder's README describes.
    if named.iter().any(|path| path.is_file() && !path.starts_with(folder)) {
        return;
    }
    installed.readme = contents::readme(folder);
    installed.server_json = contents::read(folder, "server.json");
    installed.package_folder = Some(folder.to_owned());
}
