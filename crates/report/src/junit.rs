//! The report as JUnit XML. What was not tested is skipped, never passed.

use std::collections::HashMap;
use std::time::Duration;

use quick_junit::{NonSuccessKind, SerializeError, TestCase, TestCaseStatus, TestSuite};
use verdict_method::{Outcome, Severity};

use crate::view::{Depth, Problem, Row, Text, Topic, View, as_plain_text};
use crate::words::{NAME_CHARS, wire_name};
use crate::{Gate, REACH_UNOBSERVED, Report};

pub fn report(report: &Report, gate: Option<&Gate>) -> Result<String, SerializeError> {
    let view = View::new(report, Depth::Ample);
    let headline = &view.headline;
    let mut suite = TestSuite::new(&*headline.target);
    suite.timestamp = report.created_at.to_string().parse().ok();
    suite.add_property(("verdict", headline.line().as_str()));
    suite.add_property(("reason", &*headline.reason));
    suite.add_properties(headline.warning.iter().map(|warning| ("warning", &**warning)));
    suite.add_property(("command", &*view.command));

    let mut cases = Vec::from_iter(grade(&view, gate).map(|case| ("verdict", case)));
    cases.extend(view.rows.iter().map(|row| (view.noun, item(row))));
    let mut output = headline.paragraph() + "\n";
    for problem in &view.problems {
        match finding(problem) {
            Some(case) => cases.push(case),
            None if matches!(problem.topic, Topic::Broken(_) | Topic::Untested(_)) => {}
            None => {
                output += &format!("\n{}\n{}", problem.heading(), as_plain_text(&problem.fields))
            }
        }
    }

    // Readers merge cases of one name, and a server may list a name twice.
    let mut seen = HashMap::new();
    for (class, mut case) in cases {
        let nth = seen.entry((class, case.name.to_string())).and_modify(|n| *n += 1).or_insert(1);
        if *nth > 1 {
            case.name = format!("{} ({nth})", case.name.as_str()).into();
        }
        case.set_classname(format!("mcp-verdict.{class}"));
        suite.add_test_case(case);
    }
    suite.set_system_out(output);
    suite.time = duration(report.evaluations.iter().map(|e| e.duration_ms).sum());
    let mut document = quick_junit::Report::new("mcp-verdict");
    document.time = suite.time;
    document.add_test_suite(suite).to_string()
}

/// Without a gate there is nothing for a grade to pass, but having none is still an error.
fn grade(view: &View, gate: Option<&Gate>) -> Option<TestCase> {
    let mut status = match (gate, view.headline.mark) {
        (None, Some(_)) => return None,
        (Some(gate), _) if gate.is_met => TestCaseStatus::success(),
        (Some(gate), _) if gate.found_broken => failure(),
        (Some(_), mark) if mark.is_some() || view.headline.warning.is_some() => failure(),
        _ => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    let gate = gate.map(|gate| format!("{}. ", gate.sentence)).unwrap_or_default();
    let message = gate + &view.headline.paragraph();
    status.set_message(&message);
    let mut case = TestCase::new("grade", status);
    case.set_system_out(message);
    Some(case)
}

fn item(row: &Row) -> TestCase {
    let mut status = match row.item.outcome {
        Outcome::Worked => TestCaseStatus::success(),
        Outcome::Broken => failure(),
        Outcome::Untested => TestCaseStatus::skipped(),
    };
    status.set_message(row.remark.unwrap_or(&row.outcome));
    status.set_type(row.item.cause.map_or_else(|| row.outcome.clone(), wire_name));
    status.set_description(format!("{}\n{}", row.detail, as_plain_text(&row.evidence)).trim_end());
    let mut case = TestCase::new(&*row.name, status);
    case.time = row.item.median_ms.and_then(duration);
    case
}

/// `None` for what has a case already, or is too slight to fail a test.
fn finding(problem: &Problem) -> Option<(&'static str, TestCase)> {
    let (class, name, mut status) = match problem.topic {
        Topic::Obstacle(kind) if kind.is_servers_fault() => ("verdict", wire_name(kind), failure()),
        Topic::Obstacle(kind) => ("verdict", wire_name(kind), TestCaseStatus::skipped()),
        Topic::Flag(flag) if flag.resolved || flag.severity < Severity::Medium => return None,
        Topic::Flag(flag) if flag.check == REACH_UNOBSERVED => {
            ("security", flag.check.clone(), TestCaseStatus::skipped())
        }
        Topic::Flag(flag) => ("security", flag.check.clone(), failure()),
        Topic::Unreliable => ("verdict", "reliability".to_owned(), failure()),
        _ => return None,
    };
    status.set_message(problem.heading());
    status.set_description(as_plain_text(&problem.fields));
    Some((class, TestCase::new(&*Text::cut(&name, NAME_CHARS), status)))
}

fn failure() -> TestCaseStatus {
    TestCaseStatus::non_success(NonSuccessKind::Failure)
}

fn duration(ms: f64) -> Option<Duration> {
    Duration::try_from_secs_f64(ms / 1000.0).ok()
}
