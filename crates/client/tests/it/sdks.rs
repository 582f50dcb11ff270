//! The client against servers made with the official SDKs, in `tests/sdk-servers`.

use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::LazyLock;
use std::time::Duration;

use serde_json::json;
use verdict_client::{
    Client, Endpoint, ListKind, OpenError, Opening, Reply, Request, Session, TransportKind,
};

use crate::fake::{LONG, ROOT, options};

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

static CACHE: LazyLock<PathBuf> = LazyLock::new(|| {
    assert!(Command::new(repository("tests/sdk-servers/install")).status().unwrap().success());
    repository(".cache/sdk-servers")
});

/// Runs a program with no network, seeing only the system, its own installation and `libraries`.
fn confined(program: &Path, libraries: Option<(&str, &str)>) -> Command {
    let program = program.canonicalize().expect("run the tests with scripts/test");
    let prefix = program.ancestors().nth(2).unwrap();
    let mut command = Command::new("bwrap");
    command.args([
        "--unshare-all",
        "--die-with-parent",
        "--new-session",
        "--cap-drop",
        "ALL",
        "--clearenv",
    ]);
    command.args(["--dev", "/dev", "--tmpfs", "/tmp", "--setenv", "PYTHONPATH", "/srv/python"]);
    for path in ["/usr", "/lib", "/lib64", "/etc/ld.so.cache"]
        .map(PathBuf::from)
        .iter()
        .chain([&prefix.join("lib"), &program])
    {
        command.arg("--ro-bind-try").args([path, path]);
    }
    if let Some((folder, place)) = libraries {
        command.arg("--ro-bind").arg(CACHE.join(folder)).arg(place);
    }
    command.arg("--ro-bind").arg(repository("tests/sdk-servers")).arg("/srv/src").arg(program);
    command
}

pub fn node(script: &str, package: &str) -> Command {
    let mut command =
        confined(&CACHE.join("bin/node"), Some(("typescript/node_modules", "/srv/node_modules")));
    command.arg(format!("/srv/src/typescript/{script}")).arg(package);
    command
}

fn python(script: &str, version: &str) -> Command {
    let mut command = confined(
        &CACHE.join("bin/python"),
        Some((&format!("python/mcp-{version}"), "/srv/python")),
    );
    command.arg("-S").arg(format!("/srv/src/python/{script}"));
    command
}

fn rust() -> Command {
    confined(
        &std::env::current_exe().unwrap().parent().unwrap().with_file_name("examples/rmcp-server"),
        None,
    )
}

struct Server {
    process: Child,
    client: Client,
    _folder: Option<tempfile::TempDir>,
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

impl Server {
    fn spawn(command: &mut Command) -> Self {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let client = Client::over_stdio(
            process.stdin.take().unwrap(),
            process.stdout.take().unwrap(),
            options(),
        );
        Self { process, client, _folder: None }
    }

    /// Opens a session as a caller should, and checks what every SDK can do.
    fn open(mut command: Command, opening: Opening, revision: &str) -> Self {
        let mut server = Self::spawn(&mut command);
        let mut opened = server.client.open(opening, LONG);
        if opened == Err(OpenError::RestartAsLegacy) {
            server = Self::spawn(&mut command);
            opened = server.client.open(Opening::Legacy, LONG);
        }
        server.exercise(opened.unwrap(), revision)
    }

    /// The same over HTTP, through a socket in a folder that the sandbox shares.
    fn listening(confined: Command, transport: &str, revision: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut words: Vec<_> = confined.get_args().collect();
        let place = words.iter().position(|word| *word == "--setenv").unwrap();
        let shared = [
            "--setenv",
            "TRANSPORT",
            transport,
            "--bind",
            folder.path().to_str().unwrap(),
            "/run/mcp",
        ];
        words.splice(place..place, shared.map(AsRef::as_ref));
        let mut process = Command::new("bwrap").args(words).stdout(Stdio::piped()).spawn().unwrap();
        let ready = BufReader::new(process.stdout.as_mut().unwrap()).lines().next();
        assert_eq!(ready.unwrap().unwrap(), "ready");
        let (url, socket) =
            ("http://localhost:8000/mcp".into(), Some(folder.path().join("socket")));
        let endpoint = Endpoint { url, socket, ..Endpoint::default() };
        let client = Client::over_http(&endpoint, options()).unwrap();
        let mut server = Self { process, client, _folder: Some(folder) };
        let session = server.client.open(Opening::Discover, LONG).unwrap();
        assert_eq!(server.client.transport() == TransportKind::Sse, transport == "sse");
        server.exercise(session, revision)
    }

    fn exercise(self, session: Session, revision: &str) -> Self {
        let mut server = self;
        assert_eq!(session.revision, revision);
        assert_eq!([session.name.unwrap(), session.version.unwrap()], ["sdk-server", "1.2.3"]);
        assert_eq!(server.client.list(ListKind::Tools, LONG).unwrap().len(), 8);

        let echoes = ["a", "é\n", "c"].map(|text| Request::tool("echo", json!({"text": text})));
        let echoed: Vec<_> =
            server.client.burst(&echoes, LONG).into_iter().map(|e| text(e.reply)).collect();
        assert_eq!(echoed, ["a", "é\n", "c"]);
        server.asks("roots", "roots/list", ROOT);
        server.asks("sample", "sampling/createMessage", "This is a sample reply.");
        server
    }

    fn call(&mut self, tool: &str) -> String {
        text(self.client.send(&Request::tool(tool, json!({})), LONG).reply)
    }

