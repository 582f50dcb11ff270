//! Every test runs as the current user. The whole suite then runs again as an ordinary user, if that was
//! root, and once more with the fall-back that leaves all namespaces to bubblewrap.
#![allow(clippy::unwrap_used, clippy::print_stdout)]

mod commands;
mod files;
mod isolation;
mod lifetime;
mod limits;
mod network;
mod observer;
mod support;

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Failed, Trial};

const ORDINARY_ID: u32 = 64_123;

/// Names each test after its module and function.
#[macro_export]
macro_rules! tests {
    ($($test:ident),* $(,)?) => {
        pub const TESTS: &[(&str, fn())] = &[$((concat!(module_path!(), "::", stringify!($test)), $test)),*];
    };
}

fn main() -> ExitCode {
    verdict_sandbox::run_helper_if_requested();
    files::show_submount_if_requested();
    lifetime::play_evaluator_if_requested();
    let all = [
        commands::TESTS,
        files::TESTS,
        isolation::TESTS,
        lifetime::TESTS,
        limits::TESTS,
        network::TESTS,
        observer::TESTS,
    ];
    let trial = |(name, test): (&str, fn())| {
        Trial::test(name.trim_start_matches("it::"), move || {
            test();
            Ok(())
        })
    };
    let mut trials: Vec<_> = all.concat().into_iter().map(trial).collect();
    if std::env::var_os(support::MODE).is_none() {
        if is_root() {
            trials.push(Trial::test("all_again_as_an_ordinary_user", || run_again("ordinary")));
        }
        trials.push(Trial::test("all_again_with_bwrap_alone", || run_again("bwrap-alone")));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn is_root() -> bool {
    fs::metadata("/proc/self").unwrap().uid() == 0
}

fn run_again(mode: &str) -> Result<(), Failed> {
    // Root's build folder, and root's Node, may be closed to other users.
    let folder = tempfile::tempdir_in("/tmp")?;
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o755))?;
    let binary = folder.path().join("it");
    let copy =
        |from, to| assert!(Command::new("install").args([from, to]).status().unwrap().success());
    copy(std::env::current_exe()?, binary.clone());
    if !support::node_binary().starts_with("/usr") {
        copy(support::node_binary(), folder.path().join("node"));
    }
    let mut command = Command::new(binary);
    command.env(support::MODE, mode).current_dir("/");
    let home = tempfile::tempdir_in("/tmp")?;
    if is_root() {
        std::os::unix::fs::chown(&home, Some(ORDINARY_ID), Some(ORDINARY_ID))?;
        command.uid(ORDINARY_ID).gid(ORDINARY_ID).env("HOME", home.path()).env("TMPDIR", "/tmp");
        command.env("PATH", format!("{}:{}", folder.path().display(), std::env::var("PATH")?));
    }
    let output = command.output()?;
    let report = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    if output.status.success() { Ok(()) } else { Err(report.into()) }
}
