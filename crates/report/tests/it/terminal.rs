use insta::assert_snapshot;
use serde_json::json;
use verdict_report::terminal::{self, Options};
use verdict_report::{Evaluation, Measured, REACH_UNOBSERVED};

use crate::examples::{flag, from, healthy, item, poisoned, report, stopped, troubled};

fn render(evaluations: Vec<Evaluation>, options: Options) -> String {
    terminal::report(&report(evaluations), Some("mcp-verdict check npm:example@1.0.0"), options)
}

#[test]
fn a_healthy_server_with_every_tool() {
    assert_snapshot!(render(vec![healthy()], Options { verbose: true, ..Options::default() }));
}

#[test]
fn every_kind_of_problem() {
    assert_snapshot!(render(vec![troubled()], Options::default()));
}

#[test]
fn a_server_that_does_not_start() {
    let evaluation = stopped("does-not-start", Some("fail"), "It exited with code 1 at start.");
    assert_snapshot!(render(vec![evaluation], Options::default()));
}

#[test]
fn no_grade_and_security_not_tested() {
    let mut evaluation = stopped("needs-credentials", None, "It needs KEY.");
    evaluation.flags.push(flag(REACH_UNOBSERVED, "medium"));
    evaluation.flags[0].summary = "We could not watch it.".to_owned();
    assert_snapshot!(render(vec![evaluation], Options::default()));
}

#[test]
fn the_arithmetic_of_several_evaluations() {
    let evaluations: Vec<Measured> = from(json!([
        {"functional": "pass", "reliability": 100, "latency_ms": 100},
        {"functional": "pass", "reliability": null, "latency_ms": 120},
        {"functional": "partial", "reliability": 80, "latency_ms": 6000, "flags": [{"severity": "low"}]},
        {"functional": null},
    ]));
    assert_snapshot!(terminal::score(&evaluations, Options::default()));
}

#[test]
fn a_part_with_nothing_to_say_has_no_heading() {
    let mut report = report(vec![stopped("does-not-install", Some("fail"), "Its build failed.")]);
    report.setup = Default::default();
    let text = terminal::report(&report, None, Options::default());
    assert!(text.contains("rung1.v1)\n\nerror[does-not-install]"), "{text}");
}

#[test]
fn a_local_command_is_shown_whole() {
    let mut report = report(vec![healthy()]);
    report.subject.target = "-- node server.js".to_owned();
    let text = terminal::report(&report, None, Options::default());
    assert!(text.starts_with("node server.js\n"), "{text}");
    assert!(text.contains("command | API_KEY='{secret}' node server.js '{workspace}'\n"), "{text}");
}

#[test]
fn repeated_runs_show_each_problem_once() {
    let text = render(vec![troubled(); 3], Options::default());
    for problem in ["high[", "info[", "note[", "broken:", "broken prompt", "unreliable:"] {
        assert_eq!(text.matches(problem).count(), 1, "{problem}");
    }
}

#[test]
fn lines_fit_the_terminal_and_colour_changes_nothing_else() {
    for width in [40, 60, 80, 120] {
        let plain = render(vec![troubled()], Options { width, ..Options::default() });
        assert!(plain.lines().all(|line| line.chars().count() <= width), "{plain}");

        let coloured = render(vec![troubled()], Options { width, color: true, verbose: false });
        assert_ne!(coloured, plain);
        let mut pieces = coloured.split('\x1b');
        let start = pieces.next().unwrap().to_owned();
        let stripped = pieces.fold(start, |text, piece| text + piece.split_once('m').unwrap().1);
        assert!(stripped.split_whitespace().eq(plain.split_whitespace()));
    }
}

#[test]
fn a_thousand_tools_stay_short_unless_asked_for() {
    let mut evaluation = troubled();
    let models = evaluation.tools.clone();
    evaluation.tools = (0..1000)
        .map(|n| verdict_report::Item { name: format!("tool_{n}"), ..models[n % 5].clone() })
        .collect();
    evaluation.tools.push(item(&"long".repeat(100_000), "broken"));
    evaluation.flags[1].tools = evaluation.tools.iter().map(|tool| tool.name.clone()).collect();
    assert!(render(vec![evaluation.clone()], Options::default()).lines().count() < 160);
    let verbose = render(vec![evaluation], Options { verbose: true, ..Options::default() });
    assert!(verbose.contains("tool_995"));
}

#[test]
fn no_text_of_a_server_can_drive_the_terminal() {
    let report = poisoned("\x1b[2J\u{9b}\x07\r\u{202e}\nGrade A 100.0");
    let options = Options { verbose: true, width: 10_000, color: false };
    let text = terminal::report(&report, Some("\x1b[2J"), options);
    assert!(text.contains(r"\u{1b}[2J"));
    assert!(!text.contains(|c: char| (c.is_control() && c != '\n') || c == '\u{202e}'));
    assert!(!text.lines().any(|line| line.trim_start().starts_with("Grade A")));
}
