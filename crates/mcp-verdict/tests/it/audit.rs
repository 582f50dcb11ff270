//! `audit`, on configurations that name the fixture servers.

use std::fs;
use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::binary::{Ran, run, verdict};
use crate::fixture::SERVERS;

/// Runs in a home of its own, whose Cursor configuration holds these servers.
fn audit(servers: Value, options: &[&str]) -> Ran {
    let home = tempfile::tempdir().unwrap();
    fs::create_dir(home.path().join(".cursor")).unwrap();
    let config = json!({"mcpServers": servers}).to_string();
    fs::write(home.path().join(".cursor/mcp.json"), config).unwrap();
    fs::write(home.path().join("broken.json"), "{\n\"private").unwrap();
    let mut command = verdict(&[&["audit"], options].concat());
    for name in ["XDG_CONFIG_HOME", "APPDATA", "USERPROFILE", "CODEX_HOME", "CLAUDE_CONFIG_DIR"] {
        command.env_remove(name);
    }
    run(command.env("HOME", home.path()).current_dir(home.path()))
}

fn fixture(script: &str, argument: &str, env: Value) -> Value {
    json!({"command": "node", "args": [format!("{SERVERS}/{script}"), argument], "env": env})
}

#[test]
fn each_server_is_evaluated_once_worst_first_and_no_value_is_shown() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    let sound = |folder, key| {
        fixture("configured.mjs", folder, json!({"GREETING": "private", "API_KEY": key}))
    };
    let servers = json!({
        "container": {"command": "docker run -e KEY=private a/b"},
        "remote": {"url": format!("{url}?key=private"), "headers": {"A": "private"}},
        "sound": sound("/home/private/one", "private-1"),
        "strict": fixture("configured.mjs", "stdio", json!({"STRICT_KEY": "acme_private"})),
        "twin": sound("~/private", "private-2"),
        "faulty": fixture("faulty.mjs", "exception", json!({})),
        "missing": {"command": "no-such-program --token private"},
    });
    let ran = audit(servers, &["--format", "json", "--seed", "1", "--min-grade", "A", "-j", "3"]);
    assert!(!format!("{}{}", ran.stdout, ran.stderr).contains("private"), "{}", ran.stdout);
    assert_eq!(ran.code, 1, "{}", ran.stderr);
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);

    let document: Value = serde_json::from_str(&ran.stdout).unwrap();
    let servers = document["servers"].as_array().unwrap();
    let names: Vec<_> = servers.iter().map(|server| server["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["faulty", "sound", "twin", "strict", "container", "remote", "missing"]);
    let [_, sound, twin, strict, container, remote, missing] = &servers[..] else { panic!() };
    assert_eq!(sound["report"]["score"]["grade"], "A");
    assert_eq!(sound["report"], twin["report"]);
    assert!(ran.stdout.contains("The greeting is {value}, in /home/sandbox/workspace"));
    assert_eq!(strict["report"]["status"], "ungraded", "our marker is not its fault");
    assert_eq!(remote["target"], url);
    for (server, reason) in [(container, "container"), (remote, "--remote"), (missing, "not found")]
    {
        assert_eq!(server["report"], Value::Null);
        assert!(server["reason"].as_str().unwrap().contains(reason), "{server}");
    }
}

#[test]
fn on_request_a_remote_entry_is_contacted_with_its_headers() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    let (sender, heads) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let _ = sender.send(lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>());
            let _ = stream.write_all(b"HTTP/1.1 401 No\r\nContent-Length: 0\r\n\r\n");
        }
    });
    let entry = json!({"url": format!("{url}?team=private"), "headers": {"X-Team": "private"}});
    let ran = audit(json!({"a": entry}), &["--remote", "--format", "json"]);
    assert!(heads.try_recv().unwrap().contains(&"x-team: private".to_owned()));
    assert_eq!(ran.code, 3, "{}", ran.stderr);
    assert!(ran.stdout.contains("ungraded") && !ran.stdout.contains("private"), "{}", ran.stdout);
}

#[test]
fn a_broken_tool_of_any_server_can_fail_it() {
    let server = |file, name| fixture(file, name, json!({}));
    let servers =
        json!({"sound": server("honest.mjs", "echo"), "wrong": server("faulty.mjs", "sum")});
    let ran = audit(servers, &["--fail-on", "broken"]);
    assert_eq!(ran.code, 1);
    assert!(ran.stderr.contains("--fail-on broken is not met by wrong\n"), "{}", ran.stderr);
}

#[test]
fn a_list_runs_nothing_and_goes_on_past_an_unreadable_file() {
    let servers =
        json!({"検索": {"command": "npx -y a@1.0.0"}, "off": {"command": "b", "disabled": true}});
    let ran = audit(servers.clone(), &["--list"]);
    assert_eq!(ran.code, 0);
    insta::assert_snapshot!(ran.stdout, @r"
    Server  Target
    検索    npm:a@1.0.0
      in ~/.cursor/mcp.json

    off     -- b
      The client has it switched off.
      in ~/.cursor/mcp.json

    2 servers: 1 to check and 1 disabled.
    ");
    let ran = audit(servers, &["--list", "--format", "json", "broken.json", ".cursor/mcp.json"]);
    assert_eq!(ran.code, 2);
    assert!(ran.stderr.contains("broken.json: line 2"), "{}", ran.stderr);
    assert_eq!(
        serde_json::from_str::<Value>(&ran.stdout).unwrap()["servers"][0],
        json!({"name": "検索", "source": ".cursor/mcp.json", "target": "npm:a@1.0.0"})
    );
}

#[test]
fn finding_nothing_to_grade_is_not_a_pass() {
    audit(json!({}), &[]).assert_refused(3, "no MCP servers were found");
    audit(json!({}), &["--list"]).assert_refused(3, "no MCP servers were found");
    audit(json!({}), &["absent.json"]).assert_refused(2, "cannot read absent.json");
    assert_eq!(audit(json!({"a": {"command": "b", "disabled": true}}), &[]).code, 3);
    assert_eq!(audit(json!({"a": {"command": "docker run b"}}), &["--min-grade", "F"]).code, 3);
}
