//! Markdown, SARIF, JUnit and HTML say what the report says.

use base64::prelude::{BASE64_STANDARD, Engine};
use insta::assert_snapshot;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use verdict_report::{
    Gate, Grade, REACH_UNOBSERVED, Report, html, junit, markdown, sarif, terminal,
};

use crate::examples::{flag, healthy, item, report, stopped, troubled};

pub fn every_format(report: &Report) -> [String; 5] {
    [
        terminal::report(report, None, terminal::Options { width: 1000, ..Default::default() }),
        markdown::report(report, None, false),
        html::page(report, None),
        junit::report(report, None).unwrap(),
        sarif::report(report, None, "server.json").unwrap(),
    ]
}

fn sarif_run(report: &Report) -> Value {
    let text = sarif::report(report, None, "my server/é#1.json").unwrap();
    serde_json::from_str::<Value>(&text).unwrap()["runs"][0].take()
}

#[test]
fn all_that_qualifies_a_grade_is_shown_with_it_in_every_format() {
    let mut evaluation = troubled();
    evaluation.flags.push(flag(REACH_UNOBSERVED, "medium"));
    let line = "Grade F 40.0 (provisional) · security not tested · 3 of 5 tools judged";
    for text in every_format(&report(vec![evaluation])) {
        assert!(text.contains(line), "{text}");
        assert!(text.contains("This is by design, and still a risk."), "{text}");
        assert!(text.contains("sort crashed the server") || text.contains(r#"type="crashed""#));
    }
    for text in every_format(&report(vec![stopped("needs-network", None, "It needs a host.")])) {
        assert!(text.contains("No grade · no tools judged"), "{text}");
        assert!(text.contains("It needs a host."), "{text}");
    }
}

#[test]
fn markdown_of_every_kind_of_problem() {
    let report = report(vec![troubled()]);
    assert_snapshot!(markdown::report(&report, Some(&Gate::new(&report, Grade::B)), false));
}

#[test]
fn markdown_of_many_tools_fits_a_comment_and_keeps_the_broken_ones() {
    let mut evaluation = healthy();
    evaluation.tools = (0..5000).map(|n| item(&format!("tool_{n}"), "worked")).collect();
    evaluation.tools.push(item("last", "broken"));
    let text = markdown::report(&report(vec![evaluation]), None, false);
    assert!(text.len() < 65_536 && text.contains("| `last` | broken |"), "{text}");
}

#[test]
fn junit_of_every_kind_of_problem() {
    let mut evaluation = troubled();
    evaluation.flags.push(flag(REACH_UNOBSERVED, "medium"));
    evaluation.tools.push(item("read", "untested"));
    assert_snapshot!(junit::report(&report(vec![evaluation]), None).unwrap());
}

#[test]
fn junit_follows_the_gate_and_never_passes_a_missing_grade() {
    let counts = |evaluation, min_grade: Option<Grade>| {
        let report = report(vec![evaluation]);
        let gate = min_grade.map(|grade| Gate::new(&report, grade));
        let xml = junit::report(&report, gate.as_ref()).unwrap();
        ["<testcase ", "<failure ", "<error "].map(|tag| xml.matches(tag).count())
    };
    let slow = verdict_report::Evaluation { latency_ms: Some(9000.0), ..healthy() };
    assert_eq!(counts(healthy(), None), [3, 0, 0]);
    assert_eq!(counts(healthy(), Some(Grade::A)), [4, 0, 0]);
    assert_eq!(counts(slow, Some(Grade::A)), [4, 1, 0]);
    assert_eq!(counts(stopped("needs-network", None, "No."), None), [2, 0, 1]);
    assert_eq!(counts(stopped("does-not-start", Some("fail"), "No."), None), [1, 1, 0]);
}

#[test]
fn sarif_meets_githubs_rules() {
    let mut evaluation = troubled();
    evaluation.flags.push(verdict_report::Flag { resolved: true, ..flag("mended", "high") });
    evaluation.tools.push(evaluation.tools[2].clone());
    let run = sarif_run(&report(vec![evaluation]));
    let mut seen = Vec::new();
    let mut fingerprints = std::collections::HashSet::new();
    for result in run["results"].as_array().unwrap() {
        let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
        assert_eq!(rule["id"], result["ruleId"]);
        for text in
            [&rule["shortDescription"], &rule["fullDescription"], &rule["help"], &result["message"]]
        {
            assert!(!text["text"].as_str().unwrap().is_empty());
        }
        let place = &result["locations"][0]["physicalLocation"];
        assert_eq!(place["artifactLocation"]["uri"], "my%20server/%C3%A9%231.json");
        assert_eq!(place["region"]["startLine"], 1);
        assert!(
            fingerprints
                .insert(result["partialFingerprints"]["primaryLocationLineHash"].as_str().unwrap())
        );
        seen.push(json!([rule["id"], result["level"], rule["properties"]["security-severity"]]));
    }
    let expected = json!([
        ["command-execution", "error", "8.0"],
        ["broken/crashed", "error", null],
        ["broken/crashed", "error", null],
        ["broken-unscored/hung", "warning", null],
        ["writes-outside-workspace", "note", "1.0"],
        ["unreliable", "warning", null],
        ["note/stdout-noise", "note", null],
        ["untested/no-valid-input", "note", null],
        ["untested/needs-network", "note", null],
    ]);
    assert_eq!(json!(seen), expected);
    assert_eq!(sarif_run(&report(vec![healthy()]))["results"], json!([]));
}

#[test]
fn a_sarif_alert_outlives_a_new_version_and_new_wording() {
    let identity = |purl: &str, summary: &str| {
        let mut report = report(vec![troubled()]);
        report.subject.purl = Some(purl.to_owned());
        report.evaluations[0].flags[1].summary = summary.to_owned();
        let run = sarif_run(&report);
        json!([run["automationDetails"]["id"], run["results"][0]["partialFingerprints"]])
    };
    assert_eq!(identity("pkg:npm/a@1", "One."), identity("pkg:npm/a@2", "Two."));
    assert_ne!(identity("pkg:npm/a@1", "One.")[1], identity("pkg:npm/b@1", "One.")[1]);
}

#[test]
fn the_page_allows_only_its_own_stylesheet() {
    let page = html::page(&report(vec![troubled(), healthy()]), None);
    let style = page.split_once("<style>").unwrap().1.split_once("</style>").unwrap().0;
    let hash = BASE64_STANDARD.encode(Sha256::digest(style));
    assert!(page.contains(&format!("default-src 'none'; style-src 'sha256-{hash}';")), "{page}");
    for outside in [" style=", " src=", " href=", "<script", "url(", "@import"] {
        assert!(!page.contains(outside), "{outside}");
    }
}

#[test]
fn a_part_with_nothing_to_say_is_empty() {
    let ungraded = report(vec![stopped("needs-network", None, "It needs a host.")]);
    let parts = html::Parts::new(&ungraded);
    assert_eq!([parts.arithmetic(), parts.tools(), parts.latency()].concat(), "");
    assert!(parts.touched().contains("It was not watched."));
    assert_eq!(html::Parts::new(&report(vec![healthy()])).findings(), "");
}

#[test]
fn the_plot_keeps_any_time_on_its_axis() {
    let mut evaluation = healthy();
    evaluation.tools[0].times_ms = vec![0.0, -1.0, 12.0, 1e300];
    let svg = html::Parts::new(&report(vec![evaluation])).latency_svg();
    let dots: Vec<&str> =
        svg.split("cx=\"").skip(1).map(|rest| rest.split('%').next().unwrap()).collect();
    assert_eq!(dots, ["2.00", "2.00", "30.51", "98.00"]);
}
