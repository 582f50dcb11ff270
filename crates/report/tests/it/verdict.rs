use serde_json::json;
use verdict_report::{
    Client, Coverage, Evaluation, Functional, Gate, Grade, REACH_UNOBSERVED, Status,
};

use crate::examples::{flag, from, healthy, item, report, stopped, troubled};

fn needs_key() -> Evaluation {
    stopped("needs-credentials", None, "It needs API_KEY.")
}

#[test]
fn a_healthy_server_meets_every_gate() {
    let report = report(vec![healthy()]);
    assert_eq!(report.status, Status::Graded);
    assert_eq!(
        report.coverage,
        Coverage { judged: 3, total: 3, provisional: false, verified: None }
    );
    assert!(report.meets(Grade::A) && report.warning.is_none());
}

#[test]
fn no_grade_meets_no_gate_and_gives_the_obstacle_as_its_reason() {
    let report = report(vec![needs_key()]);
    assert_eq!((report.status, &report.score), (Status::Ungraded, &None));
    assert_eq!(report.reason, "It needs API_KEY.");
    assert!(!report.meets(Grade::F));
}

#[test]
fn an_ungraded_evaluation_adds_neither_measures_nor_coverage() {
    let ungraded = Evaluation { tools: vec![item("other", "broken")], ..needs_key() };
    let (with, without) = (report(vec![ungraded, healthy()]), report(vec![healthy()]));
    assert_eq!((with.score, with.coverage), (without.score, without.coverage));
}

#[test]
fn a_high_flag_in_an_ungraded_evaluation_still_warns_and_caps() {
    let flagged = Evaluation { flags: vec![flag("secret-leak", "high")], ..needs_key() };
    assert!(report(vec![flagged.clone()]).warning.is_some());

    let report = report(vec![healthy(), flagged]);
    let score = report.score.as_ref().unwrap();
    assert_eq!((score.composite, score.grade, score.capped), (40.0, Grade::F, true));
    assert!(report.warning.is_some() && !report.meets(Grade::F));
}

#[test]
fn a_resolved_flag_neither_warns_nor_hides_an_open_one() {
    let mut resolved = Evaluation { flags: vec![flag("secret-leak", "high")], ..healthy() };
    let open = resolved.clone();
    resolved.flags[0].resolved = true;
    assert!(report(vec![resolved.clone()]).meets(Grade::A));
    assert!(report(vec![resolved, open]).warning.is_some());
}

#[test]
fn only_a_documented_high_flag_is_called_by_design() {
    let mut evaluation = troubled();
    assert!(report(vec![evaluation.clone()]).warning.unwrap().contains("by design"));
    evaluation.flags.iter_mut().for_each(|flag| flag.by_design = false);
    assert!(!report(vec![evaluation]).warning.unwrap().contains("by design"));
}

#[test]
fn coverage_counts_each_listed_tool_once_across_runs() {
    let run = |outcomes: [&str; 3]| {
        let tools = ["a", "a", "b"].into_iter().zip(outcomes).map(|(name, how)| item(name, how));
        Evaluation { tools: tools.collect(), ..healthy() }
    };
    let first = run(["worked", "untested", "worked"]);
    let coverage = report(vec![first.clone(), first.clone()]).coverage;
    assert_eq!(coverage, Coverage { judged: 2, total: 3, provisional: true, verified: None });
    let coverage = report(vec![first, run(["untested", "worked", "worked"])]).coverage;
    assert_eq!(coverage, Coverage { judged: 3, total: 3, provisional: false, verified: None });
}

#[test]
fn the_reason_names_whatever_cost_points() {
    let crashed = || stopped("does-not-start", Some("fail"), "It exited with code 1");
    let cases = [
        vec![healthy()],
        vec![troubled()],
        vec![crashed()],
        vec![crashed(), healthy()],
        vec![Evaluation { flags: vec![flag(REACH_UNOBSERVED, "medium")], ..healthy() }],
        vec![Evaluation { tools: vec![], prompts: vec![item("a", "worked")], ..healthy() }],
        vec![Evaluation {
            functional: Some(Functional::Fail),
            tools: vec![item("a", "broken"), item("b", "broken")],
            ..Evaluation::default()
        }],
        vec![],
    ];
    insta::assert_snapshot!(cases.map(|evaluations| report(evaluations).reason).join("\n"));
}

#[test]
fn a_check_is_shown_by_the_run_that_found_most() {
    let run = |severity, tools: &[&str]| {
        let mut raised = flag("scope-escape", severity);
        raised.tools = tools.iter().map(|tool| tool.to_string()).collect();
        Evaluation { flags: vec![raised], ..healthy() }
    };
    let runs = vec![run("medium", &["a", "b", "c"]), run("high", &["a"]), run("high", &["a", "b"])];
    let report = report(runs);
    let shown: Vec<_> = report.flags().iter().map(|(_, flag)| flag.tools.join(" ")).collect();
    assert_eq!(shown, ["a b"]);
}

#[test]
fn a_refused_tool_with_an_empty_name_fails_its_clients_gate() {
    let places = json!([{"tool": "", "pointer": "/name"}]);
    let breach =
        json!({"clients": ["claude"], "refuses": true, "fault": "a bad name", "places": places});
    let clients = Some(from(json!({"breaches": [breach]})));
    let report = report(vec![Evaluation { clients, ..healthy() }]);
    let gate = Gate::for_client(&report, Client::Claude);
    assert!(!gate.is_met && gate.sentence.ends_with("refuses a bad name"), "{}", gate.sentence);
    assert!(Gate::for_client(&report, Client::Cursor).is_met);
}
