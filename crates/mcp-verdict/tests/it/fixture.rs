//! Checks a server from `tests/servers` with the real binary, and reads the report.

use std::path::Path;
use std::process::Command;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::{fs, iter, thread};

use serde_json::Value;
use verdict_record::Record;

use crate::binary::{Ran, run, verdict};

pub const SERVERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/servers");

/// `check OPTIONS -- RUNTIME SERVER`. `server` is a file in `tests/servers`, then its arguments.
pub fn command(server: &str, options: &[&str]) -> Command {
    let mut command = verdict(&["check"]);
    let runtime = if server.split(' ').any(|it| it.ends_with(".py")) { "python3" } else { "node" };
    command.args(options).args(["--", runtime]).args(server.split(' ')).current_dir(SERVERS);
    command
}

#[track_caller]
pub fn check(server: &str) -> Checked {
    check_with(server, &[])
}

#[track_caller]
pub fn check_with(server: &str, options: &[&str]) -> Checked {
    let seed: &[&str] = if options.contains(&"--seed") { &[] } else { &["--seed", "1"] };
    let record = tempfile::NamedTempFile::new().unwrap();
    let files = ["--format", "json", "--record", record.path().to_str().unwrap()];
    let checked =
        Checked::new(server, run(&mut command(server, &[&files, seed, options].concat())));
    checked.assert_follows_from(record.path());
    checked
}

/// Runs the cases a few at a time: most of an evaluation is waiting.
pub fn each<T: Sync>(cases: &[T], test: impl Fn(&T) + Sync) {
    const AT_ONCE: usize = 4;
    let next = AtomicUsize::new(0);
    thread::scope(|scope| {
        for _ in 0..AT_ONCE {
            scope.spawn(|| iter::from_fn(|| cases.get(next.fetch_add(1, Relaxed))).for_each(&test));
        }
    });
}

pub struct Checked {
    pub server: String,
    pub ran: Ran,
    pub report: Value,
}

impl Checked {
    #[track_caller]
    pub fn new(server: &str, ran: Ran) -> Self {
        let report = serde_json::from_str(&ran.stdout)
            .unwrap_or_else(|_| panic!("{server}: no report, exit {}\n{}", ran.code, ran.stderr));
        Self { server: server.to_owned(), ran, report }
    }

    /// Asserts that the record alone gives the same judgements.
    #[track_caller]
    pub fn assert_follows_from(&self, record: &Path) {
        let record = Record::parse("the record", &fs::read_to_string(record).unwrap()).unwrap();
        let again = serde_json::json!(verdict_judge::report(&record));
        assert_eq!(again["score"], self.report["score"], "{self}");
        for part in ["tools", "resources", "prompts", "flags", "notes", "obstacle", "attempts"] {
            assert_eq!(
                again["evaluations"][0][part],
                self.evaluation()[part],
                "{}: {part}",
                self.server
            );
        }
    }

    pub fn evaluation(&self) -> &Value {
        &self.report["evaluations"][0]
    }

    /// One of the first evaluation's lists, such as `tools`, `flags`, `notes` or `calls`.
    pub fn list(&self, name: &str) -> &[Value] {
        self.evaluation()[name].as_array().map_or(&[], Vec::as_slice)
    }

    /// The names of the tools with this outcome, in the server's order.
    pub fn tools(&self, outcome: &str) -> Vec<&str> {
        let tools = self.list("tools").iter().filter(|tool| tool["outcome"] == outcome);
        tools.map(|tool| tool["name"].as_str().unwrap()).collect()
    }

    #[track_caller]
    pub fn tool(&self, name: &str) -> &Value {
        self.list("tools")
            .iter()
            .find(|tool| tool["name"] == name)
            .unwrap_or_else(|| panic!("no {name}: {self}"))
    }

    #[track_caller]
    pub fn assert_ungraded(&self, obstacle: &str) {
        assert_eq!((self.ran.code, &self.report["score"]), (3, &Value::Null), "{self}");
        assert_eq!(self.report["status"], "ungraded", "{self}");
        assert_eq!(self.evaluation()["obstacle"]["kind"], obstacle, "{self}");
    }

    /// Asserts that it started, and that each of its tools was called and had its turn to be probed.
    #[track_caller]
    pub fn assert_was_tried(&self) {
        let items = [self.list("tools"), self.list("resources")].concat();
        assert!(!items.is_empty(), "{self}");
        for tool in items.iter().filter(|tool| tool["cause"] != "held-back") {
            let mut calls = tool["calls"]
                .as_array()
                .unwrap()
                .iter()
                .map(|id| &self.list("calls")[id.as_u64().unwrap() as usize]);
            let is_answered = |call: &Value| call["reply"]["kind"] == "result";
            assert!(calls.any(is_answered), "{} never answered: {self}", tool["name"]);
        }
        assert!(self.list("skipped").iter().all(|skipped| skipped["phase"] != "probe"), "{self}");
    }

    /// Asserts a pass in which every tool worked and no attempt failed.
    #[track_caller]
    pub fn assert_faultless(&self) {
        assert_eq!(self.ran.code, 0, "{self}");
        assert_eq!(self.evaluation()["functional"], "pass", "{self}");
        assert_eq!(self.tools("worked").len(), self.list("tools").len(), "{self}");
        assert_eq!(self.evaluation()["reliability"], 100.0, "{self}");
    }
}

/// The findings without the transcript, for the message of a failed assertion.
impl std::fmt::Display for Checked {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        writeln!(f, "{} (exit {})", self.server, self.ran.code)?;
        for field in ["functional", "reliability", "attempts", "latency_ms", "obstacle"] {
            writeln!(f, "{field}: {:.600}", self.evaluation()[field].to_string())?;
        }
        let lists = ["tools", "resources", "prompts", "flags", "notes"];
        let mut entries = lists.into_iter().flat_map(|name| self.list(name)).take(30);
        entries.try_for_each(|entry| writeln!(f, "{:.400}", entry.to_string()))
    }
}
