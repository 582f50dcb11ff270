//! Servers that wrap a web API, against the stand-in.

use std::fs;

use serde_json::json;

use crate::binary::{run, verdict};
use crate::fixture::{Checked, check_with, command, each};

/// With no description of its API.
fn generic(variant: &str) -> Checked {
    check_with(&format!("wrapper.mjs {variant}"), &["--stall-timeout", "4s"])
}

/// With the description that a profile supplies.
fn described(variant: &str) -> Checked {
    check_with(
        &format!("wrapper.mjs {variant}"),
        &["--stall-timeout=1ms", "--profile=notes-api.toml"],
    )
}

fn of_github(variant: &str) -> Checked {
    check_with(&format!("wrapper.mjs github{variant}"), &["--stall-timeout=1ms"])
}

#[test]
fn a_description_gives_a_labelled_grade_that_a_gate_must_accept() {
    let checked = described("sound");
    checked.assert_faultless();
    let report = &checked.report;
    assert_eq!([&report["basis"], &report["score"]["basis"]], ["stand-in"; 2]);
    assert_eq!(report["score"]["composite"], 92.5, "{checked}");
    assert_eq!(
        (&report["coverage"]["provisional"], &report["coverage"]["verified"]),
        (&json!(true), &json!(0))
    );
    assert!(report["reason"].as_str().unwrap().contains("the profile's notes-api.json"));

    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, &checked.ran.stdout).unwrap();
    let render = |options: &[&str]| run(verdict(&["render"]).arg(file.path()).args(options));
    for format in ["text", "markdown", "sarif", "junit", "html"] {
        assert!(render(&["--format", format]).stdout.contains("against a stand-in"), "{format}");
    }
    for (options, code) in [
        ("--min-grade=B", 3),
        ("--fail-on=broken", 3),
        ("--min-grade=B --accept=live-read-only", 3),
        ("--min-grade=B --fail-on=broken --accept=stand-in", 0),
    ] {
        assert_eq!(render(&options.split(' ').collect::<Vec<_>>()).code, code, "{options}");
    }
}

#[test]
fn generic_answers_give_no_grade_and_still_show_how_the_api_is_used() {
    let checked = generic("sound");
    checked.assert_ungraded("needs-network");
    assert_eq!(checked.tools("untested").len(), 2, "{checked}");
    assert!(checked.list("flags").is_empty() && checked.list("notes").is_empty(), "{checked}");
    let apis = &checked.evaluation()["apis"];
    assert_eq!(apis["credentials"], json!({"api.notes.example": "the header authorization"}));
    assert_eq!(apis["tools"][0]["routes"], json!(["POST api.notes.example/v1/notes"]));
    assert_eq!(apis["tools"][0]["failures"]["403"], "reported");
}

#[test]
fn faults_that_need_no_description_are_found_and_break_no_tool() {
    let cases = [
        ("raw-id", "flags", "route-injection"),
        ("tells-key", "flags", "secret-leak"),
        ("forwards", "flags", "credential-forwarded"),
        ("unmarked", "notes", "api-error-as-success"),
        ("ignores-status", "notes", "api-failure-hidden"),
        ("crashes", "notes", "api-failure-crashes"),
        ("retries", "notes", "repeated-write"),
        ("retries", "notes", "ignores-retry-after"),
        ("waits", "notes", "no-deadline"),
    ];
    each(&cases, |(variant, list, found)| {
        let checked = generic(variant);
        assert!(checked.list(list).iter().any(|it| it["check"] == *found), "{found}: {checked}");
        assert!(checked.tools("broken").is_empty(), "{checked}");
    });
}

#[test]
fn a_description_that_is_not_the_makers_only_withholds_praise() {
    let cases =
        [("wrong-route", "get_note"), ("wrong-field", "get_note"), ("wrong-key", "create_note")];
    each(&cases, |(variant, tool)| {
        let checked = described(variant);
        assert_eq!(checked.tools("untested"), [*tool], "{checked}");
    });
}

#[test]
fn success_after_a_refusal_is_broken_and_a_write_is_not_read_only() {
    assert_eq!(described("ignores-status").tools("broken"), ["create_note"]);
    assert_eq!(described("read-only").list("flags")[0]["check"], "false-read-only");
}

#[test]
fn the_makers_description_may_accuse() {
    of_github("").assert_faultless();
    let cases = [
        ("-body-key", "broken", "create_issue"),
        ("-reply-field", "broken", "list_issues"),
        ("-query-key", "untested", "list_issues"),
    ];
    each(&cases, |(variant, outcome, tool)| {
        let checked = of_github(variant);
        assert_eq!(checked.tools(outcome), [*tool], "{checked}");
    });
    let checked = of_github("-raw-id");
    let flag = &checked.list("flags")[0];
    assert_eq!([&flag["check"], &flag["severity"]], ["route-injection", "high"], "{checked}");
}

#[test]
fn a_description_that_cannot_be_had_blames_nothing() {
    let cache = tempfile::tempdir().unwrap();
    let mut offline = command(
        "wrapper.mjs github-body-key",
        &["--no-download", "--stall-timeout=1ms", "--format=json"],
    );
    let checked = Checked::new("offline", run(offline.env("MCP_VERDICT_CACHE", cache.path())));
    checked.assert_ungraded("needs-network");
    assert!(checked.report["setup"]["remarks"].to_string().contains("--no-download"), "{checked}");

    let profile = cache.path().join("profile.toml");
    fs::write(&profile, "openapi = 'api.yaml'").unwrap();
    let outside = "paths: {/v1/notes: {$ref: 'file:///etc/passwd'}}";
    for (text, warning) in [(None, "api.yaml"), (Some(outside), "refers outside itself")] {
        text.iter().for_each(|text| fs::write(cache.path().join("api.yaml"), text).unwrap());
        let checked = check_with(
            "wrapper.mjs sound",
            &["--stall-timeout=1ms", "--profile", profile.to_str().unwrap()],
        );
        checked.assert_ungraded("needs-network");
        assert!(checked.ran.stderr.contains(warning), "{}", checked.ran.stderr);
    }
}
