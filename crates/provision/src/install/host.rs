//! Finds and runs the user's own programs. No package's code is ever run from here.

use std::ffi::OsStr;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, fs, io, thread};

use super::InstallError;
use super::time::Deadline;

const MOST_OUTPUT: u64 = 32 << 20;

/// Runs its arguments, and kills their process group once its input closes. We hold the other end of that
/// pipe, so an installer ends with us even after SIGKILL.
const TETHER: &str =
    r#"exec 3<&0 </dev/null; (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-"#;

pub struct Ran {
    pub ok: bool,
    pub stdout: String,
    pub stderr: String,
}

/// A command for [`run`].
pub fn command(program: impl AsRef<OsStr>, folder: &Path) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", TETHER, "sh"]).arg(program).current_dir(folder).process_group(0);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub fn run(command: &mut Command, name: &str, deadline: Deadline) -> Result<Ran, InstallError> {
    let failed = |error| InstallError::machine(format!("cannot run {name}: {error}"));
    let mut child = command.spawn().map_err(failed)?;
    let tether = child.stdin.take();
    let (stdout, stderr) = (collect(child.stdout.take()), collect(child.stderr.take()));
    let (sender, exit) = mpsc::channel();
    thread::spawn(move || sender.send(child.wait()));
    let status = exit.recv_timeout(deadline.left());
    drop(tether);
    let (stdout, stderr) = (stdout.join().unwrap_or_default(), stderr.join().unwrap_or_default());
    let status = status.map_err(|_| {
        InstallError::machine(deadline.missed(name))
            .with_hint("check the network and your mirror settings")
    })?;
    Ok(Ran { ok: status.map_err(failed)?.success(), stdout, stderr })
}

fn collect(pipe: Option<impl Read + Send + 'static>) -> thread::JoinHandle<String> {
    thread::spawn(move || {
        let mut bytes = Vec::new();
        if let Some(mut pipe) = pipe {
            let _ = pipe.by_ref().take(MOST_OUTPUT).read_to_end(&mut bytes);
            let _ = io::copy(&mut pipe, &mut io::sink());
        }
        String::from_utf8_lossy(&bytes).into_owned()
    })
}

/// What a quick command prints, if it succeeds.
pub fn ask(command: &mut Command) -> Option<String> {
    let ran = run(command, "a runtime", Deadline::after(Duration::from_secs(20))).ok()?;
    ran.ok.then(|| ran.stdout.trim().to_owned())
}

pub fn version_printed_by(program: &Path) -> Option<String> {
    ask(command(program, Path::new("/")).arg("--version"))
}

/// How many processes a build may run at once.
pub fn build_jobs() -> String {
    thread::available_parallelism().map_or(1, usize::from).min(4).to_string()
}

pub fn path_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The folder that a variable names, or else its default below home.
pub fn xdg(variable: &str, default: &str) -> Option<PathBuf> {
    path_variable(variable)
        .filter(|path| path.is_absolute())
        .or_else(|| Some(env::home_dir()?.join(default)))
}

pub fn search_path() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .filter(|folder| folder.is_absolute())
        .collect()
}

pub fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
}

/// The program that `name` starts in `folder`, seen through any version manager's shim.
pub fn find(name: &str, folder: &Path) -> Option<PathBuf> {
    let candidates = search_path().into_iter().map(|bin| bin.join(name));
    candidates.filter(|path| is_executable(path)).find_map(|path| behind_shim(&path, folder))
}

/// Where uv's own installer or `scripts/run` put it, neither of which may be on `PATH`.
pub fn uv_off_path() -> Option<PathBuf> {
    let (home, data) = (env::home_dir()?, xdg("XDG_DATA_HOME", ".local/share")?);
    let places = [home.join(".local/bin/uv"), data.join("mcp-verdict/tools/bin/uv")];
    places.into_iter().find(|path| is_executable(path))
}

/// The path itself when it is no shim. None when it is a shim for nothing.
pub fn behind_shim(path: &Path, folder: &Path) -> Option<PathBuf> {
    let Some(root) = shim_root(path) else { return Some(path.to_owned()) };
    let manager = root.file_name()?.to_str()?.trim_start_matches('.');
    let mut places =
        [root.join("bin")].into_iter().chain(search_path()).map(|bin| bin.join(manager));
    let manager = places.find(|place| is_executable(place))?;
    let real = PathBuf::from(ask(command(manager, folder).arg("which").arg(path.file_name()?))?);
    is_executable(&real).then_some(real)
}

pub fn shim_root(path: &Path) -> Option<&Path> {
    let bin = path.parent()?;
    (bin.ends_with("shims") || bin.ends_with(".volta/bin")).then_some(bin.parent()?)
}

/// What a folder holds, sorted. Nothing if it cannot be read.
pub fn children(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

pub fn file_name(path: &Path) -> &str {
    path.file_name().and_then(OsStr::to_str).unwrap_or_default()
}

pub fn text(path: impl AsRef<Path>) -> String {
    path.as_ref().to_string_lossy().into_owned()
}

pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<(), InstallError> {
    fs::write(path, content).map_err(InstallError::writing(path))
}

/// Keeps a package manager's temporary files in `work`, and its cache too where its own is read-only.
pub fn keep_files_in(
    command: &mut Command,
    work: &Path,
    variable: &str,
    own_cache: Option<PathBuf>,
) {
    let is_writable = |path: &Path| rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_ok();
    let is_usable = own_cache
        .is_some_and(|path| path.ancestors().find(|it| it.exists()).is_some_and(is_writable));
    let is_named = env::vars_os().any(|(name, _)| name.eq_ignore_ascii_case(variable));
    command
        .env("TMPDIR", work)
        .envs((!is_usable && !is_named).then(|| (variable, work.join("cache"))));
}

pub fn make_folder(path: &Path) -> Result<(), InstallError> {
    fs::create_dir_all(path).map_err(InstallError::writing(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_program_is_ended_with_its_children() {
        // `run` returns only when the output pipes close, and the child holds them too.
        let mut sleeper = command("sh", Path::new("/"));
        let error = run(
            sleeper.args(["-c", "sleep 3600 & wait"]),
            "sh",
            Deadline::after(Duration::from_millis(50)),
        );
        assert!(error.err().unwrap().to_string().contains("install time limit"));
    }
}
