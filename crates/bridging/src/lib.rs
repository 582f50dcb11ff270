//! Bridging consensus: ratings in, agreement across camps out.
//!
//! Accounts are free, so nothing here is decided by a head count. The oldest accounts fix what
//! divides the camps, later ones are placed along that divide, a week's sign-ups share a few
//! voices, and a camp is heard oldest first. `docs/community.md` gives the reasons and the limits.
//!
//! The same input gives the same output. No score, name, clock or file is in sight.

mod divide;
mod factorise;
mod founders;
mod hearing;
mod intake;
pub mod rules;

use std::collections::BTreeMap;
use std::str::FromStr;

use divide::Divide;
use founders::Founding;
use hearing::{Hearing, Stance};
use intake::Member;

/// Whatever is rated, as the caller numbers it. Memory grows with the highest number.
pub type Item = u32;

/// Whether a score matches a rater's experience.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    No,
    Partly,
    Yes,
}

impl FromStr for Answer {
    type Err = &'static str;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        let found = Self::ALL.into_iter().find(|answer| answer.word() == word);
        found.ok_or("an answer is yes, partly or no")
    }
}

impl Answer {
    pub const ALL: [Self; 3] = [Self::Yes, Self::Partly, Self::No];

    pub fn word(self) -> &'static str {
        match self {
            Self::No => "no",
            Self::Partly => "partly",
            Self::Yes => "yes",
        }
    }

    fn value(self) -> f64 {
        match self {
            Self::No => 0.0,
            Self::Partly => 0.5,
            Self::Yes => 1.0,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Rater {
    /// The day of signing up, from any fixed day. Within a day, the earlier in the list is older.
    pub joined: i64,
    /// Named by the operator, and so older than every account that was not.
    pub invited: bool,
    pub ratings: BTreeMap<Item, Answer>,
}

/// Where a rater stands on what divides the camps.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Place {
    /// Its sign is the side that the rater leans to.
    pub factor: f64,
    /// Whether the leaning is clear enough to make the rater one of that camp.
    pub in_camp: bool,
}

impl Place {
    fn side(self) -> usize {
        usize::from(self.factor > 0.0)
    }
}

/// What the camps make of one item. The two counts are of camps, never of people.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Outcome {
    pub agreeing: u8,
    pub rejecting: u8,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Fit {
    /// Two, or none while the founders show no divide.
    pub camps: u8,
    /// For each rater, in the order given. `None` where too little is known.
    pub places: Vec<Option<Place>>,
    /// For each item up to the highest that was rated.
    pub outcomes: Vec<Outcome>,
}

/// Finds the camps and hears them on every item, in time and memory linear in the ratings.
pub fn fit(raters: &[Rater], today: i64) -> Fit {
    let highest = raters.iter().filter_map(|rater| rater.ratings.keys().next_back()).max();
    let items = highest.map_or(0, |item| *item as usize + 1);
    let mut places = vec![None; raters.len()];
    let members = intake::established(raters, today);
    let Founding { mut divide, places: founders, divided } = founders::found(&members, items);

    let mut hearings = vec![[Hearing::default(); 2]; items];
    let mut seat = |member: &Member, mut place: Place| {
        place.in_camp &= divided;
        places[member.index] = Some(place);
        for (item, value) in member.ratings().filter(|_| place.in_camp) {
            hearings[item][place.side()].hear(value, member.voice);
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

    let outcomes = hearings.iter().map(|camps| {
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
