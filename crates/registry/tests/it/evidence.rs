//! Hand-built evaluations, as a worker would hand them in.

use serde_json::{Value, json};
use verdict_registry::Target;
use verdict_report::{Report, Subject};

/// The method's worked example: A 98.1.
pub fn good() -> Value {
    json!({
        "functional": "pass", "reliability": 95, "latency_ms": 12.5, "seed": 7,
        "tools": [{"name": "read_note", "outcome": "worked"}, {"name": "run", "outcome": "worked"}],
        "flags": [flag("writes-outside-workspace", "info", &[])],
        "calls": [{"id": 0, "phase": "explore", "process": 0, "method": "tools/call", "elapsed_ms": 12.5,
                   "params": {"name": "read_note", "arguments": {}},
                   "reply": {"kind": "result", "result": {"content": [{"type": "text", "text": "a note"}]}}}],
    })
}

/// F 40.0, by a high flag on `run`.
pub fn dangerous() -> Value {
    with(good(), "flags", json!([flag("command-execution", "high", &["run"])]))
}

/// F 42.5, by a functional fail.
pub fn does_not_start() -> Value {
    json!({"functional": "fail", "obstacle": {"kind": "does-not-start", "message": "It exits at once."}})
}

pub fn needs_a_key() -> Value {
    json!({"functional": null, "obstacle": {"kind": "needs-credentials", "message": "It needs a key."}})
}

pub fn flag(check: &str, severity: &str, tools: &[&str]) -> Value {
    json!({"check": check, "severity": severity, "resolved": false, "tools": tools,
           "summary": format!("It was seen to do {check}.")})
}

pub fn with(mut evaluation: Value, field: &str, value: Value) -> Value {
    evaluation[field] = value;
    evaluation
}

/// The report of one evaluation of a pinned target.
pub fn report(target: &Target, evaluation: Value) -> Report {
    let subject = Subject {
        target: target.to_string(),
        name: target.name().to_owned(),
        version: target.version().map(str::to_owned),
        purl: target.version().map(|version| format!("{}@{version}", target.locator())),
        digest: Some("sha512-AAAA".to_owned()),
        description: Some("Keeps notes in plain files".to_owned()),
        ..Subject::default()
    };
    let evaluations = vec![serde_json::from_value(evaluation).unwrap()];
    Report::new(subject, Default::default(), evaluations, jiff::Timestamp::UNIX_EPOCH)
}
