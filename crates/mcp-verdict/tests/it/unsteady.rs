//! A failure that comes and goes costs reliability, slowness costs latency, and neither breaks a tool.

use crate::fixture::{Checked, check, check_with, each};

#[track_caller]
fn assert_only_unreliable(checked: &Checked, at_most: f64) {
    assert_eq!(checked.evaluation()["functional"], "pass", "{checked}");
    assert_eq!(checked.tools("worked").len(), checked.list("tools").len(), "{checked}");
    let reliability = checked.report["score"]["sub_scores"]["reliability"].as_f64().unwrap();
    assert!((10.0..=at_most).contains(&reliability), "{checked}");
}

#[test]
fn errors_and_crashes_that_come_and_go_cost_reliability() {
    let variants = [
        "crashes",
        "unlucky",
        "third",
        "second",
        "first",
        "seeded",
        "throttled",
        "unmarked",
        "exception",
        "wears",
        "first alone",
        "crashes alone",
    ];
    each(&variants, |variant| {
        assert_only_unreliable(&check(&format!("unsteady.mjs {variant}")), 90.0)
    });
}

#[test]
fn a_failure_just_after_the_repeats_does_not_spare_a_server_the_rest() {
    each(&["drains", "expires"], |variant| {
        assert_only_unreliable(&check(&format!("unsteady.mjs {variant} alone")), 99.0)
    });
}

#[test]
fn a_call_that_is_dropped_now_and_then_costs_reliability() {
    assert_only_unreliable(&check_with("unsteady.mjs stalls", &["--call-timeout", "2s"]), 99.0);
}

#[test]
fn failing_in_a_burst_or_dying_on_a_malformed_call_costs_reliability() {
    each(
        &[("crowded", "burst"), ("crowded alone", "burst"), ("brittle", "recovery")],
        |(variant, phase)| {
            let checked = check(&format!("unsteady.mjs {variant}"));
            assert_only_unreliable(&checked, 99.0);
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
