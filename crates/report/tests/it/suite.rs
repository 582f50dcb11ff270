//! Suites, verified tools and superseding.

use serde_json::json;
use verdict_report::diff::Diff;
use verdict_report::overview::{self, Line};
use verdict_report::terminal::table::{Row, Standing};
use verdict_report::{
    Evaluation, Functional, Report, SUITE, html, junit, markdown, parse_json, sarif, terminal,
    to_json,
};

use crate::examples::{flag, from, healthy, item, report, stopped, troubled};

/// Of its five tools, three are verified, one only worked, and one has a mark that it cannot keep.
fn today() -> Evaluation {
    let mut evaluation = Evaluation { suite: SUITE, ..healthy() };
    let untested = from(json!({"name": "b", "outcome": "untested", "verified": true}));
    evaluation.tools.extend([item("a", "worked"), untested]);
    evaluation
}

fn every_format(report: &Report) -> [String; 6] {
    let options = terminal::Options { verbose: true, ..Default::default() };
    [
        terminal::report(report, None, options),
        markdown::report(report, None, true),
        html::page(report, None),
        junit::report(report, None).unwrap(),
        sarif::report(report, None, "README.md").unwrap(),
        Diff::new(report, report).text(options),
    ]
}

#[test]
fn the_verified_tools_are_counted_beside_the_grade() {
    let report = report(vec![today()]);
    for text in every_format(&report) {
        assert!(text.contains("4 of 5 tools judged · 3 verified"), "{text}");
    }
    let written = json!(report);
    assert_eq!([&written["suite"], &written["score"]["suite"]], [2, 2]);
    assert_eq!(written["coverage"]["verified"], 3);
    assert_eq!(parse_json::<Report>("report", &to_json(&report).unwrap()).unwrap(), report);
}

#[test]
fn the_marks_of_suite_1_are_not_shown_as_verified() {
    let report = report(vec![healthy()]);
    assert!(report.suite.is_first() && report.evaluations[0].tools[0].verified);
    assert_eq!(report.coverage.verified, None);
    for text in every_format(&report) {
        assert!(!text.contains("verified"), "{text}");
    }
    assert!(!to_json(&report).unwrap().contains("suite"));
}

#[test]
fn a_later_suite_supersedes_only_with_a_grade() {
    let earlier = Evaluation { functional: Some(Functional::Partial), ..healthy() };
    assert_eq!(report(vec![earlier.clone(), today(), earlier.clone()]), report(vec![today()]));

    let ungraded = Evaluation { suite: SUITE, ..stopped("needs-network", None, "It needs it.") };
    let (with, without) = (report(vec![earlier.clone(), ungraded]), report(vec![earlier]));
    assert_eq!((with.suite, with.score), (without.suite, without.score));
}

#[test]
fn a_superseded_high_flag_still_warns_and_caps() {
    let flags = vec![flag("secret-leak", "high"), flag("internal-fetch", "medium")];
    let report = report(vec![Evaluation { flags, ..troubled() }, today()]);
    let score = report.score.as_ref().unwrap();
    assert_eq!(
        (score.composite, score.confidence, score.sub_scores.functional),
        (40.0, 0.5, 100.0)
    );
    assert!(report.warning.is_some() && report.flags().len() == 1);
    assert_eq!(Report::combine(vec![report.clone()], &[]), report);
}

#[test]
fn a_diff_says_when_the_tests_changed() {
    let diff = Diff::new(&report(vec![healthy()]), &report(vec![today()]));
    assert!(diff.remarks[0].starts_with("The suites differ"), "{:?}", diff.remarks);
}

#[test]
fn bases_are_never_averaged_and_the_real_service_comes_first() {
    let on = |basis: &str, functional: &str| {
        serde_json::from_value(
            serde_json::json!({"suite": 2, "basis": basis, "functional": functional}),
        )
        .unwrap()
    };
    let runs = vec![on("stand-in", "pass"), on("live", "partial"), on("stand-in", "fail")];
    let report = verdict_report::Report::new(
        Default::default(),
        Default::default(),
        runs,
        Default::default(),
    );
    assert_eq!((report.basis, report.evaluations.len()), (Some(verdict_report::Basis::Live), 1));
    assert_eq!(report.score.unwrap().sub_scores.functional, 60.0);
}

#[test]
fn an_audit_names_the_limited_basis_of_a_grade() {
    let basis = Some(verdict_report::Basis::LiveReadOnly);
    let report = report(vec![Evaluation { basis, ..today() }]);
    let standing = Standing::Evaluated(&report);
    let row = Row { name: "a", target: "", sources: Vec::new(), standing, published_by: None };
    let page = overview::html(&[Line::new(row)], &[]);
    assert!(page.contains("Provisional, reading tools only. "), "{page}");
}
