use std::fs::{self, File};
use std::process::Command;

use serde_json::{Value, json};
use verdict_report::Report;

use crate::binary::{Ran, run, verdict};

const EXAMPLE: &str = r#"{"evaluations": [
    {"functional": "pass", "reliability": 95, "latency_ms": 250, "flags": [{"severity": "info"}]}
]}"#;

fn score_with(content: &str, adjust: impl FnOnce(&mut Command) -> &mut Command) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("file.json"), content).unwrap();
    run(adjust(verdict(&["score", "file.json"]).current_dir(&folder)))
}

fn score_json(content: &str) -> Ran {
    score_with(content, |command| command.args(["--format", "json"]))
}

#[test]
fn it_shows_the_arithmetic() {
    let ran = score_with(EXAMPLE, |command| command);
    assert_eq!((ran.code, ran.stderr.as_str()), (0, ""));
    insta::assert_snapshot!(ran.stdout);
}

#[test]
fn a_grade_on_a_limited_basis_says_so() {
    let file = r#"{"evaluations": [{"functional": "pass", "basis": "stand-in"}]}"#;
    let ran = score_with(file, |command| command);
    assert!(ran.stdout.ends_with("provisional: against a stand-in.\n"), "{}", ran.stdout);
}

#[test]
fn every_worked_case_scores_as_published() {
    let cases = include_str!("../../../method/tests/it/cases.json");
    for case in serde_json::from_str::<Vec<Value>>(cases).unwrap() {
        let ran = score_json(&case.to_string());
        assert_eq!((ran.code, ran.stderr.as_str()), (0, ""));
        assert_eq!(serde_json::from_str::<Value>(&ran.stdout).unwrap(), case["score"]);
    }
}

#[test]
fn a_stored_score_is_checked_and_never_trusted() {
    let evaluations = serde_json::from_value(json!([{"functional": "partial"}])).unwrap();
    let report =
        Report::new(Default::default(), Default::default(), evaluations, Default::default());
    let mut report = json!(report);
    let honest = score_json(&report.to_string());
    assert_eq!(honest.stderr, "");

    report["score"]["composite"] = json!(99.0);
    let edited = score_json(&report.to_string());
    assert_eq!(edited.stdout, honest.stdout);
    assert!(edited.stderr.contains("composite: stored 99.0, recomputed 63.5"), "{}", edited.stderr);

    report["score"] = Value::Null;
    assert!(score_json(&report.to_string()).stderr.contains("stored null"));
}

#[test]
fn no_grade_is_null_with_its_own_exit_code() {
    let ran = score_json(r#"{"score": null, "evaluations": [{"functional": null}]}"#);
    assert_eq!((ran.code, ran.stdout.as_str()), (3, "null\n"));
    assert!(!ran.stderr.contains("differs"));
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let one = |fields| format!("{{\"evaluations\": [\n{{{fields}}}]}}");
    let cases = [
        (one(r#""functional": "pass", "reliability": 101"#), "must be from 0 to 100"),
        (one(r#""functional": "pass", "reliability": -1"#), "file.json: line 2"),
        (one(r#""functional": "pass", "latency_ms": -1"#), "must not be negative"),
        (one(r#""functional": "pass", "latency_ms": 1e999"#), "out of range"),
        (one(r#""functional": "good""#), "unknown variant `good`"),
        (one(r#""functionl": "pass""#), "missing field `functional`"),
        (one(r#""functional": "pass", "flags": [{"severity": "\u001b[2J"}]"#), r"`\u{1b}[2J`"),
        (r#"{"evaluations": []}"#.to_owned(), "holds no evaluation"),
        (r#"{"format": "other", "evaluations": []}"#.to_owned(), "has the format `other`"),
        ("{}".to_owned(), "missing field `evaluations`"),
        (String::new(), "it is empty"),
    ];
    for (content, message) in cases {
        score_json(&content).assert_refused(2, message);
    }
    run(&mut verdict(&["score", "missing.json"])).assert_refused(2, "cannot read missing.json");
    score_with(EXAMPLE, |command| command.args(["--max-file", "10"]))
        .assert_refused(2, "limit of 10 bytes\nhelp: --max-file");
}

#[test]
fn a_closed_pipe_is_no_error_and_a_full_disk_is_one() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let ran = score_with(EXAMPLE, |command| command.stdout(writer));
    assert_eq!((ran.code, ran.stderr.as_str()), (0, ""));

    let full = || File::create("/dev/full").unwrap();
    score_with(EXAMPLE, |command| command.stdout(full())).assert_refused(4, "No space left");
    assert_eq!(score_with("", |command| command.stderr(full())).code, 2);
}
