use verdict_method::{Camps, Functional, Measures, Score, score};

#[test]
fn camps_move_confidence_only_when_two_are_of_one_mind() {
    for (measured, total, agreeing, rejecting, confidence) in [
        (0.5, 2, 2, 0, 0.73),
        (0.68, 2, 2, 0, 0.82),
        (0.95, 2, 2, 0, 0.95),
        (0.5, 3, 2, 1, 0.65),
        (0.5, 2, 0, 2, 0.4),
        (0.79, 2, 0, 2, 0.63),
        (0.5, 2, 1, 1, 0.5),
        (0.5, 1, 1, 0, 0.5),
        (0.5, 0, 2, 0, 0.5),
    ] {
        let camps = Camps { total, agreeing, rejecting };
        assert_eq!(camps.confidence(measured), confidence, "{camps:?} on {measured}");
    }
}

#[test]
fn camps_move_nothing_else() {
    let measures = Measures {
        functional: Functional::Pass,
        reliability: None,
        latency_ms: None,
        flags: vec![],
    };
    let before = score(&[measures]).unwrap();
    let after = before.clone().with_camps(Camps { total: 2, agreeing: 2, rejecting: 0 });
    assert_eq!(after, Score { confidence: 0.73, methodology_version: "rung3.v1".into(), ..before });
}
