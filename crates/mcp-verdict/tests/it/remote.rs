//! Checking a URL, against `servers/web.mjs` on loopback.

use std::io::{BufRead, BufReader, Read};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::{fs, thread};

use crate::binary::{run, verdict};
use crate::fixture::{Checked, SERVERS, each};

const TOKEN: &str = "t0ken-of-the-user";

struct Web {
    process: Child,
    port: u16,
    log: Option<thread::JoinHandle<String>>,
}

impl Web {
    fn start(env: &[(&str, &str)]) -> Self {
        let mut node = Command::new("node");
        node.arg("web.mjs").current_dir(SERVERS).envs(env.iter().copied());
        let mut process = node.stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, mut line) =
            (BufReader::new(process.stdout.take().unwrap()), String::new());
        output.read_line(&mut line).unwrap();
        let port = line.trim().parse().unwrap();
        let log = thread::spawn(move || output.read_to_string(&mut line).map(|_| line).unwrap());
        Self { process, port, log: Some(log) }
    }

    fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}/{path}", self.port)
    }

    fn check(&self, path: &str, options: &[&str]) -> Checked {
        check(&self.url(path), options, &[])
    }

    /// A line for each request that it had.
    fn requests(mut self) -> Vec<String> {
        self.process.kill().unwrap();
        self.log.take().unwrap().join().unwrap().lines().skip(1).map(Into::into).collect()
    }
}

