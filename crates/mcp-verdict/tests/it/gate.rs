//! `--runs`, `--seed`, `--min-grade` and the exit codes.

use serde_json::Value;

use crate::fixture::{Checked, check_with, each};

#[test]
fn more_runs_give_more_confidence() {
    let checked = check_with("honest.mjs echo", &["--runs", "2"]);
    assert_eq!(checked.report["evaluations"].as_array().unwrap().len(), 2);
    assert_eq!(checked.report["score"]["confidence"], 0.68);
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
    let cases: [(&str, &[&str], i32); 5] = [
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
