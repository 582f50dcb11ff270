//! Worked cases, which anyone can redo by hand from docs/method.md.

use serde::Deserialize;
use verdict_method::{
    Functional, Grade, Measures, OutcomeCounts, Score, median, reliability, score,
};

#[derive(Deserialize)]
struct Case {
    name: String,
    evaluations: Vec<Measures>,
    score: Score,
}

#[test]
fn every_worked_case_holds() {
    let cases: Vec<Case> = serde_json::from_str(include_str!("cases.json")).unwrap();
    assert!(!cases.is_empty());
    for case in cases {
        assert_eq!(score(&case.evaluations), Some(case.score), "{}", case.name);
    }
}

#[test]
fn no_evaluation_gives_no_score() {
    assert_eq!(score(&[]), None);
}

#[test]
fn each_letter_starts_at_its_floor() {
    use Grade::*;
    for (floor, grade, below) in [(90.0, A, B), (80.0, B, C), (70.0, C, D), (55.0, D, F)] {
        assert_eq!((Grade::of(floor), Grade::of(floor - 0.1)), (grade, below));
    }
    assert_eq!("b".parse(), Ok(B));
    assert!("E".parse::<Grade>().is_err());
}

#[test]
fn tool_outcomes_decide_functional_at_exactly_half() {
    let counts = |worked, broken, untested| OutcomeCounts { worked, broken, untested };
    assert_eq!(counts(0, 0, 0).functional(), None);
    assert_eq!(counts(2, 0, 3).functional(), None);
    assert_eq!(counts(0, 2, 3).functional(), None);
    assert_eq!(counts(2, 0, 2).functional(), Some(Functional::Pass));
    assert_eq!(counts(2, 1, 0).functional(), Some(Functional::Partial));
    assert_eq!(counts(2, 2, 0).functional(), Some(Functional::Fail));
    assert!(!counts(3, 0, 1).is_provisional());
    assert!(counts(5, 0, 2).is_provisional());
}

#[test]
fn nothing_measured_is_not_zero() {
    assert_eq!(reliability(0, 0), None);
    assert_eq!(reliability(19, 1), Some(95.0));
    assert_eq!(median([]), None);
    assert_eq!(median([9.0, 1.0, 2.0]), Some(2.0));
    assert_eq!(median([9.0, 1.0, 2.0, 4.0]), Some(3.0));
}
