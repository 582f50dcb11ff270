//! Builds bubblewrap's command line, from options that version 0.6 already had.

use std::collections::HashSet;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::helper::{HELPER, INIT_FLAG};
use crate::sys;
use crate::wire::Setup;

/// The user and group id inside, when an ordinary user starts the sandbox.
pub const INNER_ID: u32 = 1000;

pub struct Bwrap {
    command: Command,
    /// Kept open for bubblewrap to read.
    files: Vec<File>,
    folders: HashSet<PathBuf>,
}

impl Bwrap {
    pub fn new(program: &Path, as_root: bool, has_network_namespace: bool) -> Bwrap {
        let mut command = Command::new(program);
        command.args(["--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"]);
        command.args(["--as-pid-1", "--new-session", "--cap-drop", "ALL"]);
        if !has_network_namespace {
            command.arg("--unshare-net");
        }
        if as_root {
            // In a user namespace root would still own root's files and ignore the process limit.
            command.args(["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]);
        } else {
            let id = INNER_ID.to_string();
            command.args(["--unshare-user", "--uid", &id, "--gid", &id]);
        }
        command.args(["--proc", "/proc", "--dev", "/dev", "--chdir", "/"]);
        Bwrap { command, files: Vec::new(), folders: HashSet::new() }
    }

    pub fn supports(&self, option: &str) -> bool {
        let help = Command::new(self.command.get_program()).arg("--help").output();
        help.is_ok_and(|help| String::from_utf8_lossy(&help.stdout).contains(option))
    }

    pub fn name_host(&mut self, name: &str) {
        self.command.args(["--hostname", name]);
    }

    /// Adds an option that takes a source and a target.
    pub fn mount(&mut self, option: &str, source: &Path, target: &Path) {
        self.parents(target);
        self.command.arg(option).arg(source).arg(target);
    }

    /// Adds an option that takes a file's content.
    pub fn data(
        &mut self,
        option: &str,
        bytes: &[u8],
        mode: u32,
        target: impl AsRef<Path>,
    ) -> io::Result<()> {
        let file = sys::inheritable_file(bytes)?;
        self.parents(target.as_ref());
        self.command.args([
            "--perms",
            &format!("{mode:04o}"),
            option,
            &file.as_raw_fd().to_string(),
        ]);
        self.command.arg(target.as_ref());
        self.files.push(file);
        Ok(())
    }

    pub fn tmpfs(&mut self, target: &Path, size: Option<u64>) {
        self.parents(target);
        if let Some(size) = size {
            self.command.args(["--size", &size.to_string()]);
        }
        self.command.arg("--tmpfs").arg(target);
    }

    pub fn hide(&mut self, target: &Path, is_folder: bool) -> io::Result<()> {
        if !is_folder {
            return self.data("--ro-bind-data", b"", 0o444, target);
        }
        self.tmpfs(target, None);
        self.command.arg("--remount-ro").arg(target);
        Ok(())
    }

    /// Left to itself, bubblewrap makes parents that only their owner can enter.
    fn parents(&mut self, target: &Path) {
        let parents: Vec<_> =
            target.ancestors().skip(1).filter(|path| path.parent().is_some()).collect();
        for parent in parents.into_iter().rev() {
            if self.folders.insert(parent.to_owned()) && !is_link_on_host(parent) {
                self.command.args(["--perms", "0755", "--dir"]).arg(parent);
            }
        }
    }

    /// Returns only on failure.
    pub fn exec(mut self, setup: &Setup) -> io::Result<()> {
        let setup = sys::inheritable_file(&postcard::to_stdvec(setup).map_err(io::Error::other)?)?;
        self.command.args(["--remount-ro", "/dev", "--remount-ro", "/", "--", HELPER, INIT_FLAG]);
        Err(self.command.arg(setup.as_raw_fd().to_string()).exec())
    }
}

/// `/bin` and its like are links inside wherever they are links outside.
fn is_link_on_host(path: &Path) -> bool {
    crate::spec::SYSTEM_FOLDERS.iter().any(|folder| path == Path::new(folder)) && path.is_symlink()
}