    fn asks(&mut self, tool: &str, method: &str, answer: &str) {
        let exchange = self.client.send(&Request::tool(tool, json!({})), LONG);
        assert_eq!((text(exchange.reply), exchange.asked), (answer.into(), vec![method.into()]));
    }

    fn elicits(mut self) -> Self {
        self.asks("elicit", "elicitation/create", "green");
        self
    }

    fn runs_tasks(mut self) -> Self {
        let request = Request { as_task: true, ..Request::tool("task", json!({})) };
        assert_eq!(text(self.client.send(&request, LONG).reply), "done");
        self
    }

    fn cancels(mut self) -> Self {
        assert_eq!(self.call("cancelled"), "false");
        let hung = self.client.send(&Request::tool("hang", json!({})), Duration::from_millis(500));
        assert_eq!(hung.reply, Reply::TimedOut);
        assert!((0..100).any(|_| self.call("cancelled") == "true"));
        self
    }

    fn announces_changes(mut self) -> Self {
        assert!(!self.client.take_list_changed());
        assert!((0..100).any(|_| {
            self.call("change");
            self.client.take_list_changed()
        }));
        self
    }

    fn assert_blameless(mut self) {
        assert_eq!(self.client.take_anomalies(), []);
    }
}

fn text(reply: Reply) -> String {
    let Reply::Result(result) = reply else { panic!("expected a result, got {reply:?}") };
    result["content"][0]["text"].as_str().unwrap().to_owned()
}

#[test]
fn typescript_1_in_each_older_revision() {
    let open =
        |package, revision| Server::open(node("v1.js", package), Opening::Discover, revision);
    open("sdk-1.0", "2024-11-05").cancels().announces_changes().assert_blameless();
    open("sdk-1.12", "2025-03-26").cancels().announces_changes().assert_blameless();
    open("sdk-1.17", "2025-06-18").elicits().cancels().announces_changes().assert_blameless();
}

#[test]
fn typescript_1_current() {
    let server =
        Server::open(node("v1.js", "@modelcontextprotocol/sdk"), Opening::Discover, "2025-11-25");
    server.elicits().runs_tasks().cancels().announces_changes().assert_blameless();
}

#[test]
fn typescript_2_in_both_eras() {
    for (opening, revision) in [(Opening::Discover, "2026-07-28"), (Opening::Legacy, "2025-11-25")]
    {
        let server = Server::open(node("v2.js", ""), opening, revision);
        server.elicits().cancels().announces_changes().assert_blameless();
    }
}

#[test]
fn python_1_old_which_the_probe_kills() {
    let server = Server::open(python("v1.py", "1.6.0"), Opening::Discover, "2024-11-05");
    server.announces_changes().assert_blameless();
}

#[test]
fn python_1_current() {
    let server = Server::open(python("v1.py", "1.30.0"), Opening::Discover, "2025-11-25");
    server.elicits().cancels().announces_changes().assert_blameless();
}

#[test]
fn python_2() {
    let server = Server::open(python("v2.py", "2.4.1"), Opening::Discover, "2026-07-28");
    server.elicits().cancels().announces_changes().assert_blameless();
}

#[test]
fn rust_sdk() {
    Server::open(rust(), Opening::Discover, "2026-07-28")
        .elicits()
        .runs_tasks()
        .cancels()
        .assert_blameless();
}

#[test]
fn typescript_over_http() {
    let current = "@modelcontextprotocol/sdk";
    Server::listening(node("v1.js", "sdk-1.0"), "sse", "2024-11-05")
        .cancels()
        .announces_changes()
        .assert_blameless();
    Server::listening(node("v1.js", "sdk-1.12"), "json", "2025-03-26")
        .announces_changes()
        .assert_blameless();
    let server = Server::listening(node("v1.js", current), "streamable", "2025-11-25");
    server.elicits().runs_tasks().cancels().announces_changes().assert_blameless();
    Server::listening(node("v2.js", ""), "streamable", "2026-07-28")
        .elicits()
        .cancels()
        .assert_blameless();
}

#[test]
fn python_over_http() {
    for (script, version, transport, revision) in [
        ("v1.py", "1.30.0", "sse", "2025-11-25"),
        ("v1.py", "1.30.0", "streamable", "2025-11-25"),
        ("v2.py", "2.4.1", "streamable", "2026-07-28"),
    ] {
        let server = Server::listening(python(script, version), transport, revision);
        server.elicits().cancels().announces_changes().assert_blameless();
    }
}

/// Makes a server look slow to start: it reads the probes and `initialize` all at once.
struct HeldBack(ChildStdin, Option<Vec<u8>>);

impl Write for HeldBack {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some(held) = &mut self.1 else { return self.0.write(bytes) };
        held.extend(bytes);
        if let Some(held) = self.1.take_if(|_| bytes.windows(10).any(|word| word == b"initialize"))
        {
            self.0.write_all(&held)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

#[test]
fn a_slow_starter_of_both_eras_gets_a_working_session() {
    std::thread::scope(|scope| {
        for mut command in [node("v2.js", ""), python("v2.py", "2.4.1"), rust()] {
            scope.spawn(move || {
                let mut process =
                    command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
                let stdin = HeldBack(process.stdin.take().unwrap(), Some(Vec::new()));
                let client = Client::over_stdio(stdin, process.stdout.take().unwrap(), options());
                let mut server = Server { process, client, _folder: None };
                server.client.open(Opening::Discover, LONG).unwrap();
                assert_eq!(server.client.list(ListKind::Tools, LONG).unwrap().len(), 8);
                assert_eq!(server.call("cancelled"), "false");
                server.assert_blameless();
            });
        }
    });
}
