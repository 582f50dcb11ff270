//! The whole fit, from ratings to outcomes.

use crate::divide::Divide;
use crate::founders::{self, Founding};
use crate::intake::{self, Member};
use crate::tally::{Stance, Tally};
use crate::{Fit, Outcome, Place, Rater, rules};

/// Finds the camps and their stance on every item, in time and memory linear in the ratings.
pub fn fit(raters: &[Rater], today: i64) -> Fit {
    let highest = raters.iter().filter_map(|rater| rater.ratings.keys().next_back()).max();
    let items = highest.map_or(0, |item| *item as usize + 1);
    let mut places = vec![None; raters.len()];
    let members = intake::established(raters, today);
    let Founding { mut divide, places: founders, divided } = founders::found(&members, items);

    let mut tallies = vec![[Tally::default(); 2]; items];
    let mut seat = |member: &Member, mut place: Place| {
        place.in_camp &= divided;
        places[member.index] = Some(place);
        for (item, value) in member.ratings().filter(|_| place.in_camp) {
            tallies[item][place.side()].add(value, member.voice);
        }
    };
    let (first, later) = members.split_at(founders.len());
    for (member, place) in first.iter().zip(founders) {
        if let Some(place) = place {
            seat(member, place);
        }
    }
    for week in later.chunk_by(|a, b| a.week == b.week) {
        admit(week, &mut divide).into_iter().for_each(|(member, place)| seat(member, place));
    }

    let outcomes = tallies.iter().map(|camps| {
        let count = |stance| camps.iter().map(|camp| u8::from(camp.stance() == stance)).sum();
        Outcome { agreeing: count(Stance::Agrees), rejecting: count(Stance::Rejects) }
    });
    Fit { camps: if divided { rules::CAMPS } else { 0 }, places, outcomes: outcomes.collect() }
}

/// Places a week's sign-ups by what older accounts have shown, then learns from them.
fn admit<'a>(week: &'a [Member<'a>], divide: &mut Divide) -> Vec<(&'a Member<'a>, Place)> {
    let found: Vec<_> =
        week.iter().filter_map(|member| Some((member, divide.locate(member)?))).collect();
    // In a large enough crowd, some resemble a camp by chance.
    let in_camps = found.iter().filter(|(_, position)| position.clear).count();
    let credible = in_camps as f64 >= rules::WEEK_IN_CAMPS * week.len() as f64;
    let places = found.into_iter().map(|(member, position)| {
        let in_camp = credible && position.clear;
        if in_camp {
            divide.learn(member, position, member.voice);
        }
        (member, Place { factor: position.line.factor, in_camp })
    });
    places.collect()
}
