//! `lookup`, `audit --registry`, `mcp` and `verify`, against a registry with a few results in it.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;

use serde_json::{Value, json};
use tempfile::TempDir;
use verdict_registry::{Launch, Registry, Settings};
use verdict_report::{Report, Subject};

use crate::binary::{Ran, run, verdict};
use crate::fixture::Checked;
use crate::serve::{Serving, admin};

const HOSTILE: &str = "Red \u{1b}[31m\u{202e}text";

pub struct Published {
    folder: TempDir,
    pub serving: Serving,
}

fn evaluation(functional: Option<&str>, reliability: u8, severity: &str) -> Value {
    json!({
        "functional": functional, "reliability": reliability, "latency_ms": 9,
        "tools": [{"name": "read_note", "outcome": "worked"}],
        "flags": [{"check": "some-check", "severity": severity, "resolved": false, "tools": [],
                   "summary": if severity == "info" { "It keeps a file." } else { HOSTILE }}],
    })
}

fn verified(mut evaluation: Value) -> Value {
    evaluation["suite"] = json!(2);
    evaluation["tools"][0]["verified"] = json!(true);
    evaluation
}

async fn fill(settings: Settings) {
    let registry = Registry::open(settings).await.unwrap();
    let reviewer = {
        registry.set_reviewer("reviewer", "correct horse battery").await.unwrap();
        let client = verdict_registry::Client([127, 0, 0, 1].into());
        registry.sign_in(client, "reviewer", "correct horse battery").await.unwrap()
    };
    for (target, result, is_disclosed) in [
        ("npm:notes@1.0.0", evaluation(Some("pass"), 20, "low"), false),
        ("npm:notes@2.0.0", verified(evaluation(Some("pass"), 95, "info")), false),
        ("npm:notes@3.0.0", evaluation(Some("pass"), 95, "high"), false),
        ("pypi:files==1.0", evaluation(Some("pass"), 90, "info"), false),
        ("npm:keyed@1.0.0", evaluation(None, 95, "info"), false),
        ("npm:shell@1.0.0", evaluation(None, 95, "high"), true),
    ] {
        let id = registry.add(&Launch::parse(target, "").unwrap(), None).await.unwrap();
        let job = registry.claim_next().await.unwrap().unwrap();
        let version = job.launch.target.version().unwrap();
        let subject = Subject {
            target: target.to_owned(),
            version: Some(version.to_owned()),
            purl: Some(format!("{}@{version}", job.launch.target.locator())),
            // Of the archive `abc`.
            digest: Some("sha256-ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0=".to_owned()),
            description: Some("Keeps notes in plain files".to_owned()),
            ..Subject::default()
        };
        let evaluations = vec![serde_json::from_value(result).unwrap()];
        let report = Report::new(subject, Default::default(), evaluations, registry.now());
        registry.complete(job.id, &job.lease, report).await.unwrap();
        if is_disclosed {
            registry.write_verdict(&reviewer, id, version, "Do not install it.").await.unwrap();
            registry.approve(&reviewer, id, version, "keeper@example.org").await.unwrap();
            registry.tick().await.unwrap();
            registry.record_delivery(&reviewer, id, version, "By hand.").await.unwrap();
            registry.settings().clock.advance(jiff::SignedDuration::from_hours(24 * 14));
            registry.tick().await.unwrap();
        }
    }
    registry.close().await;
}

impl Published {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let data = folder.path().join("data");
        tokio::runtime::Runtime::new().unwrap().block_on(fill(Settings::new(&data)));
        Self { serving: Serving::start(&data, &["--workers", "0"]), folder }
    }

    fn save(&self, path: &str, file: &str) -> String {
        let mut stream =
            TcpStream::connect(self.serving.base.trim_start_matches("http://")).unwrap();
        write!(stream, "GET {path} HTTP/1.0\r\n\r\n").unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        let body = reply.split_once("\r\n\r\n").unwrap().1;
        fs::write(self.folder.path().join(file), body).unwrap();
        body.to_owned()
    }

    fn run(&self, line: &str) -> Ran {
        let line = line.replace("URL", &self.serving.base);
        run(verdict(&Vec::from_iter(line.split(' '))).current_dir(self.folder.path()))
    }
}

