//! A scripted server on a thread, at the other end of two pipes.

use std::io::{BufRead, BufReader, PipeReader, PipeWriter, Write, pipe};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use serde_json::{Value, json};
use verdict_client::{AnomalyKind, Client, Limits, Opening, Options, Reply, Request};

pub const LIMITS: Limits =
    Limits { message_bytes: 16 << 20, nesting: 128, items: 5000, pages: 1000 };
/// For what must arrive: reached only when a test fails.
pub const LONG: Duration = Duration::from_secs(60);
/// For what never arrives.
pub const SHORT: Duration = Duration::from_millis(150);
pub const ROOT: &str = "file:///workspace";

pub fn options() -> Options {
    Options { roots: vec![ROOT.into()], ..Options::new(LIMITS) }
}

pub struct Peer {
    pub input: BufReader<PipeReader>,
    pub output: PipeWriter,
}

impl Peer {
    pub fn line(&mut self) -> Option<String> {
        (&mut self.input).lines().next().map(Result::unwrap)
    }

    pub fn next(&mut self) -> Option<Value> {
        self.line().map(|line| serde_json::from_str(&line).unwrap())
    }

    pub fn expect(&mut self, method: &str) -> Value {
        let message = self.next().unwrap();
        assert_eq!(message["method"], method);
        message
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.output.write_all(bytes.as_ref()).unwrap();
    }

    pub fn say(&mut self, message: Value) {
        self.write(format!("{message}\n"));
    }

    pub fn reply(&mut self, request: &Value, result: Value) {
        self.say(json!({"jsonrpc": "2.0", "id": request["id"], "result": result}));
    }

    pub fn refuse(&mut self, request: &Value, code: i64, data: Value) {
        let error = json!({"code": code, "message": "no", "data": data});
        self.say(json!({"jsonrpc": "2.0", "id": request["id"], "error": error}));
    }

    pub fn answer(&mut self, method: &str, result: Value) -> Value {
        let request = self.expect(method);
        self.reply(&request, result);
        request
    }

    /// Sends the client a request and returns its response.
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.say(json!({"jsonrpc": "2.0", "id": "q", "method": method, "params": params}));
        let response = self.next().unwrap();
        assert_eq!(response["id"], "q");
        response
    }

    pub fn handshake(&mut self, revision: &str) {
        self.answer("initialize", json!({"protocolVersion": revision, "capabilities": {}}));
        self.expect("notifications/initialized");
    }

    /// Stays alive and silent until the client hangs up.
    pub fn idle(&mut self) {
        while self.line().is_some() {}
    }
}

/// Fails the test, when dropped, if the script failed.
pub struct Fake {
    client: Option<Client>,
    script: Option<JoinHandle<()>>,
}

impl Fake {
    pub fn with(options: Options, script: impl FnOnce(&mut Peer) + Send + 'static) -> Self {
        let ((input, stdin), (stdout, output)) = (pipe().unwrap(), pipe().unwrap());
        let script =
            thread::spawn(move || script(&mut Peer { input: BufReader::new(input), output }));
        Self { client: Some(Client::over_stdio(stdin, stdout, options)), script: Some(script) }
    }

    pub fn new(script: impl FnOnce(&mut Peer) + Send + 'static) -> Self {
        Self::with(options(), script)
    }

    pub fn modern(script: impl FnOnce(&mut Peer) + Send + 'static) -> Self {
        let mut fake = Self::new(|peer| {
            peer.answer("server/discover", discovered());
            script(peer);
        });
        assert_eq!(fake.open(Opening::Discover, LONG).unwrap().revision, "2026-07-28");
        fake
    }

    /// Answers the first request, whose id is 1, with these bytes.
    pub fn saying(options: Options, bytes: impl Into<Vec<u8>>) -> Self {
        let bytes = bytes.into();
        Self::with(options, move |peer| {
            peer.next();
            peer.write(bytes);
        })
    }

    pub fn call(&mut self) -> Reply {
        self.send(&tool(), LONG).reply
    }

    /// The anomalies of the whole conversation, once the script has ended.
    pub fn final_anomalies(&mut self) -> Vec<(AnomalyKind, u64)> {
        assert_eq!(self.call(), Reply::Closed);
        self.take_anomalies().iter().map(|anomaly| (anomaly.kind, anomaly.count)).collect()
    }
}

impl std::ops::Deref for Fake {
    type Target = Client;
    fn deref(&self) -> &Client {
        self.client.as_ref().unwrap()
    }
}

impl std::ops::DerefMut for Fake {
    fn deref_mut(&mut self) -> &mut Client {
        self.client.as_mut().unwrap()
    }
}

impl Drop for Fake {
    fn drop(&mut self) {
        self.client = None;
        if !thread::panicking() {
            self.script.take().unwrap().join().unwrap();
        }
    }
}

pub fn tool() -> Request {
    Request::tool("t", json!({}))
}

pub fn discovered() -> Value {
    json!({"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}})
}
