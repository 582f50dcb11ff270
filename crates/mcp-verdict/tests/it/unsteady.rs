//! A failure that comes and goes costs reliability, slowness costs latency, and neither breaks a tool.

use std::ops::RangeInclusive;

use crate::fixture::{Checked, check, check_with, each};

#[track_caller]
fn assert_only_unreliable(checked: &Checked, expected: &RangeInclusive<f64>) {
    assert_eq!(checked.evaluation()["functional"], "pass", "{checked}");
    assert_eq!(checked.tools("worked").len(), checked.list("tools").len(), "{checked}");
    let reliability = checked.report["score"]["sub_scores"]["reliability"].as_f64().unwrap();
    assert!(expected.contains(&reliability), "not in {expected:?}: {checked}");
}

// Three tools get 43 attempts, and one alone 23: ten repeats each, a burst of 8, and 5 after malformed calls.
#[test]
fn errors_and_crashes_that_come_and_go_cost_reliability() {
    let variants = [
        ("second", 46.0..=54.0),
        ("first", 46.0..=54.0),
        ("first alone", 43.0..=57.0),
        ("third", 62.0..=71.0),
        ("unmarked", 71.0..=79.0),
        // One in three of the repeats; the four or five throttled later count neither way.
        ("throttled", 72.0..=77.0),
        // 30% and 40% by seeded chance, give or take a standard deviation of 7.
        ("seeded", 63.0..=77.0),
        ("exception", 53.0..=67.0),
        // One in 7, or 15% by chance, and as much of the burst as was under way at the crash.
        ("crashes", 67.0..=89.0),
        ("unlucky", 62.0..=89.0),
        ("crashes alone", 52.0..=88.0),
        // Only 12 calls work, and one or two go to preparing.
        ("wears", 23.0..=28.0),
    ];
    each(&variants, |(variant, expected)| {
        assert_only_unreliable(&check(&format!("unsteady.mjs {variant}")), expected)
    });
}

#[test]
fn a_failure_just_after_the_repeats_does_not_spare_a_server_the_rest() {
    // Of 24 attempts, all but the ten repeats fail; or every eleventh, where a crash starts it afresh.
    each(&[("drains", 41.0..=42.0), ("expires", 91.0..=92.0)], |(variant, expected)| {
        assert_only_unreliable(&check(&format!("unsteady.mjs {variant} alone")), expected)
    });
}

#[test]
fn a_call_that_is_dropped_now_and_then_costs_reliability() {
    let checked = check_with("unsteady.mjs stalls", &["--call-timeout", "2s"]);
    assert_only_unreliable(&checked, &(93.0..=98.0));
}

#[test]
fn failing_in_a_burst_or_dying_on_a_malformed_call_costs_reliability() {
    each(
        // Seven of the burst fail, or the two calls that follow bad arguments.
        &[
            ("crowded", "burst", 83.0..=87.0),
            ("crowded alone", "burst", 69.0..=74.0),
            ("brittle", "recovery", 95.0..=96.0),
        ],
        |(variant, phase, expected)| {
            let checked = check(&format!("unsteady.mjs {variant}"));
            assert_only_unreliable(&checked, expected);
            let attempts = &checked.evaluation()["attempts"];
            assert_eq!(attempts["repeats"]["bad"], 0, "{checked}");
            assert!(attempts[phase]["bad"].as_u64().unwrap() > 0, "{checked}");
        },
    );
}

#[test]
fn a_slow_server_loses_latency_and_nothing_else() {
    let checked = check("unsteady.mjs slow alone");
    checked.assert_faultless();
    assert!(checked.evaluation()["latency_ms"].as_f64().unwrap() > 290.0, "{checked}");
    assert!(checked.report["score"]["sub_scores"]["latency"].as_f64().unwrap() < 99.0);
}