impl Drop for Web {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

fn check(url: &str, options: &[&str], env: &[(&str, &str)]) -> Checked {
    let mut command = verdict(&["check", url, "--format", "json", "--seed", "1"]);
    command.args(options).env("TOKEN", TOKEN).envs(env.iter().copied());
    Checked::new(url, run(&mut command))
}

#[track_caller]
fn assert_stopped(checked: &Checked, kind: &str, reason: &str) {
    checked.assert_ungraded(kind);
    assert!(checked.report["reason"].as_str().unwrap().contains(reason), "{checked}");
}

#[test]
fn a_live_service_gets_only_read_only_calls_and_no_probes() {
    let web = Web::start(&[]);
    let checked = web.check("mcp", &[]);
    assert_eq!(checked.tools("worked"), ["add", "upper"], "{checked}");
    assert_eq!(checked.tool("delete_account")["cause"], "held-back");
    assert_eq!(checked.evaluation()["server"]["transport"], "streamable-http");
    assert_eq!(checked.list("flags")[0]["check"], "reach-unobserved");
    assert_eq!(checked.report["score"]["sub_scores"]["security"], 75.0);
    assert!(checked.list("calls").iter().all(|call| call["phase"] != "probe"));
    let text = run(&mut verdict(&["check", &web.url("mcp")]));
    assert!(text.stdout.contains("security not tested"), "{}", text.stdout);
    for call in web.requests().iter().filter(|line| line.contains("tools/call")) {
        assert!(call.ends_with(" add") || call.ends_with(" upper"), "{call}");
    }

    let web = Web::start(&[]);
    assert_ne!(web.check("mcp", &["--allow-writes"]).tool("delete_account")["cause"], "held-back");
    assert!(web.requests().iter().any(|line| line.ends_with("delete_account")));
}

#[test]
fn the_old_transport_a_redirect_and_a_forgotten_session_cost_nothing() {
    let web = Web::start(&[]);
    each(
        &[("sse", "sse"), ("slash", "streamable-http"), ("forgetful", "streamable-http")],
        |(path, transport)| {
            let checked = web.check(path, &[]);
            checked.assert_faultless();
            assert_eq!(checked.evaluation()["server"]["transport"], *transport);
            assert!(
                checked.list("notes").iter().all(|note| note["tools"][0] == "add"),
                "{checked}"
            );
        },
    );
    let requests = web.requests();
    let count = |start| requests.iter().filter(|line| line.starts_with(start)).count();
    assert_eq!((count("POST /forgetful initialize"), count("DELETE /forgetful")), (2, 1));
    assert_eq!(count("POST /slash "), 1);
}

#[test]
fn a_rate_limit_is_neither_slow_nor_unreliable_but_a_server_error_is() {
    let web = Web::start(&[]);
    // The wait is longer than the call's whole time.
    let limited = web.check("limited", &["--call-timeout", "1900ms"]);
    limited.assert_faultless();
    assert!(limited.evaluation()["duration_ms"].as_f64() >= Some(2000.0));
    assert!(limited.list("calls").iter().all(|call| call["elapsed_ms"].as_f64() < Some(1900.0)));
    web.check("exhausted", &[]).assert_faultless();
    let flaky = web.check("flaky", &[]);
    assert_eq!(flaky.evaluation()["attempts"]["repeats"]["bad"], 1, "{flaky}");
    let requests = web.requests();
    let calls = requests.iter().filter(|line| line.starts_with("POST /exhausted tools/call"));
    assert_eq!(calls.count(), 7, "nothing is sent while it asks for quiet");
}

#[test]
fn a_tool_that_always_fails_in_http_is_broken() {
    let faulty = Web::start(&[]).check("faulty", &[]);
    assert_eq!(faulty.tools("broken"), ["get_dropped", "get_failed"], "{faulty}");
    assert_eq!(faulty.evaluation()["reliability"], 100.0, "{faulty}");
}

#[test]
fn our_files_and_our_limits_are_not_its_fault() {
    let web = Web::start(&[]);
    let files = web.check("files", &[]);
    assert_eq!(files.tools("untested"), ["read_file"], "{files}");
    let endless = web.check("endless", &["--max-message", "256KiB"]);
    for tool in ["get_body", "get_stream"] {
        assert!(endless.tool(tool)["detail"].to_string().contains("--max-message"), "{endless}");
    }
}

#[test]
fn credentials_are_sent_and_never_shown() {
    let (web, folder) = (Web::start(&[]), tempfile::tempdir().unwrap());
    let transcript = folder.path().join("transcript");
    let options = [
        "--token-env",
        "TOKEN",
        "--header",
        "X-Api-Key: hunter2",
        "--transcript",
        transcript.to_str().unwrap(),
    ];
    let checked = web.check("keyed?api_key=opensesame", &options);
    checked.assert_faultless();
    for text in [checked.ran.stdout + &checked.ran.stderr, fs::read_to_string(transcript).unwrap()]
    {
        assert!(text.contains("You are {secret} with {secret} at /keyed?api_key={secret}"));
        assert!([TOKEN, "hunter2", "opensesame"].iter().all(|secret| !text.contains(secret)));
    }
    for (options, message) in
        [(["--header", TOKEN], "a header is not"), (["--token-env", TOKEN], "not set")]
    {
        let ran = run(verdict(&["check", &web.url("keyed")]).args(options));
        ran.assert_refused(2, message);
        assert!(!ran.stderr.contains(TOKEN));
    }
}

#[test]
fn nothing_is_sent_to_another_origin() {
    let other = Web::start(&[]);
    let web = Web::start(&[("ELSEWHERE", &other.url("mcp"))]);
    for path in ["moved", "luring"] {
        assert_stopped(
            &web.check(path, &["--token-env", "TOKEN"]),
            "needs-settings",
            &other.url("mcp"),
        );
    }
    assert_eq!(other.requests(), [""; 0]);
}

#[test]
fn what_is_not_an_open_mcp_server_gets_no_grade() {
    let web = Web::start(&[]);
    let cases = [
        ("oauth", "needs-credentials", "OAuth"),
        ("quiet", "needs-credentials", "OAuth"),
        ("keyed", "needs-credentials", "wants credentials"),
        ("busy", "too-little-tested", "429"),
        ("down", "needs-network", "503"),
        ("page", "needs-settings", "text/html"),
        ("api", "needs-settings", "No MCP server"),
        ("absent", "needs-settings", "404"),
    ];
    each(&cases, |(path, kind, reason)| assert_stopped(&web.check(path, &[]), kind, reason));

    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", silent.local_addr().unwrap());
    assert_stopped(&check(&url, &["--start-timeout", "300ms"], &[]), "needs-network", "No answer");
    // The near end of a connection holds a port on which nothing can listen.
    let held = TcpStream::connect(silent.local_addr().unwrap()).unwrap();
    let url = format!("http://{}", held.local_addr().unwrap());
    assert_stopped(&check(&url, &[], &[]), "needs-network", "could not be reached");
}

#[test]
fn the_users_certificates_and_proxy_are_used() {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let (key, certificate) = (made.signing_key.serialize_pem(), made.cert.pem());
    let web = Web::start(&[("KEY", &key), ("CERTIFICATE", &certificate)]);
    let url = web.url("slash/").replace("http:", "https:");
    assert_stopped(&check(&url, &[], &[]), "needs-network", "No secure connection");
    let trusted = tempfile::NamedTempFile::new().unwrap();
    fs::write(&trusted, certificate).unwrap();
    check(&url, &[], &[("SSL_CERT_FILE", trusted.path().to_str().unwrap())]).assert_faultless();

    let proxy = Web::start(&[]);
    let address = proxy.url("");
    let env =
        [("HTTP_PROXY", &*address), ("http_proxy", &address), ("NO_PROXY", ""), ("no_proxy", "")];
    check("http://server.invalid/slash/", &[], &env).assert_faultless();
}
