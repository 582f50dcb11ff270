//! What must hold for any measures. The seed is fixed, so a failure can be repeated.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use proptest::{collection, option, sample};
use verdict_method::{
    FlagWeight, Functional, Grade, Measures, OutcomeCounts, Severity, rules, score,
};

fn severity() -> impl Strategy<Value = Severity> {
    sample::select(vec![Severity::Info, Severity::Low, Severity::Medium, Severity::High])
}

prop_compose! {
    fn measures()(
        functional in sample::select(vec![Functional::Fail, Functional::Partial, Functional::Pass]),
        reliability in option::of(0.0..=100.0),
        latency_ms in option::of(prop_oneof![0.0..4000.0, 0.0..1e9]),
        flags in collection::vec((severity(), any::<bool>()), 0..3),
    ) -> Measures {
        let flags = flags.into_iter().map(|(severity, resolved)| FlagWeight { severity, resolved });
        Measures { functional, reliability, latency_ms, flags: flags.collect() }
    }
}

fn evaluations() -> impl Strategy<Value = Vec<Measures>> {
    collection::vec(measures(), 1..5)
}

/// The composite after changing the first evaluation.
fn composite_with(evaluations: &[Measures], change: impl FnOnce(&mut Measures)) -> f64 {
    let mut changed = evaluations.to_vec();
    change(&mut changed[0]);
    score(&changed).unwrap().composite
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_figure_is_within_bounds(all in evaluations()) {
        let score = score(&all).unwrap();
        for figure in score.sub_scores.terms().map(|t| t.points).into_iter().chain([score.composite]) {
            prop_assert!((0.0..=100.0).contains(&figure));
        }
        prop_assert!((0.5..=0.95).contains(&score.confidence));
        prop_assert_eq!(score.grade, Grade::of(score.composite));
    }

    #[test]
    fn the_composite_can_be_redone_in_whole_numbers(all in evaluations()) {
        let score = score(&all).unwrap();
        let tenths = |figure: f64| (figure * 10.0).round() as u32;
        let sum: u32 = score.sub_scores.terms().iter().map(|t| tenths(t.points) * t.weight_percent).sum();
        let ceiling = if score.capped { 400 } else { 1000 };
        prop_assert_eq!(tenths(score.composite), ((sum + 50) / 100).min(ceiling));
    }

    #[test]
    fn better_measures_never_score_lower(
        all in evaluations(),
        reliability in (0.0..=50.0, 0.0..=50.0),
        ms in (0.0..5000.0, 0.0..5000.0),
    ) {
        let functional = |value| composite_with(&all, |m| m.functional = value);
        prop_assert!(functional(Functional::Pass) >= functional(Functional::Partial));
        prop_assert!(functional(Functional::Partial) >= functional(Functional::Fail));
        let reliable = |value: f64| composite_with(&all, |m| m.reliability = Some(value));
        prop_assert!(reliable(reliability.0 + reliability.1) >= reliable(reliability.0));
        let taking = |value: f64| composite_with(&all, |m| m.latency_ms = Some(value));
        prop_assert!(taking(ms.0) >= taking(ms.0 + ms.1));
    }

    #[test]
    fn the_latency_curve_has_no_step(ms in 0.0..4000.0) {
        let drop = rules::latency_points(ms) - rules::latency_points(ms + 10.0);
        prop_assert!((0.0..=0.4001).contains(&drop));
    }

    #[test]
    fn a_flag_never_helps_and_a_resolved_one_costs_nothing(all in evaluations(), severity in severity()) {
        let flagged = |resolved| composite_with(&all, |m| m.flags.push(FlagWeight { severity, resolved }));
        let before = score(&all).unwrap().composite;
        prop_assert!(flagged(false) <= before);
        prop_assert_eq!(flagged(true), before);
    }

    #[test]
    fn only_an_unresolved_high_flag_caps(all in evaluations()) {
        let score = score(&all).unwrap();
        let high = all.iter().flat_map(|m| &m.flags).any(|f| f.severity == Severity::High && !f.resolved);
        let sum = score.sub_scores.weighted_sum();
        prop_assert_eq!(score.capped, high);
        prop_assert_eq!(score.composite, if high { sum.min(40.0) } else { sum });
    }

    #[test]
    fn the_order_of_evaluations_does_not_matter(all in evaluations()) {
        let reversed: Vec<_> = all.iter().rev().cloned().collect();
        prop_assert_eq!(score(&all), score(&reversed));
    }

    #[test]
    fn repeating_an_evaluation_moves_only_confidence(one in measures(), times in 1..20_usize) {
        let fewer = score(&vec![one.clone(); times]).unwrap();
        let more = score(&vec![one; times + 1]).unwrap();
        prop_assert_eq!(fewer.sub_scores, more.sub_scores);
        prop_assert!(more.confidence >= fewer.confidence);
    }

    #[test]
    fn untested_tools_withhold_a_grade_and_never_lower_it(
        worked in 0..20_usize,
        broken in 0..20_usize,
        untested in 0..40_usize,
    ) {
        let all_judged = OutcomeCounts { worked, broken, untested: 0 }.functional();
        let expected = all_judged.filter(|_| untested <= worked + broken);
        prop_assert_eq!(OutcomeCounts { worked, broken, untested }.functional(), expected);
    }

    #[test]
    fn a_pass_has_no_broken_tool_and_mending_one_never_hurts(worked in 0..20_usize, broken in 1..20_usize) {
        let before = OutcomeCounts { worked, broken, untested: 0 }.functional();
        let mended = OutcomeCounts { worked: worked + 1, broken: broken - 1, untested: 0 }.functional();
        prop_assert_eq!(before, Some(if broken >= worked { Functional::Fail } else { Functional::Partial }));
        prop_assert!(mended >= before);
    }
}
