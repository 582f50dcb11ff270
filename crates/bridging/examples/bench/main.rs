//! The measuring half of `scripts/bench bridging`.

mod world;

use std::error::Error;
use std::io::{self, Write};
use std::time::Instant;

use verdict_bridging::{Answer, Rater, fit, rules};
use world::{Arrival, Club, Cover, HONEST, RIGHT, TARGETS, WRONG, World, effect};

type Done = Result<(), Box<dyn Error>>;

const SEEDS: u64 = 100;

fn main() -> Done {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let out = &mut io::stdout().lock();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["place"] => place(out),
        ["scale", ratings] => scale(out, ratings.parse()?),
        ["attacks"] => attacks(out),
        _ => Err("usage: bench place | scale RATINGS | attacks".into()),
    }
}

/// Reads a rater a line, oldest first, with a character for each item. Writes each one's place.
fn place(out: &mut impl Write) -> Done {
    let answer = |vote| match vote {
        'y' => Some(Answer::Yes),
        'p' => Some(Answer::Partly),
        'n' => Some(Answer::No),
        _ => None,
    };
    let mut raters = Vec::new();
    for (day, line) in (0..).zip(io::stdin().lines()) {
        let line = line?;
        let votes = (0..).zip(line.chars()).filter_map(|(item, vote)| Some((item, answer(vote)?)));
        raters.push(Rater { joined: day, invited: false, ratings: votes.collect() });
    }
    for place in fit(&raters, raters.len() as i64 + rules::MIN_AGE_DAYS).places {
        match place {
            Some(place) => writeln!(out, "{} {}", place.factor, place.in_camp)?,
            None => writeln!(out, "none")?,
        }
    }
    Ok(())
}

/// Writes the seconds that the quickest of five fits took, the items decided and the peak KiB.
fn scale(out: &mut impl Write, ratings: usize) -> Done {
    const EACH: usize = 50;
    let world = World::large(ratings / EACH, EACH, (ratings / 200).max(2 * EACH).try_into()?);
    let (mut quickest, mut decided) = (f64::MAX, 0);
    for _ in 0..5 {
        let began = Instant::now();
        let fit = world.fit();
        quickest = quickest.min(began.elapsed().as_secs_f64());
        decided = (0..).zip(&fit.outcomes).filter(|(item, _)| effect(&fit, *item) != 0).count();
    }
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status.split_whitespace().skip_while(|word| *word != "VmHWM:").nth(1);
    Ok(writeln!(out, "{quickest} {decided} {}", peak.ok_or("no peak memory is reported")?)?)
}

fn attacks(out: &mut impl Write) -> Done {
    let honest: Vec<_> = (0..SEEDS).map(|seed| World::two_camps(seed).fit()).collect();
    for (name, items, wanted) in [("right, agreed", RIGHT, 1), ("wrong, rejected", WRONG, -1)] {
        let all = honest.iter().flat_map(|fit| items.clone().map(|item| effect(fit, item)));
        let found = all.filter(|effect| *effect == wanted).count();
        writeln!(out, "no club: {name}: {}%", 100 * found / (honest.len() * items.len()))?;
    }
    writeln!(out, "\nOf {SEEDS} communities, those in which a club moved a target its way.")?;
    writeln!(out, "Targets: right, wrong, liked by its camp, liked by the other, unrated.")?;
    writeln!(out, "{:<34}{:<22}{:<22}lowered", "club", "raised", "newly rejected")?;
    use {Arrival::*, Cover::*};
    for cover in [OneCamp, OneCampSplit, FalseCamps, Praise, Random, BothCamps] {
        for arrival in [New, Later(1), Later(40), FromTheStart, BesideInvited] {
            let [mut raised, mut rejected, mut lowered] = [[0; TARGETS.len()]; 3];
            for (seed, before) in (0..).zip(&honest) {
                let [praised, panned] = [Answer::Yes, Answer::No].map(|says| {
                    let mut world = World::two_camps(seed);
                    world.join(Club { size: 10 * HONEST, cover, arrival, says });
                    world.fit()
                });
                for (column, item) in TARGETS.into_iter().enumerate() {
                    let (before, panned) = (effect(before, item), effect(&panned, item));
                    raised[column] += u32::from(effect(&praised, item) > before);
                    rejected[column] += u32::from(panned < before && panned < 0);
                    lowered[column] += u32::from(panned < before);
                }
            }
            let [raised, rejected, lowered] = [raised, rejected, lowered]
                .map(|counts| counts.map(|count| format!("{count:<4}")).concat());
            let club = format!("{cover:?}, {arrival:?}");
            writeln!(out, "{club:<34}{raised:<22}{rejected:<22}{}", lowered.trim_end())?;
        }
    }
    Ok(())
}
