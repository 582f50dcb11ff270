//! Whatever a server sends, the process stays small.

use std::io::{self, Write};
use std::process::Command;
use std::sync::mpsc;

use serde_json::json;
use verdict_client::{Limit, ListError, ListKind, Options, Reply, Transcript};

use crate::fake::*;

const ALONE: &str = "VERDICT_CLIENT_TEST_ALONE";

/// Runs `work` in a process of its own, so that other tests do not count towards its peak.
fn stays_small(name: &str, work: fn()) {
    if std::env::var_os(ALONE).is_some() {
        work();
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        let peak: u64 = peak.trim_end_matches("kB").trim().parse().unwrap();
        assert!(peak < 150 << 10, "a peak of {peak} KiB leaves the caller too little of 200 MiB");
        return;
    }
    let mut command = Command::new(std::env::current_exe().unwrap());
    let output = command
        .args(["--exact", &format!("memory::{name}"), "--nocapture"])
        .env(ALONE, "1")
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"));
}

/// Answers every request with `before`, `count` copies of `unit` and `after` as members.
fn repeating(before: &'static str, unit: &'static str, count: usize, after: &'static str) -> Fake {
    Fake::new(move |peer| {
        while let Some(request) = peer.next() {
            let id = &request["id"];
            peer.write(format!(
                r#"{{"jsonrpc":"2.0","id":{id},"result":{{"nextCursor":"{id}",{before}"#
            ));
            let chunk = unit.repeat(1000);
            (0..count / 1000).for_each(|_| peer.write(&chunk));
            peer.write(format!("{after}}}}}\n"));
        }
    })
}

#[test]
fn tiny_values() {
    stays_small("tiny_values", || {
        let refused = Reply::OverLimit(Limit::Values);
        assert_eq!(repeating(r#""x":["#, "0,", 8_000_000, "0]").call(), refused);
        // serde_json would parse the string after this key as JSON, unmeasured.
        let marked = r#""x":{"\u0024serde_json::private::RawValue":"["#;
        assert!(matches!(repeating(marked, "0,", 3_000_000, r#"0]"}"#).call(), Reply::Invalid(_)));
        for (unit, count) in [("0,", 600_000), ("[0],", 170_000), (r#"{"a":"b"},"#, 130_000)] {
            assert!(matches!(repeating(r#""x":["#, unit, count, "0]").call(), Reply::Result(_)));
        }
    });
}

#[test]
fn large_pages_and_bursts() {
    stays_small("large_pages_and_bursts", || {
        let mut fake = repeating(r#""tools":[""#, "x", 15_000_000, r#""]"#);
        assert_eq!(fake.list(ListKind::Tools, LONG), Err(ListError::OverLimit(Limit::TotalBytes)));
        let burst = fake.burst(&vec![tool(); 6], LONG);
        assert!(matches!(burst[0].reply, Reply::Result(_)));
        assert!(burst[5].reply == Reply::OverLimit(Limit::TotalBytes));
    });
}

#[test]
fn floods() {
    stays_small("floods", || {
        let transcript = Some(Transcript::to(Box::new(io::sink())));
        let mut endless = Fake::with(Options { transcript, ..options() }, |peer| {
            peer.next();
            (0..4000).for_each(|_| peer.write([b'x'; 64 << 10]));
        });
        assert_eq!(endless.call(), Reply::OverLimit(Limit::MessageBytes));

        // It asks without ever reading our answers.
        let (done, finished) = mpsc::channel();
        let mut asking =
            Fake::with(Options { roots: vec!["x".repeat(4000)], ..options() }, move |peer| {
                let request = json!({"jsonrpc": "2.0", "id": 0, "method": "roots/list"});
                (0..50_000).for_each(|_| {
                    peer.output.write_all(format!("{request}\nnoise\n").as_bytes()).unwrap()
                });
                done.send(()).unwrap();
            });
        finished.recv().unwrap();
        assert_eq!(asking.take_anomalies().len(), 1);
    });
}

#[test]
fn the_longest_allowed_list_of_ordinary_tools_fits() {
    const TOOL: &str = r#"{"name":"search","description":"Finds things","annotations":{"readOnlyHint":true},"inputSchema":{"type":"object","required":["a"],"properties":{"a":{"type":"string","description":"d"},"b":{"type":"string","description":"d"},"c":{"type":"string","description":"d"},"d":{"type":"string","enum":["x","y"]}}}},"#;
    let Reply::Result(result) = repeating(r#""tools":["#, TOOL, LIMITS.items, "0]").call() else {
        panic!("the list was refused");
    };
    assert_eq!(result["tools"].as_array().unwrap().len(), LIMITS.items + 1);
}