#[test]
fn a_look_up_exits_as_check_would_and_never_passes_the_unknown() {
    let published = Published::new();
    published.save("/api/export", "export.ndjson");
    for source in ["--registry URL", "--export export.ndjson"] {
        for (asked, code) in [
            ("npm:notes --min-grade A", 0),
            ("pkg:npm/notes@1.0.0", 0),
            ("npm:notes@1.0.0 --min-grade B", 1),
            ("npm:notes@2.0.1 --min-grade F", 3),
            ("npm:notes@3.0.0 --min-grade F", 3),
            ("npm:absent", 3),
            ("npm:keyed --min-grade F", 3),
            ("npm:shell", 3),
            ("npm:shell --min-grade F", 1),
            ("npm:notes@^2", 2),
            ("npm:notes@2", 2),
            ("npm:notes@next", 2),
            ("npm:notes@latest", 0),
        ] {
            let ran = published.run(&format!("lookup {asked} {source}"));
            assert_eq!(ran.code, code, "{asked} {source}: {}{}", ran.stdout, ran.stderr);
            assert!(!ran.stdout.contains(['\u{1b}', '\u{202e}']), "{}", ran.stdout);
        }
    }
    let text = published.run("lookup npm:notes@1.0.0 --registry URL").stdout;
    assert!(
        text.starts_with("npm:notes@1.0.0\nGrade C 74.4 · 1 of 1 judged · confidence 0.50\n"),
        "{text}"
    );
    assert!(text.contains(r"some-check (low): Red \u{1b}[31m\u{202e}text"), "{text}");
    assert!(text.contains("suite 1, which checked less"), "{text}");
    let text = published.run("lookup npm:notes --export export.ndjson").stdout;
    assert!(text.contains("1 of 1 judged · 1 verified · confidence"), "{text}");
    let json = published.run("lookup npm:notes --registry URL --format json").stdout;
    assert_eq!(serde_json::from_str::<Value>(&json).unwrap()["score"]["suite"], 2);
    assert_eq!(serde_json::from_str::<Value>(&json).unwrap()["score"]["composite"], 98.1);

    published.run("lookup npm:notes --registry URL/elsewhere").assert_refused(4, "it answered 404");
    published
        .run("lookup npm:notes --export data/serve.log")
        .assert_refused(2, "line 1 is not from");

    // With a later release known, only the pinned version still passes.
    let path = published.folder.path().join("export.ndjson");
    let export = fs::read_to_string(&path).unwrap();
    fs::write(&path, export.replace(r#""newer_version":null"#, r#""newer_version":"4.0.0""#))
        .unwrap();
    let gate = |target| {
        published.run(&format!("lookup {target} --export export.ndjson --min-grade A")).code
    };
    assert_eq!((gate("npm:notes"), gate("npm:notes@2.0.0")), (3, 0));

    // A flaw that only a later version fixes costs no points, and still fails the gate.
    fs::write(&path, export.replace(r#""fixed_in":null"#, r#""fixed_in":"4.0.0""#)).unwrap();
    assert_eq!(gate("npm:notes@2.0.0"), 1);
}

#[test]
fn an_audit_takes_a_published_result_only_for_the_exact_version() {
    let published = Published::new();
    let lines = [
        ("exact", "npx -y notes@1.0.0"),
        ("warned", "npx -y shell@1.0.0"),
        ("floating", "npx -y notes"),
        ("held", "npx -y notes@3.0.0"),
        ("other program", "npx -y -p notes@2.0.0 another"),
    ];
    let servers: Value =
        lines.into_iter().map(|(name, line)| (name, json!({"command": line}))).collect();
    let folder = published.folder.path();
    fs::write(folder.join("mcp.json"), json!({"mcpServers": servers}).to_string()).unwrap();
    // With no installer to be found, whatever is tried here fails at once.
    let audit = |format| {
        let mut command = verdict(&["audit", "mcp.json", "--min-grade", "F", "--format", format]);
        command.args(["--registry", &published.serving.base]).current_dir(folder);
        run(command.env("PATH", folder).env("HOME", folder).env("XDG_CACHE_HOME", folder))
    };
    let ran = audit("json");
    let document: Value = serde_json::from_str(&ran.stdout).unwrap();
    let servers = document["servers"].as_array().unwrap();
    let adopted = servers.iter().filter(|server| server["published_by"] == published.serving.base);
    let adopted: Vec<_> =
        adopted.map(|s| json!([s["name"], s["report"]["score"]["grade"]])).collect();
    assert_eq!(json!(adopted), json!([["warned", null], ["exact", "C"]]));
    assert_eq!(servers.iter().filter(|server| server["report"]["score"].is_object()).count(), 1);
    assert_eq!(ran.code, 1);
    assert!(audit("text").stdout.contains("Not run here: published by http://127.0.0.1"));
}

#[test]
fn a_server_that_the_official_registry_removed_fails_every_gate() {
    let published = Published::new();
    let folder = published.folder.path();
    let record = json!({
        "server": {"name": "io.example/notes", "version": "2.0.0",
                   "packages": [{"registryType": "npm", "identifier": "notes", "version": "2.0.0"}]},
        "_meta": {"io.modelcontextprotocol.registry/official": {"status": "deleted", "statusMessage": "Malware"}},
    });
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let official = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut stream = listener.accept().unwrap().0;
        BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
        write!(stream, "HTTP/1.0 200 OK\r\n\r\n{}", json!({"servers": [record]})).unwrap();
    });
    assert_eq!(admin(&folder.join("data"), &["sync", &official]).code, 0);

    published.save("/api/export", "export.ndjson");
    for asked in ["npm:notes --registry URL", "npm:notes@1.0.0 --export export.ndjson"] {
        let ran = published.run(&format!("lookup {asked} --min-grade F"));
        assert!(ran.code == 1 && ran.stderr.contains("it was removed"), "{}", ran.stderr);
        assert!(
            ran.stdout.contains("Malware") && ran.stdout.contains("· removed"),
            "{}",
            ran.stdout
        );
    }
    for package in ["notes", "notes@2.0.0", "notes@0.1.0", "notes@^2"] {
        let servers = json!({"mcpServers": {"notes": {"command": "npx", "args": ["-y", package]}}});
        fs::write(folder.join("mcp.json"), servers.to_string()).unwrap();
        let ran = published.run("audit mcp.json --registry URL --min-grade F");
        assert!(
            ran.code == 1 && ran.stdout.contains("Not run: This server was removed"),
            "{package}: {}",
            ran.stdout
        );
    }
}

#[test]
fn an_agent_is_told_the_same_from_a_registry_and_its_export() {
    let published = Published::new();
    published.save("/api/export", "export.ndjson");
    let calls = [
        ("search_servers", json!({"query": "notes", "min_grade": "B"})),
        (
            "compare_servers",
            json!({"targets": ["npm:notes@3.0.0", "npm:notes@1.0.0", "pypi:files"]}),
        ),
        ("get_verdict", json!({"target": "npm:shell"})),
        ("get_verdict", json!({"target": "notes"})),
    ];
    let converse = |source: [&str; 2]| {
        let mut command = verdict(&["mcp"]);
        command.args(source).current_dir(published.folder.path());
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut input = server.stdin.take().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap()).lines();
        let mut ask = |method: &str, params: Value| {
            let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
            writeln!(input, "{request}").unwrap();
            serde_json::from_str::<Value>(&output.next().unwrap().unwrap()).unwrap()["result"]
                .take()
        };
        let client = json!({"name": "test", "version": "1"});
        ask(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
        );
        let results = calls
            .each_ref()
            .map(|(name, given)| ask("tools/call", json!({"name": name, "arguments": given})));
        drop(input);
        assert!(server.wait().unwrap().success());
        results
    };
    let results = converse(["--export", "export.ndjson"]);
    assert_eq!(results, converse(["--registry", &published.serving.base]));
    let [found, compared, shell, refused] = &results;
    let column = |result: &Value, pointer: &str| -> Value {
        let servers = result["structuredContent"]["servers"].as_array().unwrap();
        servers.iter().map(|server| server.pointer(pointer).cloned()).collect()
    };
    assert_eq!(column(found, "/target"), json!(["npm:notes@2.0.0", "pypi:files==1.0"]));
    assert_eq!(column(found, "/score/coverage/verified"), json!([1, null]));
    assert_eq!(column(compared, "/score/composite"), json!([96.6, 74.4, null]));
    assert_eq!(column(compared, "/status")[2], "unknown");
    assert_eq!(shell["structuredContent"]["verdict"]["text"], "Do not install it.");
    assert_eq!(shell["structuredContent"]["flags"][0]["summary"], r"Red \u{1b}[31m\u{202e}text");
    assert_eq!(refused["isError"], true);
}

#[test]
fn our_own_server_earns_an_a() {
    let published = Published::new();
    published.save("/api/export", "export.ndjson");
    let mut command = verdict(&["check", "--format", "json", "--seed", "1", "--"]);
    command.args([env!("CARGO_BIN_EXE_mcp-verdict"), "mcp", "--export", "export.ndjson"]);
    let checked = Checked::new("mcp", run(command.current_dir(published.folder.path())));
    checked.assert_faultless();
    assert_eq!(checked.tools("worked").len(), 3, "{checked}");
    assert!(checked.list("flags").is_empty() && checked.list("notes").is_empty(), "{checked}");
    assert_eq!(checked.report["score"]["grade"], "A", "{checked}");
}

#[test]
fn verify_believes_only_a_trusted_key_and_unchanged_bytes() {
    let published = Published::new();
    let (folder, data) = (published.folder.path(), published.folder.path().join("data"));
    let id = Launch::parse("npm:notes", "").unwrap().target.entry_id();
    let bundle = published.save(&format!("/api/entries/{id}/bundle?version=1.0.0"), "bundle.json");
    let keys: Value = serde_json::from_str(&published.save("/api/keys", "keys.json")).unwrap();
    fs::write(folder.join("changed.json"), bundle.replace("20.0", "90.0")).unwrap();
    fs::write(folder.join("none.json"), r#"{"keys": []}"#).unwrap();
    fs::write(folder.join("notes.tgz"), "abc").unwrap();

    let verify = |rest: &str| published.run(&format!("verify {rest}"));
    let ran = verify("bundle.json --keys keys.json --package notes.tgz --target npm:notes@1.0.0");
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    assert!(
        ran.stdout.contains("Grade C 74.4") && !ran.stdout.contains('\u{1b}'),
        "{}",
        ran.stdout
    );
    assert_eq!(verify("bundle.json --keys keys.json --target npm:notes@latest").code, 0);
    assert_eq!(verify("bundle.json --keys keys.json --min-grade B").code, 1);
    for (rest, code, message) in [
        ("changed.json --keys keys.json", 1, "its evidence is not what was signed"),
        ("bundle.json --keys none.json", 1, "not among those that you trust"),
        ("bundle.json --keys keys.json --package keys.json", 1, "not the one that was scored"),
        ("bundle.json --keys keys.json --target npm:notes@2.0.0", 1, "not of npm:notes@2.0.0"),
        ("keys.json --keys keys.json", 2, "missing field"),
        ("bundle.json", 2, "--keys"),
    ] {
        verify(rest).assert_refused(code, message);
    }

    let after = |task: &[&str]| {
        assert_eq!(admin(&data, task).code, 0);
        fs::write(folder.join("now.json"), admin(&data, &["keys", "list"]).stdout).unwrap();
        verify("bundle.json --keys keys.json --keys now.json")
    };
    assert_eq!(after(&["keys", "rotate"]).code, 0);
    after(&["keys", "revoke", keys["keys"][0]["keyid"].as_str().unwrap()])
        .assert_refused(1, "revoked");
}
