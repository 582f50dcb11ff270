//! `--runs`, `--seed`, `--min-grade`, `--fail-on` and the exit codes.

use serde_json::{Value, json};

use crate::binary::{run, verdict};
use crate::fixture::{Checked, check_with, each};
use crate::formats::save;

#[test]
fn more_runs_give_more_confidence() {
    let checked = check_with("honest.mjs echo", &["--runs", "2"]);
    assert_eq!(checked.report["evaluations"].as_array().unwrap().len(), 2);
    assert_eq!(checked.report["score"]["confidence"], 0.68);
    assert_eq!([&checked.report["suite"], &checked.report["score"]["suite"]], [2, 2]);
    assert!(checked.report["coverage"]["verified"].is_u64());
}

#[test]
fn the_same_seed_makes_the_same_calls() {
    let sent = |checked: Checked| -> Vec<Value> {
        assert_eq!(checked.evaluation()["seed"], 42);
        let explored = checked.list("calls").iter().filter(|call| call["phase"] == "explore");
        explored.map(|call| call["params"].clone()).collect()
    };
    let [first, second] = [(); 2].map(|()| sent(check_with("honest.mjs store", &["--seed", "42"])));
    assert!(first.len() >= 4);
    assert_eq!(first, second);
}

#[test]
fn the_exit_code_follows_the_gate() {
    let cases: [(&str, &[&str], i32); 7] = [
        ("honest.mjs echo", &["--fail-on", "broken"], 0),
        ("faulty.mjs sum", &["--fail-on", "broken", "--min-grade", "F"], 1),
        ("honest.mjs echo", &["--min-grade", "C"], 0),
        ("faulty.mjs sum", &["--min-grade", "A"], 1),
        ("quirky.mjs broken", &[], 0),
        ("quirky.mjs broken", &["--min-grade", "D"], 1),
        ("keyed.mjs exits", &["--min-grade", "D"], 3),
    ];
    each(&cases, |(server, options, code)| {
        let checked = check_with(server, options);
        assert_eq!(checked.ran.code, *code, "{checked}");
    });
}

#[test]
fn a_broken_tool_fails_the_gate_with_or_without_a_grade() {
    let cases = [
        (Some("pass"), "worked", 0, "is met", "<testcase"),
        (Some("partial"), "broken", 1, "is not met: 1 tool is broken", "<failure"),
        (None, "broken", 1, "is not met: 1 tool is broken", "<failure"),
        (None, "untested", 3, "is not met: there is no grade", "<error"),
    ];
    for (functional, outcome, code, words, element) in cases {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("report.json");
        save(&path, functional, outcome);
        let sentence = format!("--fail-on broken {words}");
        for format in ["markdown", "sarif", "junit", "html"] {
            let ran = run(verdict(&["render", "--fail-on=broken", "--format", format]).arg(&path));
            assert_eq!((ran.code, ran.stderr.contains(&sentence)), (code, code != 0));
            assert!(ran.stdout.contains(words), "{}", ran.stdout);
            let case = format!("{element} message=\"{sentence}");
            assert!(format != "junit" || code == 0 || ran.stdout.contains(&case), "{}", ran.stdout);
        }
    }
}

#[test]
fn a_server_that_does_not_start_has_no_tool_that_works() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("report.json");
    let obstacle = json!({"kind": "does-not-start", "message": "It exits at once."});
    let report =
        json!({"subject": {}, "evaluations": [{"functional": "fail", "obstacle": obstacle}]});
    std::fs::write(&path, report.to_string()).unwrap();
    let ran = run(verdict(&["render", "--fail-on", "broken"]).arg(&path));
    assert_eq!(ran.code, 1);
    assert!(ran.stderr.contains("the server does not run"), "{}", ran.stderr);
}

#[test]
fn score_does_not_average_suites() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("measures.json");
    let evaluations = json!([{"functional": "pass"}, {"functional": "partial", "suite": 2}]);
    std::fs::write(&path, json!({"evaluations": evaluations}).to_string()).unwrap();
    let ran = run(verdict(&["score", "--format", "json"]).arg(&path));
    let score: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(json!([score["suite"], score["sub_scores"]["functional"]]), json!([2, 60.0]));
}
