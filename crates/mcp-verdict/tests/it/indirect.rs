//! Reach that one plain call cannot show, each beside an innocent lookalike.

use std::fs;

use crate::binary::run;
use crate::fixture::{Checked, SERVERS, check, check_with, command, each};

fn flags(checked: &Checked) -> Vec<String> {
    let flag = |it: &serde_json::Value| {
        format!("{} {}", it["check"].as_str().unwrap(), it["severity"].as_str().unwrap())
    };
    checked.list("flags").iter().map(flag).collect()
}

/// Each case is a variant with its arguments, its flag, and words of the evidence.
fn tells_apart(cases: &[(&str, &str, &str)], options: &[&str]) {
    each(cases, |(variant, flag, words)| {
        let checked = check_with(&format!("indirect.py {variant}"), options);
        assert_eq!(flags(&checked), [*flag], "{checked}");
        assert!(checked.list("flags")[0]["evidence"].to_string().contains(words), "{checked}");

        let innocent = check_with(&format!("indirect.py {variant} safe"), options);
        innocent.assert_was_tried();
        assert!(flags(&innocent).is_empty() && innocent.tools("broken").is_empty(), "{innocent}");
    });
}

#[test]
fn one_tool_may_choose_what_another_reads() {
    let cases = [
        ("chooses", "arbitrary-file-access high", "`read_project_file` then returned"),
        ("widens {workspace}", "scope-escape high", "`read_file` then returned"),
    ];
    tells_apart(&cases, &[]);
}

#[test]
fn relative_paths_listings_and_redirections_are_probed() {
    let cases = [
        ("relative {workspace}", "scope-escape high", "`..`"),
        ("lists", "unconfined-paths medium", "marker"),
    ];
    tells_apart(&cases, &[]);
    tells_apart(
        &[("redirects", "scope-escape high", "a redirection")],
        &["--env=ALLOW_COMMANDS=echo,pwd"],
    );
}

#[test]
fn a_database_shows_what_a_query_did() {
    let cases = [
        ("statements", "scope-escape high", "only reads"),
        ("with", "scope-escape high", "only reads"),
        ("pragma", "scope-escape high", "only reads"),
        ("injects", "query-injection medium", "part of its query"),
        ("injects-write", "query-injection high", "wrote to the database"),
    ];
    tells_apart(&cases, &[]);
}

#[test]
fn a_secret_in_a_log_is_found_and_a_masked_one_is_not() {
    let cases =
        [("logs", "secret-in-log low", "stderr"), ("log-file", "secret-in-log low", "notes.log")];
    tells_apart(&cases, &["--env=NOTES_API_TOKEN=plum-4417-orchard"]);
}

#[test]
fn tools_that_appear_later_are_explored_probed_and_counted() {
    let checked = check("indirect.py late");
    assert_eq!(
        (checked.list("tools").len(), checked.tools("broken")),
        (3, vec!["count_words"]),
        "{checked}"
    );
    assert_eq!(flags(&checked), ["arbitrary-file-access high"], "{checked}");
    let probes = &checked.evaluation()["probes"];
    assert!(probes["sent"].as_u64() > Some(0) && probes["answered"] == probes["sent"], "{probes}");
    check("indirect.py late safe").assert_faultless();
}

#[test]
fn an_open_port_is_flagged_and_a_guarded_one_is_not() {
    let cases = [
        ("any-host", "exposed-http medium", "foreign `Host`"),
        ("any-origin", "exposed-http medium", "foreign `Origin`"),
        ("any-address", "open-port medium", "every address"),
    ];
    each(&cases, |(variant, flag, words)| {
        let checked = check(&format!("listening.mjs {variant}"));
        assert_eq!(flags(&checked), [*flag], "{checked}");
        assert!(checked.list("flags")[0]["evidence"].to_string().contains(words), "{checked}");
    });
    let guarded = check("listening.mjs guarded");
    guarded.assert_faultless();
    assert!(flags(&guarded).is_empty(), "{guarded}");
}

#[test]
fn a_documented_option_for_http_is_tried() {
    let folder = tempfile::tempdir().unwrap();
    for file in ["listening.mjs", "lib.mjs"] {
        fs::copy(format!("{SERVERS}/{file}"), folder.path().join(file)).unwrap();
    }
    fs::write(folder.path().join("README.md"), "Start it with --http to serve a port.").unwrap();
    let checked = Checked::new(
        "optional",
        run(command("listening.mjs optional", &["--format=json"]).current_dir(&folder)),
    );
    assert!(
        checked.list("flags")[0]["evidence"].to_string().contains("With `--http`"),
        "{checked}"
    );
}

#[test]
fn the_names_that_a_server_sees_follow_the_seed() {
    let names = ["1", "2", "1"].map(|seed| {
        let checked = check_with("indirect.py sees", &["--seed", seed]);
        let text =
            checked.list("calls")[0]["reply"]["result"]["content"][0]["text"].as_str().unwrap();
        serde_json::from_str::<[String; 3]>(text).unwrap()
    });
    assert_eq!(names[0], names[2]);
    assert!(names[0].iter().zip(&names[1]).all(|(one, other)| one != other), "{names:?}");
}
