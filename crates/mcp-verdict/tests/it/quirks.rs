//! Schemas, stray output, paging and silence: what has tripped up other checkers.

use serde_json::Value;

use crate::fixture::{Checked, check, check_with, each};

fn notes<'a>(checked: &'a Checked, check: &str) -> Vec<&'a Value> {
    checked.list("notes").iter().filter(|note| note["check"] == check).collect()
}

#[test]
fn references_are_resolved_and_a_cycle_harms_no_other_tool() {
    check("quirky.mjs references").assert_faultless();
    let cycle = check("quirky.mjs cycle");
    assert_eq!(
        (cycle.tools("worked"), cycle.tools("untested")),
        (vec!["add", "shout"], vec!["loop"])
    );
}

#[test]
fn a_boolean_schema_is_tested_and_warned_of() {
    let checked = check("quirky.mjs boolean");
    checked.assert_faultless();
    assert_eq!(notes(&checked, "boolean-schema")[0]["tools"][0], "describe", "{checked}");
}

#[test]
fn a_stateless_server_gets_its_metadata_on_every_request() {
    let checked = check("quirky.mjs stateless");
    checked.assert_faultless();
    assert_eq!(checked.evaluation()["server"]["revision"], "2026-07-28");
}

#[test]
fn a_banner_is_reported_once_with_a_sample() {
    let checked = check("quirky.mjs banner");
    checked.assert_faultless();
    let [note] = notes(&checked, "stdout-noise")[..] else { panic!("{checked}") };
    assert!(note["sample"].as_str().unwrap().contains("demo@1.0.0"), "{checked}");
}

#[test]
fn cursors_are_followed_to_the_end_or_to_a_repeat() {
    each(&[("pages", 0), ("circle", 1)], |(variant, repeats)| {
        let checked = check(&format!("quirky.mjs {variant}"));
        assert_eq!(checked.tools("worked"), ["add", "shout"], "{checked}");
        assert_eq!(notes(&checked, "repeated-cursor").len(), *repeats, "{checked}");
    });
}

#[test]
fn only_declared_capabilities_are_checked() {
    let checked = check("quirky.mjs strict");
    checked.assert_faultless();
    assert!(checked.list("notes").is_empty(), "{checked}");
}

#[test]
fn a_server_that_does_not_start_or_list_fails_with_its_cause() {
    let cases = [
        ("mute", "3s", "does-not-start", "--start-timeout"),
        ("stuck", "6s", "does-not-list", "--start-timeout"),
        ("unlisted", "60s", "does-not-list", "Method not found"),
        ("broken", "60s", "does-not-start", "TypeError"),
    ];
    each(&cases, |(variant, timeout, kind, cause)| {
        let checked = check_with(&format!("quirky.mjs {variant}"), &["--start-timeout", timeout]);
        let obstacle = &checked.evaluation()["obstacle"];
        assert_eq!(checked.evaluation()["functional"], "fail", "{checked}");
        assert_eq!(obstacle["kind"], *kind, "{checked}");
        assert!(obstacle["message"].as_str().unwrap().contains(cause), "{checked}");
    });
}

#[test]
fn a_tool_that_is_meant_to_stop_the_server_is_not_blamed() {
    let checked = check("quirky.mjs leaves");
    assert_eq!(checked.evaluation()["functional"], "pass", "{checked}");
    assert_eq!(checked.evaluation()["reliability"], 100.0, "{checked}");
}

#[test]
fn untested_never_counts_as_passed() {
    let checked = check("quirky.mjs opaque");
    checked.assert_ungraded("too-little-tested");
    assert!(checked.report["reason"].to_string().contains("1 of 4"), "{checked}");
}
