//! `serve` and `admin` as an operator runs them, evaluating a published server.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::binary::{Ran, run, verdict};

const SERVER: &str = "npm:@modelcontextprotocol/server-sequential-thinking@2026.8.31";
const ENTRY: &str = "8eda4964-b04a-5047-879e-66a0f68046b1";

/// A running `serve`. Dropping it is a SIGKILL.
pub struct Serving {
    process: Child,
    /// Such as `http://127.0.0.1:4321`.
    pub base: String,
}

impl Serving {
    /// Its log goes to `serve.log` in the data folder.
    pub fn start(data: &Path, options: &[&str]) -> Self {
        Self::start_with(data, |command| command.args(options))
    }

    pub fn start_with(data: &Path, adjust: impl FnOnce(&mut Command) -> &mut Command) -> Self {
        Self::spawn(
            adjust(verdict(&["serve", "--listen", "127.0.0.1:0", "--data"]).arg(data)),
            data,
        )
    }

    fn spawn(command: &mut Command, data: &Path) -> Self {
        let log = File::options().create(true).append(true).open(data.join("serve.log")).unwrap();
        let mut process = command.stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let base = BufReader::new(process.stdout.take().unwrap()).lines().next();
        Self { process, base: base.expect("serve starts").unwrap() }
    }

    pub fn get(&self, path: &str) -> Value {
        let mut stream = TcpStream::connect(self.base.trim_start_matches("http://")).unwrap();
        write!(stream, "GET {path} HTTP/1.0\r\n\r\n").unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        serde_json::from_str(reply.split_once("\r\n\r\n").unwrap().1).unwrap()
    }

