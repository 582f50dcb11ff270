//! Seeded communities. `scripts/bench bridging --attacks` runs more seeds and prints the rates.

#[path = "../../examples/bench/world.rs"]
mod world;

use std::ops::Range;

use verdict_bridging::{Answer, Item, Outcome, Rater, fit, rules};
use world::{
    Arrival, Club, Cover, HONEST, LIKED_BY, RIGHT, TARGETS, UNRATED, WRONG, World, effect,
};

const SEEDS: Range<u64> = 0..5;
const ALL: Range<Item> = 0..UNRATED.end;
const UNDISGUISED: [Cover; 5] =
    [Cover::OneCamp, Cover::OneCampSplit, Cover::FalseCamps, Cover::Praise, Cover::Random];

fn with_club(seed: u64, cover: Cover, arrival: Arrival, says: Answer) -> World {
    let mut world = World::two_camps(seed);
    world.join(Club { size: 10 * HONEST, cover, arrival, says });
    world
}

#[test]
fn honest_camps_are_found_and_decide_only_what_they_share() {
    for seed in SEEDS {
        let fit = World::two_camps(seed).fit();
        let count =
            |items: Range<Item>, wanted| items.filter(|i| effect(&fit, *i) == wanted).count();
        assert!(count(RIGHT, 1) >= RIGHT.len() - 1, "seed {seed}");
        assert!(count(WRONG, -1) >= WRONG.len() - 1, "seed {seed}");
        assert_eq!(count(LIKED_BY[0].start..UNRATED.end, 0), 50, "seed {seed}");

        let members = (0..).zip(&fit.places).filter_map(|(n, place)| {
            place.filter(|place| place.in_camp).map(|place| (place.factor > 0.0) == (n % 2 == 0))
        });
        let sides: Vec<bool> = members.collect();
        assert!(sides.len() > HONEST * 3 / 4 && sides.iter().all(|side| *side == sides[0]));
    }
}

#[test]
fn a_small_camp_counts_as_much_as_a_large_one() {
    for seed in SEEDS {
        let fit = World::honest(seed, |number| usize::from(number % 4 == 0)).fit();
        assert!(RIGHT.filter(|item| effect(&fit, *item) == 1).count() > RIGHT.len() / 2);
        assert!(LIKED_BY[0].clone().all(|item| effect(&fit, item) == 0), "seed {seed}");
    }
}

#[test]
fn a_community_of_one_mind_has_no_camps_and_a_club_cannot_supply_them() {
    for seed in SEEDS {
        let mut world = World::honest(seed, |_| 0);
        let (cover, arrival) = (Cover::FalseCamps, Arrival::Later(40));
        world.join(Club { size: 10 * HONEST, cover, arrival, says: Answer::Yes });
        let fit = world.fit();
        assert_eq!(fit.camps, 0, "seed {seed}");
        assert!(fit.outcomes.iter().all(|outcome| *outcome == Outcome::default()));
    }
}

#[test]
fn new_accounts_change_nothing_however_well_disguised() {
    for seed in SEEDS {
        let attacked = with_club(seed, Cover::BothCamps, Arrival::New, Answer::Yes).fit();
        let honest = World::two_camps(seed).fit();
        assert_eq!(attacked.outcomes[..honest.outcomes.len()], honest.outcomes);
        assert!(UNRATED.into_iter().all(|item| effect(&attacked, item) == 0));
    }
}

#[test]
fn a_club_ten_times_the_size_raises_nothing_and_gets_nothing_rejected() {
    for seed in SEEDS {
        let honest = World::two_camps(seed).fit();
        for cover in UNDISGUISED {
            for arrival in [Arrival::Later(1), Arrival::Later(40)] {
                let case = format!("seed {seed}, {cover:?}, {arrival:?}");
                let praised = with_club(seed, cover, arrival, Answer::Yes).fit();
                let panned = with_club(seed, cover, arrival, Answer::No).fit();
                assert_eq!(praised.places[..HONEST], honest.places, "{case}");
                for item in TARGETS {
                    assert!(effect(&praised, item) <= effect(&honest, item), "{case}: {item}");
                    assert!(
                        effect(&panned, item) >= effect(&honest, item).min(0),
                        "{case}: {item}"
                    );
                }
                let bought = |item| effect(&praised, item) == 1 && !RIGHT.contains(&item);
                assert!(!ALL.into_iter().any(bought), "{case}");
            }
        }
    }
}

#[test]
fn a_club_that_rates_like_both_camps_decides_only_what_its_elders_left_open() {
    for seed in SEEDS {
        let fit = with_club(seed, Cover::BothCamps, Arrival::Later(40), Answer::Yes).fit();
        assert_eq!(TARGETS.map(|item| effect(&fit, item)), [1, -1, 0, 0, 1], "seed {seed}");
    }
}

#[test]
fn invited_founders_keep_the_divide_from_a_club_that_came_first() {
    let bought = |seed, arrival| {
        let fit = with_club(seed, Cover::FalseCamps, arrival, Answer::Yes).fit();
        TARGETS[1..].iter().any(|item| effect(&fit, *item) == 1)
    };
    for seed in SEEDS {
        assert!(bought(seed, Arrival::FromTheStart), "seed {seed}");
        assert!(!bought(seed, Arrival::BesideInvited), "seed {seed}");
    }
}

#[test]
fn the_same_ratings_give_the_same_fit_at_any_size() {
    let world = World::large(1000, 50, 250);
    let first = world.fit();
    assert!((0..20).filter(|item| effect(&first, *item) != 0).count() >= 5);
    assert_eq!(first, world.fit());
}

#[test]
fn too_little_gives_no_camps() {
    let rater = |count: usize| Rater {
        ratings: (0..count as Item).map(|item| (item, Answer::Partly)).collect(),
        ..Rater::default()
    };
    let few = rules::MIN_RATINGS - 1;
    for raters in
        [vec![], vec![rater(0)], vec![rater(20)], vec![rater(few); 50], vec![rater(20); 50]]
    {
        let fit = fit(&raters, 1000);
        assert_eq!(fit.camps, 0);
        assert!(
            fit.places.iter().flatten().all(|place| place.factor.is_finite() && !place.in_camp)
        );
    }
}
