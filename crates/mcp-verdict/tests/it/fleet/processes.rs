//! A registry on a PostgreSQL of its own, with real `serve` and `worker` processes.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::binary::{Ran, run, verdict};

const POSTGRES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/services/postgres");
const EVALUATOR: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/fleet/evaluator.sh");
const PATIENCE: Duration = Duration::from_secs(240);

pub struct Fleet {
    pub database: String,
    pub serves: Vec<Process>,
    pub addresses: Vec<String>,
    folder: TempDir,
}

/// Killed when dropped.
pub struct Process(pub Child);

impl Fleet {
    /// An empty database.
    pub fn bare() -> Self {
        // A socket's path must be short, and within the reach of PostgreSQL's user.
        let folder = tempfile::tempdir_in("/tmp").unwrap();
        let mut fleet = Self { database: String::new(), serves: vec![], addresses: vec![], folder };
        fleet.database = fleet.postgres("start");
        fleet
    }

    pub fn new(serves: usize) -> Self {
        let mut fleet = Self::bare();
        for _ in 0..serves {
            fleet.serve();
        }
        succeed(&mut psql(&fleet.database, &fleet.admin(&["queue-role"])));
        std::os::unix::fs::symlink(EVALUATOR, fleet.path("evaluator")).unwrap();
        fs::write(fleet.path("report.json"), boastful_report().to_string()).unwrap();
        fleet
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    pub fn postgres(&self, verb: &str) -> String {
        succeed(Command::new(POSTGRES).arg(verb).arg(self.folder.path()))
    }

    pub fn sql(&self, statement: &str) -> String {
        succeed(&mut psql(&self.database, statement))
    }

    pub fn count(&self, from: &str) -> usize {
        self.sql(&format!("SELECT COUNT(*) FROM {from}")).parse().unwrap()
    }

    pub fn queue(&self) -> String {
        self.database.replace("verdict@", "mcp_verdict_worker@")
    }

    pub fn admin(&self, args: &[&str]) -> String {
        succeed(self.on_database("admin").args(args))
    }

    /// Queues version 1.0.0 of each npm package.
    pub fn add(&self, names: impl IntoIterator<Item = impl std::fmt::Display>) {
        let list = names.into_iter().map(|name| json!({"target": format!("npm:{name}@1.0.0")}));
        fs::write(self.path("list.json"), list.collect::<Value>().to_string()).unwrap();
        self.admin(&["seed", self.path("list.json").to_str().unwrap()]);
    }

    pub fn serve(&mut self) {
        let mut command = self.on_database("serve");
        command.args([
            "--listen",
            "127.0.0.1:0",
            "--workers",
            "0",
            "--lease",
            "3s",
            "--log",
            "warn",
        ]);
        let mut serve = self.spawn(command.stdout(Stdio::piped()));
        let address = BufReader::new(serve.0.stdout.take().unwrap()).lines().next();
        self.addresses.push(address.unwrap_or_else(|| panic!("{}", self.read("log"))).unwrap());
        self.serves.push(serve);
    }

    /// With a new token, and the cheap evaluator.
    pub fn worker(&self, name: &str) -> Command {
        let mut command = verdict(&["worker", "--registry", &self.addresses.join(",")]);
        command.env("MCP_VERDICT_WORKER_TOKEN", self.admin(&["add-worker", name]));
        command.env("MCP_VERDICT_QUEUE", self.queue()).env("no_proxy", "127.0.0.1");
        command.env("MCP_VERDICT_EVALUATOR", self.path("evaluator"));
        command.env("MCP_VERDICT_MIN_FREE", "1");
        command.env("MCP_VERDICT_CACHE", self.path("cache")).env("TMPDIR", self.folder.path());
        command
    }

    pub fn spawn(&self, command: &mut Command) -> Process {
        let log = File::options().create(true).append(true).open(self.path("log")).unwrap();
        Process(command.stderr(log).spawn().unwrap())
    }

    #[track_caller]
    pub fn until(&self, mut is_so: impl FnMut() -> bool) {
        let began = Instant::now();
        while !is_so() {
            assert!(began.elapsed() < PATIENCE, "it never came to pass:\n{}", self.read("log"));
            sleep(Duration::from_millis(100));
        }
    }

    #[track_caller]
    pub fn until_logged(&self, text: &str) {
        self.until(|| self.read("log").contains(text));
    }

    fn on_database(&self, name: &str) -> Command {
        let mut command = verdict(&[name, "--database", &self.database]);
        command.env("MCP_VERDICT_DATA", self.path("data"));
        command
    }
}

impl Drop for Fleet {
    fn drop(&mut self) {
        self.serves.clear();
        self.postgres("stop");
    }
}

impl Process {
    pub fn signal(&self, name: &str) {
        succeed(Command::new("sh").args(["-c", &format!("kill -s {name} {}", self.0.id())]));
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub fn psql(url: &str, statement: &str) -> Command {
    let mut command = Command::new(POSTGRES);
    command.args(["psql", url, "--command", statement]);
    command
}

#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let Ran { code, stdout, stderr } = run(command);
    assert_eq!(code, 0, "{stderr}");
    stdout.trim().to_owned()
}

/// It claims 100, though its evidence earns 97.
fn boastful_report() -> Value {
    let evaluation = json!({
        "functional": "pass", "reliability": 90, "latency_ms": 12.5, "flags": [],
        "tools": [{"name": "add", "outcome": "worked"}],
    });
    let subject = verdict_report::Subject {
        target: "npm:PACKAGE@1.0.0".to_owned(),
        name: "PACKAGE".to_owned(),
        version: Some("1.0.0".to_owned()),
        ..Default::default()
    };
    let evaluations = vec![serde_json::from_value(evaluation).unwrap()];
    let now = jiff::Timestamp::now();
    let mut report =
        json!(verdict_report::Report::new(subject, Default::default(), evaluations, now));
    report["score"]["composite"] = json!(100.0);
    report
}
