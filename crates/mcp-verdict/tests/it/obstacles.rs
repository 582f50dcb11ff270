//! A wrong package name or a fault of this machine gets one message, the right code and no grade.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;
use std::{env, thread};

use crate::binary::{Ran, run, verdict};
use crate::fixture::{self, SERVERS, each};

const NOT_FOUND: &str =
    "HTTP/1.1 404 Not Found\r\ncontent-length: 2\r\nconnection: close\r\n\r\n{}";

/// Checks a package against a registry on loopback that gives every request this response.
fn check_against(response: &'static str, target: &str) -> Ran {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            _ = stream.read(&mut [0; 8192]);
            _ = stream.write_all(response.as_bytes());
        }
    });
    let home = tempfile::tempdir().unwrap();
    let mut command = verdict(&["check", "--quiet", target]);
    let is_setting = |name: &String| {
        ["UV_", "PIP_", "NPM_"].iter().any(|start| name.to_uppercase().starts_with(start))
    };
    for name in env::vars().map(|(name, _)| name).filter(is_setting) {
        command.env_remove(name);
    }
    command.envs(["npm_config_registry", "UV_DEFAULT_INDEX"].map(|name| (name, &url)));
    command.envs(["npm_config_fetch_retries", "UV_HTTP_RETRIES"].map(|name| (name, "0")));
    command.envs(
        ["MCP_VERDICT_CACHE", "npm_config_cache", "UV_CACHE_DIR"]
            .map(|name| (name, home.path().join(name))),
    );
    run(command.env("no_proxy", "127.0.0.1"))
}

/// Runs `inner` on this machine's files, changed by bubblewrap's `mounts`.
fn run_with_mounts(mounts: &[&str], inner: &Command) -> Ran {
    let mut command = Command::new("bwrap");
    command.args(["--dev-bind", "/", "/"]).args(mounts).arg(inner.get_program());
    run(command.args(inner.get_args()).current_dir(SERVERS))
}

#[track_caller]
fn assert_one_error(ran: &Ran, code: i32, message: &str) {
    ran.assert_refused(code, message);
    assert_eq!(
        ran.stderr.lines().filter(|line| line.starts_with("error")).count(),
        1,
        "{}",
        ran.stderr
    );
}

#[test]
fn an_unknown_package_is_bad_input() {
    each(&["npm:absent", "pypi:absent"], |target| {
        assert_one_error(&check_against(NOT_FOUND, target), 2, "absent");
    });
}

#[test]
fn a_registry_that_does_not_answer_is_not_the_servers_fault() {
    each(&["npm:example", "pypi:example"], |target| {
        assert_one_error(&check_against("", target), 4, "cannot fetch");
    });
}

#[test]
fn a_mistyped_script_is_not_graded() {
    assert_one_error(&run(&mut fixture::command("absent.mjs", &["--quiet"])), 2, "absent.mjs");
}

#[test]
fn a_full_disk_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let cache = folder.path().to_str().unwrap();
    let mounts = ["--size", "65536", "--tmpfs", cache, "--setenv", "MCP_VERDICT_CACHE", cache];
    let check = verdict(&["check", "--quiet", "npm:@modelcontextprotocol/server-memory@2026.8.31"]);
    assert_one_error(&run_with_mounts(&mounts, &check), 4, "full");
}

#[test]
fn without_bubblewrap_nothing_runs_and_the_fix_is_given() {
    let path = env::var("PATH").unwrap();
    let copies: Vec<String> =
        path.split(':').chain(["/usr/bin"]).map(|bin| format!("{bin}/bwrap")).collect();
    let present = copies.iter().filter(|copy| Path::new(copy).exists());
    let mounts: Vec<&str> = present.flat_map(|copy| ["--ro-bind", "/dev/null", copy]).collect();
    let ran = run_with_mounts(&mounts, &fixture::command("honest.mjs echo", &["--quiet"]));
    assert_one_error(&ran, 4, "bubblewrap (bwrap) is not installed");
    assert!(ran.stderr.contains("help:"), "{}", ran.stderr);
}

#[test]
fn an_import_that_the_sandbox_hides_is_not_the_servers_fault() {
    let root = tempfile::tempdir().unwrap();
    let project = root.path().join("project");
    std::fs::create_dir(&project).unwrap();
    std::fs::write(root.path().join("shared.mjs"), "").unwrap();
    for (import, kind, code) in [("shared", "needs-settings", 3), ("absent", "does-not-start", 0)] {
        std::fs::write(project.join("server.mjs"), format!("import '../{import}.mjs';")).unwrap();
        let mut command = crate::fixture::command("server.mjs", &["--format", "json"]);
        let checked = crate::fixture::Checked::new(import, run(command.current_dir(&project)));
        assert_eq!(checked.evaluation()["obstacle"]["kind"], kind, "{checked}");
        assert_eq!(checked.ran.code, code, "{checked}");
    }
}
