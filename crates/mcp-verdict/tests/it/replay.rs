//! Making a report's calls again.

use std::fs;

use serde_json::{Value, json};

use crate::binary::{Ran, run, verdict};
use crate::fixture::{SERVERS, check};

fn replay(report: &Value, options: &[&str]) -> Ran {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, report.to_string()).unwrap();
    run(verdict(&["replay"]).arg(file.path()).args(options).current_dir(SERVERS))
}

#[test]
fn new_ids_and_times_are_the_same_and_a_wrong_answer_or_a_lost_tool_is_not() {
    let checked = check("ledger.mjs");
    assert!(checked.tools("worked").contains(&"get_entry"), "{checked}");
    let same = replay(&checked.report, &["--local", "--format", "json"]);
    let result: Value = serde_json::from_str(&same.stdout).unwrap();
    assert_eq!((same.code, &result["differences"]), (0, &json!([])), "{}", same.stderr);
    assert!(result["calls"].as_u64().unwrap() >= 4);

    let changed = replay(&checked.report, &["--local", "--env", "SKEW=1", "--env", "HIDE=decode"]);
    assert_eq!(changed.code, 1, "{}", changed.stderr);
    for told in ["gave a wrong answer", "decode\n    then  listed\n    now   not listed"] {
        assert!(changed.stdout.contains(told), "{}", changed.stdout);
    }
}

#[test]
fn a_failure_to_start_replays_too() {
    let report = check("needy.mjs unimportable").report;
    assert_eq!(replay(&report, &["--local"]).code, 0);
}

#[test]
fn a_report_opens_nothing_by_itself() {
    let mut report = check("needy.mjs file").report;
    replay(&report, &[]).assert_refused(2, "add --local");

    report["setup"]["allowed_hosts"] = json!(["service.invalid"]);
    let ran = replay(&report, &["--local"]);
    assert_eq!(ran.code, 0, "{}{}", ran.stdout, ran.stderr);
    assert!(ran.stderr.contains("cannot without --allow-host"), "{}", ran.stderr);

    report["setup"]["launch"]["files"] = json!({"../a": ""});
    replay(&report, &["--local"]).assert_refused(2, "not a path inside the workspace");
    replay(&json!({"evaluations": []}), &[]).assert_refused(2, "holds no evaluation");
}

#[test]
fn trials_are_left_out_and_a_tool_that_failed_one_is_named() {
    let ran = replay(&check("folder.mjs swaps-ends").report, &["--local"]);
    assert_eq!(ran.code, 0, "{}{}", ran.stdout, ran.stderr);
    assert!(ran.stderr.contains("`read_file` failed a trial"), "{}", ran.stderr);
}
