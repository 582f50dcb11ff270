//! Servers that speak HTTP inside the sandbox, and one published server over every transport.

use std::path::Path;
use std::process::Command;
use std::thread;

use crate::binary::{run, verdict};
use crate::fixture::{Checked, check, check_with};

const EVERYTHING: &str = "npm:@modelcontextprotocol/server-everything@2026.8.31";
const OPTIONS: [&str; 5] = ["--format", "json", "--seed", "1", "--allow-writes"];

#[test]
fn a_server_that_listens_is_found_watched_and_probed() {
    let checked = check("web.mjs reader");
    checked.assert_faultless();
    assert_eq!(checked.evaluation()["server"]["transport"], "streamable-http");
    let flags: Vec<_> = checked.list("flags").iter().map(|flag| &flag["check"]).collect();
    assert_eq!(flags, ["arbitrary-file-access", "exposed-http"], "{checked}");
}

#[test]
fn a_crash_over_http_is_blamed_on_its_tool() {
    let checked = check_with("web.mjs crasher", &["--endpoint", "/mcp"]);
    assert_eq!(checked.tools("worked"), ["add"], "{checked}");
    assert_eq!(checked.tool("get_time")["cause"], "crashed", "{checked}");
}

#[test]
fn an_endpoint_that_cannot_be_guessed_can_be_given() {
    let lost = check_with(
        "web.mjs hidden",
        &["--endpoint", "/wrong", "--start-timeout", "3s", "--no-discovery"],
    );
    lost.assert_ungraded("needs-settings");
    let found = check_with("web.mjs hidden", &["--endpoint", "/odd-place"]);
    found.assert_faultless();
    assert_eq!(found.evaluation()["server"]["transport"], "sse");
}

#[test]
fn a_slow_stdio_server_is_not_blamed_when_a_request_to_its_other_port_ends_it() {
    let checked = check("needy.mjs touchy");
    checked.assert_faultless();
    assert_eq!(checked.evaluation()["server"]["transport"], "stdio");
}

/// The server and the binary together in a sandbox with no network, which sees only them.
fn everything_by_url() -> Command {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    assert!(Command::new(root.join("tests/sdk-servers/install")).status().unwrap().success());
    let cache = root.join(".cache/sdk-servers");
    let node = cache.join("bin/node").canonicalize().unwrap();
    let mut command = Command::new("bwrap");
    command.args(["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]);
    command.args([
        "--clearenv",
        "--setenv",
        "HOME",
        "/tmp",
        "--dev",
        "/dev",
        "--proc",
        "/proc",
        "--tmpfs",
        "/tmp",
    ]);
    let libraries = node.ancestors().nth(2).unwrap().join("lib");
    let system = ["/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache"].map(Path::new);
    for path in system.into_iter().chain([&*libraries, &node]) {
        command.arg("--ro-bind-try").args([path, path]);
    }
    command.arg("--ro-bind").arg(cache.join("typescript")).arg("/srv");
    command.args(["--ro-bind", env!("CARGO_BIN_EXE_mcp-verdict"), "/opt/mcp-verdict"]);
    let script = r#"
        "$0" /srv/node_modules/@modelcontextprotocol/server-everything/dist/index.js streamableHttp >/tmp/log 2>&1 &
        until grep -q listening /tmp/log; do kill -0 $! || exit; sleep 0.1; done
        exec /opt/mcp-verdict check http://127.0.0.1:3001/mcp "$@""#;
    command.args(["/bin/sh", "-c", script]).arg(node).args(OPTIONS);
    command
}

#[test]
fn server_everything_has_the_same_outcomes_over_stdio_and_http() {
    let package = |transport| {
        let mut command = verdict(&["check", EVERYTHING]);
        command.args(OPTIONS).args(["--", transport]);
        command
    };
    let [stdio, by_url] = thread::scope(|scope| {
        [package("stdio"), everything_by_url()]
            .map(|mut command| scope.spawn(move || Checked::new(EVERYTHING, run(&mut command))))
            .map(|thread| thread.join().unwrap())
    });
    assert_eq!(by_url.evaluation()["server"]["transport"], "streamable-http", "{by_url}");
    assert!(stdio.tools("worked").len() > 10, "{stdio}");
    for outcome in ["worked", "broken", "untested"] {
        assert_eq!(by_url.tools(outcome), stdio.tools(outcome), "{by_url}");
    }
    assert_eq!(by_url.evaluation()["reliability"], stdio.evaluation()["reliability"], "{by_url}");
}
