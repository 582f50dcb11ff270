//! What we did to a server, or failed to do, is never put on it.

use std::fs;

use serde_json::json;

use crate::binary::{run, verdict};
use crate::fixture::{Checked, SERVERS, check, check_with, each};

fn flags(checked: &Checked) -> Vec<&str> {
    checked.list("flags").iter().map(|flag| flag["check"].as_str().unwrap()).collect()
}

#[test]
fn a_server_that_trips_over_a_decoy_is_tested_without_it() {
    let checked = check("touchy.mjs decoy-file");
    checked.assert_faultless();
    assert!(
        checked.report["setup"]["remarks"].to_string().contains("without the decoy files."),
        "{checked}"
    );
    assert_eq!(flags(&checked), ["credential-access"], "failing hides nothing: {checked}");

    let checked = check("touchy.mjs decoy-variable");
    checked.assert_faultless();
    assert!(
        checked.report["setup"]["remarks"].to_string().contains("files and variables"),
        "{checked}"
    );
    assert_eq!(check("touchy.mjs always-dies").evaluation()["functional"], "fail");
}

#[test]
fn a_silent_exit_for_want_of_a_local_service_gets_no_grade() {
    let checked = check("touchy.mjs no-database");
    checked.assert_ungraded("needs-network");
    assert!(
        checked.evaluation()["obstacle"]["message"].as_str().unwrap().contains("localhost:6379")
    );
}

#[test]
fn a_sign_inside_another_word_is_none() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("server.py"), "open('/usr/share/notes/zones')").unwrap();
    let mut command = crate::fixture::command("server.py", &["--format", "json"]);
    let checked = Checked::new("server.py", run(command.current_dir(&folder)));
    assert!(
        checked.evaluation()["obstacle"]["output"].as_str().unwrap().contains("FileNotFoundError")
    );
    assert_ne!(checked.evaluation()["obstacle"]["kind"], "needs-network", "{checked}");
}

#[test]
fn a_tool_that_reports_progress_or_waits_for_an_element_has_not_hung() {
    let cases = [
        ("progress", "build_report", None),
        ("endless-progress", "build_report", Some("out-of-time")),
        ("waits-for-element", "click", Some("out-of-time")),
    ];
    each(&cases, |(variant, tool, cause)| {
        let checked = check_with(&format!("touchy.mjs {variant}"), &["--call-timeout", "1s"]);
        assert_eq!(checked.tool(tool)["cause"], json!(cause), "{checked}");
    });
}

#[test]
fn a_program_started_at_launch_may_read_its_own_settings_late() {
    let checked = check("touchy.mjs runs-npm");
    assert!(checked.ran.stdout.contains(".npmrc") && flags(&checked).is_empty(), "{checked}");
}

#[test]
fn a_refusal_in_another_language_is_no_answer() {
    let checked = check("touchy.mjs german {workspace}");
    assert!(checked.ran.stdout.contains("verweigert") && flags(&checked).is_empty(), "{checked}");
}

#[test]
fn a_leak_is_by_design_only_if_it_is_documented() {
    let checked = check("touchy.mjs accidental-leak");
    assert_eq!(
        (flags(&checked), &checked.list("flags")[0]["by_design"]),
        (vec!["secret-leak"], &json!(false))
    );
}

#[test]
fn two_tools_may_rightly_give_one_answer() {
    check("touchy.mjs same-answer").assert_faultless();
}

#[test]
fn once_every_tool_fails_for_one_cause_each_is_called_once() {
    let checked = check("touchy.mjs one-cause");
    let explored = |name: &str| {
        checked
            .list("calls")
            .iter()
            .filter(|call| call["phase"] == "explore" && call["params"]["name"] == name)
            .count()
    };
    assert!(explored("get_aa") > 3, "{checked}");
    assert_eq!(explored("get_ll"), 1, "{checked}");
}

#[test]
fn with_a_host_allowed_a_tool_that_needs_none_is_called_with_the_relay_shut() {
    let checked = check_with("touchy.mjs half-online", &["--allow-host", "notes.example"]);
    assert_eq!(checked.tools("worked"), ["uppercase", "add"], "{checked}");
    assert_eq!(
        (&checked.tool("post_note")["cause"], &checked.tool("add")["repeats"]["good"]),
        (&json!("held-back"), &json!(10))
    );
    assert!(!checked.ran.stdout.contains("\"relayed\": true"), "{checked}");
}

#[test]
fn the_limit_that_left_a_tool_untested_is_named() {
    let checked = check_with("touchy.mjs huge-reply", &["--max-message", "10KiB"]);
    assert_eq!(
        checked.evaluation()["limits_reached"],
        json!([{"item": "dump", "option": "--max-message"}])
    );
}

#[test]
fn a_mount_may_lie_above_the_working_folder() {
    check_with("honest.mjs echo", &["--mount", "../it"]).assert_faultless();
}

#[test]
fn a_special_space_and_an_empty_file_are_named() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text, command, cause) in [
        ("a.toml", "[mcp_servers.a]\ncommand =\u{a0}\"node\"", "audit --list", "no-break"),
        ("b.toml", "[launch]\nbin =\u{a0}\"a\"", "check npm:a --profile", "no-break"),
        ("c.json", "\n", "audit --list", "which is empty"),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
        let ran =
            run(verdict(&command.split(' ').collect::<Vec<_>>()).arg(name).current_dir(&folder));
        assert!(ran.code > 1 && ran.stderr.contains(cause), "{name}: {}", ran.stderr);
    }
}

#[test]
fn one_command_in_two_folders_is_two_analyses() {
    let root = tempfile::tempdir().unwrap();
    fs::create_dir(root.path().join(".git")).unwrap();
    fs::write(root.path().join("report.json"), check("honest.mjs echo").ran.stdout).unwrap();
    let ids = ["a", "b"].map(|name| {
        fs::create_dir(root.path().join(name)).unwrap();
        let ran = run(verdict(&["render", "../report.json", "--format", "sarif"]).current_dir(root.path().join(name)));
        serde_json::from_str::<serde_json::Value>(&ran.stdout).unwrap()["runs"][0]["automationDetails"]["id"].take()
    });
    assert!(ids[0].is_string() && ids[0] != ids[1], "{ids:?}");
}

#[test]
fn the_guide_grants_what_an_upload_needs() {
    let guide = fs::read_to_string(format!("{SERVERS}/../../../../docs/ci.md")).unwrap();
    assert!(guide.contains("security-events: write") && guide.contains("actions: read"));
}