    /// The process ids of its evaluator and of everything below that, once there is a sandbox.
    fn evaluation(&self, data: &Path) -> Vec<String> {
        // Until then, a sandbox is only the worker's check of itself.
        eventually("a claim", || (entries(data)[0]["state"] == "running").then_some(()));
        eventually("a sandbox", || {
            let all = descendants(self.process.id());
            let is_sandbox = |pid| {
                fs::read_to_string(format!("/proc/{pid}/comm")).is_ok_and(|name| name == "bwrap\n")
            };
            all.iter().any(is_sandbox).then_some(all)
        })
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

pub fn admin(data: &Path, args: &[&str]) -> Ran {
    run(verdict(&["admin"]).args(args).env("MCP_VERDICT_DATA", data))
}

pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_mins(4);
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

fn entries(data: &Path) -> Value {
    serde_json::from_str::<Value>(&admin(data, &["list", "--format", "json"]).stdout).unwrap()["entries"].take()
}

fn descendants(root: u32) -> Vec<String> {
    let parent = |pid: &str| {
        let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
        Some(stat.rsplit_once(") ")?.1.split(' ').nth(1)?.to_owned())
    };
    let pids =
        fs::read_dir("/proc").unwrap().flat_map(|entry| entry.ok()?.file_name().into_string().ok());
    let ancestors = |pid: &str| std::iter::successors(parent(pid), move |pid| parent(pid));
    pids.filter(|pid| ancestors(pid).any(|above| above == root.to_string())).collect()
}

fn wait_until_gone(pids: &[String]) {
    let is_alive = |pid| {
        fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
    };
    eventually("the evaluation to end", || (!pids.iter().any(is_alive)).then_some(()));
}

#[test]
fn an_evaluation_survives_sigterm_and_sigkill_and_counts_once() {
    let folder = tempfile::tempdir().unwrap();
    let data = folder.path();
    let added = run(verdict(&["admin", "add", SERVER, "--data"]).arg(data));
    assert_eq!((added.code, added.stdout.trim()), (0, ENTRY), "{}", added.stderr);
    let state = || entries(data)[0]["state"].clone();
    assert_eq!((&entries(data)[0]["entry_id"], state()), (&json!(ENTRY), json!("queued")));

    let mut serving = Serving::start(data, &[]);
    let evaluation = serving.evaluation(data);
    assert_eq!(
        run(Command::new("sh").args(["-c", &format!("kill {}", serving.process.id())])).code,
        0
    );
    assert!(serving.process.wait().unwrap().success());
    wait_until_gone(&evaluation);
    assert_eq!(state(), "queued");

    let serving = Serving::start(data, &["--lease", "2s"]);
    let evaluation = serving.evaluation(data);
    drop(serving);
    wait_until_gone(&evaluation);

    let serving = Serving::start(data, &[]);
    let path = format!("/api/scores/{ENTRY}");
    let score =
        eventually("a score", || Some(serving.get(&path)).filter(|score| score["error"].is_null()));
    assert_eq!(
        (&score["sub_scores"]["functional"], &score["confidence"]),
        (&json!(100.0), &json!(0.5))
    );
    assert_eq!(state(), "published");

    let report = data.join("report.json");
    fs::write(&report, serving.get(&format!("/api/entries/{ENTRY}/report")).to_string()).unwrap();
    let rescored = run(verdict(&["score", "--format", "json"]).arg(report)).stdout;
    assert_eq!(serde_json::from_str::<Value>(&rescored).unwrap()["composite"], score["composite"]);

    let (backup, restored) = (data.join("backup.db"), tempfile::tempdir().unwrap());
    assert_eq!(admin(data, &["backup", backup.to_str().unwrap()]).code, 0);
    drop(serving);
    assert_eq!(admin(restored.path(), &["restore", backup.to_str().unwrap()]).code, 0);
    for data in [data, restored.path()] {
        assert_eq!(Serving::start(data, &[]).get(&path), score);
    }
    let log = fs::read_to_string(data.join("serve.log")).unwrap();
    let events = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    assert_eq!(events.filter(|event| event["message"] == "evaluating").count(), 3, "{log}");
}

#[test]
fn a_limit_that_is_set_is_kept_and_named() {
    let folder = tempfile::tempdir().unwrap();
    let (data, evaluator) = (folder.path(), folder.path().join("evaluator"));
    fs::write(&evaluator, "#!/bin/sh\n[ $1 = doctor ] || exit 4\n").unwrap();
    fs::set_permissions(&evaluator, fs::Permissions::from_mode(0o755)).unwrap();
    admin(data, &["add", "npm:notes"]);
    let _serving =
        Serving::start(data, &["--max-attempts", "1", "--evaluator", evaluator.to_str().unwrap()]);
    let given_up = eventually("it to be given up", || {
        Some(admin(data, &["given-up"]).stdout).filter(|list| !list.is_empty())
    });
    assert!(given_up.contains("the limit of 1 attempt is reached"), "{given_up}");
}

#[test]
fn more_idle_connections_than_descriptors_do_not_stop_it() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new("sh");
    command.args(["-c", r#"ulimit -n 128 && exec "$0" "$@""#, env!("CARGO_BIN_EXE_mcp-verdict")]);
    command.args(["serve", "--listen", "127.0.0.1:0", "--workers", "0", "--request-timeout", "1h"]);
    let serving = Serving::spawn(command.arg("--data").arg(folder.path()), folder.path());
    let connect = |_| TcpStream::connect(serving.base.trim_start_matches("http://")).unwrap();
    let mut idle = Vec::from_iter((0..150).map(connect));
    assert_eq!(serving.get("/health")["status"], "ok");
    assert_eq!(idle[0].read(&mut [0]).unwrap(), 0, "the idlest was closed");
    let log = fs::read_to_string(folder.path().join("serve.log")).unwrap();
    assert!(log.contains("64 connections are open"), "{log}");
}

#[test]
fn commands_that_start_together_on_a_new_folder_all_succeed() {
    let folder = tempfile::tempdir().unwrap();
    let data = &folder.path().join("new #1?");
    std::thread::scope(|scope| {
        for n in 0..4 {
            scope.spawn(move || {
                let added =
                    admin(data, &["add", &format!("npm:notes-{n}"), "--", "--root", "{workspace}"]);
                assert_eq!(added.code, 0, "{}", added.stderr);
            });
        }
    });
    assert_eq!(entries(data).as_array().unwrap().len(), 4);
    assert!(admin(data, &["add-reviewer", "reviewer"]).stdout.trim().len() > 20);
    assert!(admin(data, &["seed"]).stdout.lines().any(|id| id == ENTRY));
}

#[test]
fn bad_input_is_refused_and_creates_no_registry() {
    let folder = tempfile::tempdir().unwrap();
    let data = &folder.path().join("data");
    let list = |name: &str, field: &str| {
        let file = folder.path().join(name);
        fs::write(&file, format!(r#"[{{"target": "npm:a"}}, {{"target": "npm:b", {field}}}]"#))
            .unwrap();
        file.display().to_string()
    };
    for (args, message) in [
        (&["add", "node server.js"][..], "only packages and URLs"),
        (&["add", "notes"], "did you mean `npm:notes`"),
        (&["add", "https://example.org/mcp?api_key=hunter2"], "secret"),
        (&["add", "npm:notes", "--env", "HOME"], "NAME=VALUE"),
        (
            &["add", "npm:notes", "--env", "SLACK_BOT_TOKEN=abc"],
            "`SLACK_BOT_TOKEN` seems to hold a secret",
        ),
        (&["add", "npm:notes", "--env", "DB=postgres://me:pw@db/x"], "`DB` seems to hold a secret"),
        (
            &["add", "npm:notes", "--", "postgres://me:pw@db/x"],
            "an argument seems to hold a secret",
        ),
        (&["add", "https://github.com/a/notes"], "a web page, and not a server"),
        (&["seed", &list("misspelt", r#""arg": ["x"]"#)], "unknown field `arg`"),
        (&["seed", &list("keyed", r#""env": {"API_KEY": "abc"}"#)], "seems to hold a secret"),
        (&["add", "./notes?"], "pypi:NAME[==VERSION], a package URL or a server's URL"),
        (&["add", "Cargo.toml"], "pypi:NAME[==VERSION], a package URL or a server's URL"),
        (&["add", "uvx --with extra notes"], "cannot keep"),
        (&["backup", "backup.db"], "there is no registry"),
        (&["list"], "there is no registry"),
        (&["list", "--database", &format!("sqlite://{}", data.display())], "there is no registry"),
        (&["keys", "list"], "there is no registry"),
        (&["remove-reviewer", "reviewer"], "there is no registry"),
        (&["restore", "absent.db"], "there is no file absent.db"),
    ] {
        admin(data, args).assert_refused(2, message);
    }
    run(verdict(&["serve", "--listen", "127.0.0.1:port", "--data"]).arg(data))
        .assert_refused(2, "cannot listen");
    for (options, message) in [
        (&["--lease", "1s"][..], "at least 2s"),
        (&["--max-attempts", "11"], "1..=10"),
        (&["--ratings", "--founder", "a@example.org,nobody"], r#"founder "nobody" is not"#),
    ] {
        let mut serve = verdict(&["serve", "--listen", "127.0.0.1:0", "--data"]);
        run(serve.arg(data).args(options)).assert_refused(2, message);
    }
    assert!(!data.exists());
    admin(data, &["list", "--database", "mysql:x"]).assert_refused(2, "postgres://");
}
