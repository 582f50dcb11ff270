//! Hand-built evaluations and reports.

use serde_json::{Value, json};
use verdict_report::{Evaluation, Flag, Item, Report};

pub fn from<T: serde::de::DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

pub fn report(evaluations: Vec<Evaluation>) -> Report {
    let subject = from(json!({"target": "npm:example@1.0.0", "name": "example"}));
    let setup = from(json!({
        "launch": {"bin": "example", "args": ["{workspace}"], "env": {"API_KEY": "{secret}"}},
        "dependencies": ["example@1.0.0", "zod@3.25.0"],
        "runtimes": {"node": "22.1.0"},
    }));
    Report::new(subject, setup, evaluations, jiff::Timestamp::UNIX_EPOCH)
}

pub fn item(name: &str, outcome: &str) -> Item {
    from(json!({"name": name, "outcome": outcome}))
}

pub fn flag(check: &str, severity: &str) -> Flag {
    from(json!({"check": check, "severity": severity, "resolved": false, "tools": []}))
}

pub fn healthy() -> Evaluation {
    let tool = |name| json!({"name": name, "outcome": "worked", "verified": true, "repeats": {"good": 10}, "median_ms": 12.5});
    from(json!({
        "functional": "pass", "reliability": 100, "latency_ms": 12.5,
        "tools": [tool("read"), tool("write"), tool("search")],
        "server": {"revision": "2025-11-25", "transport": "stdio"},
        "attempts": {"repeats": {"good": 30}, "burst": {"good": 8}, "recovery": {"good": 3}},
        "timing": {"startup_ms": 312.0, "p95_ms": 20.0, "slowest_tool": "search"},
        "scope": {"folders": [{"value": "{workspace}", "source": "argument"}], "read_only_tools": ["read"]},
        "touched": {"folders_read": ["{workspace}"], "folders_written": ["{workspace}/notes"]},
    }))
}

pub fn stopped(kind: &str, functional: Option<&str>, message: &str) -> Evaluation {
    from(json!({
        "functional": functional,
        "obstacle": {
            "kind": kind, "message": message, "hint": "Change the set-up and try again.",
            "output": "Traceback (most recent call last):\n  File \"server.py\", line 3\nKeyError: 'KEY'\n",
        },
    }))
}

/// One of every kind of problem.
pub fn troubled() -> Evaluation {
    let call = |id: usize, process: u32, params: Value, reply: Value| {
        json!({"id": id, "phase": "explore", "process": process, "method": "tools/call",
               "params": params, "reply": reply, "elapsed_ms": 30000.0})
    };
    let tool = |name, arguments| json!({"name": name, "arguments": arguments});
    let text =
        |text| json!({"kind": "result", "result": {"content": [{"type": "text", "text": text}]}});
    let run = tool("run", json!({"command": "marker 1234"}));
    let mut probe = call(1, 1, run.clone(), text("done"));
    probe["observed"] = json!([
        {"kind": "read", "path": "/etc/hosts", "by": "node"},
        {"kind": "ran", "path": "/bin/sh", "argv": ["sh", "-c", "marker 1234"]},
    ]);
    let crash = json!({"kind": "closed", "exit": "exit code 1", "stderr": "TypeError: rows is undefined\n\tat sort (index.js:40)\n"});
    from(json!({
        "functional": "partial", "reliability": 90, "latency_ms": 625,
        "tools": [
            {"name": "read", "outcome": "worked"},
            {"name": "run", "outcome": "worked"},
            {"name": "sort", "outcome": "broken", "cause": "crashed", "calls": [0],
             "detail": "It stopped the server on valid input, in fresh processes too.",
             "remedy": "Catch the exception and return an error result."},
            {"name": "post", "outcome": "untested", "cause": "needs-network",
             "detail": "It tried to reach api.example.", "remedy": "Pass --allow-host api.example."},
            {"name": "merge", "outcome": "untested", "cause": "no-valid-input", "calls": [5],
             "detail": "It refused every input that we tried."},
        ],
        "prompts": [{"name": "review", "outcome": "broken", "cause": "hung"}],
        "flags": [
            {"check": "writes-outside-workspace", "severity": "info", "resolved": false, "tools": [],
             "summary": "It keeps files in /opt/data.", "remedy": "Use a data folder."},
            {"check": "command-execution", "severity": "high", "resolved": false, "tools": ["run"],
             "by_design": true, "summary": "It runs the caller's text as a command.",
             "remedy": "Run it only where any command would be safe.",
             "evidence": [{"tool": "run", "detail": "Our marker program ran.", "calls": [1, 2]}]},
        ],
        "notes": [{"check": "stdout-noise", "summary": "It prints lines that are not messages on stdout.",
                   "remedy": "Log to stderr.", "sample": "Server ready"}],
        "server": {"revision": "2025-06-18", "transport": "stdio"},
        "attempts": {
            "repeats": {"good": 8}, "recovery": {"good": 1, "bad": 1},
            "failures": [{"call": 4, "after": 3, "detail": "It stopped answering after bad input."}],
        },
        "touched": {"folders_written": ["/opt/data"], "programs": ["sh"], "hosts": ["api.example"]},
        "calls": [
            call(0, 0, tool("sort", json!({"path": "sample.csv"})), crash),
            probe,
            call(2, 2, run, json!({"kind": "same", "call": 1})),
            call(3, 3, json!("{not json"), json!({"kind": "not_awaited"})),
            call(4, 3, tool("read", json!({})), json!({"kind": "timed_out"})),
            call(5, 3, tool("merge", json!({"id": "1"})), json!({"kind": "error", "code": -32602, "message": "No such id"})),
        ],
    }))
}

/// A report with one of everything, in which every text ends in `suffix`.
pub fn poisoned(suffix: &str) -> Report {
    let stopped = stopped("does-not-start", Some("fail"), "It exited.");
    let mut whole = serde_json::to_value(report(vec![healthy(), troubled(), stopped])).unwrap();
    poison(&mut whole, "", suffix);
    from(whole)
}

/// Appends `suffix` to each string of a report that can hold any text.
fn poison(whole: &mut Value, pointer: &str, suffix: &str) {
    let original = whole.pointer(pointer).unwrap().clone();
    let children: Vec<String> = match &original {
        Value::Array(items) => (0..items.len()).map(|index| index.to_string()).collect(),
        Value::Object(fields) => fields.keys().cloned().collect(),
        Value::String(text) => {
            *whole.pointer_mut(pointer).unwrap() = format!("{text}{suffix}").into();
            if serde_json::from_value::<Report>(whole.clone()).is_err() {
                *whole.pointer_mut(pointer).unwrap() = original;
            }
            return;
        }
        _ => return,
    };
    children.iter().for_each(|child| poison(whole, &format!("{pointer}/{child}"), suffix));
}
