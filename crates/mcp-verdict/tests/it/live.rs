//! Against a real service, which here is on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;
use std::sync::mpsc::{Receiver, channel};
use std::{fs, thread};

use serde_json::{Value, json};

use crate::binary::{run, verdict};
use crate::fixture::{Checked, SERVERS, command};

/// Nothing in its form says that it is a secret.
pub const KEY: &str = "open sesame";

/// Takes only [`KEY`]. Gives its address, and the first line of each request that had it.
pub fn api() -> (String, Receiver<String>) {
    let (listener, (sender, requests)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
    let host = listener.local_addr().unwrap().to_string();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let has_key = head.iter().any(|line| line.ends_with(KEY));
            let status = if has_key { "200 OK" } else { "401 Unauthorized" };
            let about = head.first().cloned().unwrap_or_default();
            let _ = write!(
                stream,
                "HTTP/1.1 {status}\r\nConnection: close\r\n\r\nGood morning from {about}"
            );
            let _ = has_key.then(|| sender.send(about));
        }
    });
    (host, requests)
}

fn check(host: &str, key: &str, options: &[&str]) -> Checked {
    let usual = ["--format", "json", "--allow-host", host, "--secret", "GREETER_KEY"];
    let mut command = command(&format!("greeter.mjs {host}"), &[&usual, options].concat());
    Checked::new("greeter", run(command.env("GREETER_KEY", key)))
}

#[test]
fn reading_tools_alone_give_a_labelled_grade_and_writes_are_allowed_one_by_one() {
    let (host, requests) = api();
    let reading = check(&host, KEY, &["--min-grade", "F"]);
    assert_eq!(
        (&reading.report["basis"], reading.ran.code),
        (&json!("live-read-only"), 3),
        "{reading}"
    );
    assert_eq!(reading.report["coverage"]["provisional"], true);
    assert!(
        !reading.ran.stdout.contains(KEY) && requests.try_iter().all(|it| it.starts_with("GET"))
    );

    let writing = check(&host, KEY, &["--allow-write", "send_greeting"]);
    assert_eq!(
        (&writing.report["basis"], writing.tools("worked").len()),
        (&json!("live"), 2),
        "{writing}"
    );
    assert!(requests.try_iter().all(|it| !it.starts_with("DELETE")));
}

#[test]
fn a_refused_key_gives_no_grade() {
    let refused = check(&api().0, "an expired key", &["--allow-writes"]);
    assert_eq!((refused.ran.code, refused.tools("broken").len()), (3, 0), "{refused}");
}

#[test]
fn an_audit_gives_the_real_key_only_with_an_allowed_host() {
    let (host, requests) = api();
    let config = tempfile::NamedTempFile::new().unwrap();
    let args = [format!("{SERVERS}/greeter.mjs"), host.clone()];
    let entry = json!({"command": "node", "args": args, "env": {"GREETER_KEY": "${MY_KEY}"}});
    fs::write(&config, json!({"mcpServers": {"greeter": entry}}).to_string()).unwrap();
    let mut audit = verdict(&["audit", "--format", "json", "--allow-host", &host]);
    let ran = run(audit.arg(config.path()).env("MY_KEY", KEY));
    let document: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(document["servers"][0]["report"]["basis"], "live-read-only", "{}", ran.stderr);
    assert!(requests.try_recv().is_ok() && !ran.stdout.contains(KEY));
}

/// The official SDK's protected server and `oidc-provider` run with our program, and with no network.
#[test]
fn a_server_behind_oauth_is_graded_from_the_terminal_and_as_an_entry() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap();
    assert!(Command::new(root.join("tests/sdk-servers/install")).status().unwrap().success());
    let node = root.join(".cache/sdk-servers/bin/node").canonicalize().unwrap();
    let mut confined = Command::new("bwrap");
    confined.args(
        "--unshare-all --die-with-parent --clearenv --dev /dev --proc /proc --tmpfs /tmp"
            .split(' '),
    );
    let system = ["/usr", "/bin", "/lib", "/lib64", "/etc"].map(Path::new);
    for path in system.into_iter().chain(node.ancestors().nth(2)) {
        confined.arg("--ro-bind-try").args([path, path]);
    }
    for (from, to) in [
        (root.join(".cache/sdk-servers/typescript/node_modules"), "/srv/node_modules"),
        (root.join("tests/sdk-servers/typescript"), "/srv/src"),
        (env!("CARGO_BIN_EXE_mcp-verdict").into(), "/srv/mcp-verdict"),
    ] {
        confined.arg("--ro-bind").arg(from).arg(to);
    }
    let ran = run(confined.arg(&node).arg("/srv/src/sign-in.js"));
    let seen: Value =
        serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{}", ran.stderr));
    assert_eq!(
        seen,
        json!({
            "without": {"obstacle": "needs-credentials", "notes": []},
            "withFaultyDocuments": ["A client may be unable to sign in: its metadata is of another `resource`."],
            "first": {"basis": "live", "signIns": 1, "refreshes": 0},
            "again": {"basis": "live", "signIns": 1, "refreshes": 1},
            "fileModes": ["600"],
            "entry": {"basis": "live", "signIns": 2, "refreshes": 2},
            "leaks": [],
        }),
        "{}",
        ran.stderr
    );
}
