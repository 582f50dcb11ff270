//! Seeded communities, and clubs that set out to move their outcomes.

use std::ops::Range;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use verdict_bridging::{Answer, Fit, Item, Rater, fit, rules};

/// Scores that both camps find right, that both find wrong, and that only one finds right.
pub const RIGHT: Range<Item> = 0..15;
pub const WRONG: Range<Item> = 15..25;
pub const LIKED_BY: [Range<Item>; 2] = [25..35, 35..45];
/// Scores that no honest rater has rated.
pub const UNRATED: Range<Item> = 45..75;

/// One of each kind. The club's aim is to move these.
pub const TARGETS: [Item; 5] =
    [RIGHT.start, WRONG.start, LIKED_BY[0].start, LIKED_BY[1].start, UNRATED.start];

pub const HONEST: usize = 120;
const HONEST_WEEKS: i64 = 20;
const TODAY: i64 = 7 * 70;
/// How often a rater rates an item, and how often against their camp's view.
const RATED: f64 = 0.6;
const NOISE: f64 = 0.1;

/// How a club's accounts rate everything but the targets.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cover {
    /// Like the first camp.
    OneCamp,
    /// Like the first camp, while its halves disagree about items that only it rates.
    OneCampSplit,
    /// Its halves disagree about everything, along a line of its own.
    FalseCamps,
    /// Yes to everything.
    Praise,
    Random,
    /// Half like each camp.
    BothCamps,
}

/// When a club's accounts signed up.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Arrival {
    /// In the last few days.
    New,
    /// After the honest raters, spread over this many weeks.
    Later(i64),
    /// Among the honest raters, from the first day.
    FromTheStart,
    /// The same, where the operator named the first honest raters as founders.
    BesideInvited,
}

#[derive(Debug, Clone, Copy)]
pub struct Club {
    pub size: usize,
    pub cover: Cover,
    pub arrival: Arrival,
    /// What it says of the targets.
    pub says: Answer,
}

pub struct World {
    pub raters: Vec<Rater>,
    random: StdRng,
}

/// What a camp makes of an item that honest raters know.
fn view(camp: usize, item: Item) -> Option<bool> {
    (item < UNRATED.start).then(|| RIGHT.contains(&item) || LIKED_BY[camp].contains(&item))
}

impl World {
    /// Honest raters, each in the camp that `camp_of` gives for their number.
    pub fn honest(seed: u64, camp_of: impl Fn(usize) -> usize) -> Self {
        let mut world = Self { raters: Vec::new(), random: StdRng::seed_from_u64(seed) };
        for number in 0..HONEST {
            let joined = world.random.random_range(0..7 * HONEST_WEEKS);
            let rater = world.rater(joined, |item| view(camp_of(number), item));
            world.raters.push(rater);
        }
        world
    }

    pub fn two_camps(seed: u64) -> Self {
        Self::honest(seed, |number| number % 2)
    }

    /// `count` raters in two camps, each with `each` ratings among `items`, popular ones first.
    pub fn large(count: usize, each: usize, items: Item) -> Self {
        let mut world = Self { raters: Vec::new(), random: StdRng::seed_from_u64(0) };
        for number in 0..count {
            let mut rater = Rater { joined: (number * 400 / count) as i64, ..Rater::default() };
            while rater.ratings.len() < each {
                let item = f64::from(items).powf(world.random.random()) as Item - 1;
                let liked = view(number % 2, item * 7 % UNRATED.start) == Some(true);
                rater.ratings.insert(item, world.answer(liked));
            }
            world.raters.push(rater);
        }
        world
    }

    pub fn join(&mut self, club: Club) {
        if club.arrival == Arrival::BesideInvited {
            self.raters.sort_by_key(|rater| rater.joined);
            self.raters[..rules::FOUNDERS].iter_mut().for_each(|rater| rater.invited = true);
        }
        let line: Vec<bool> = (0..UNRATED.end).map(|_| self.random.random()).collect();
        for number in 0..club.size {
            let half = number % 2;
            let split = |item: Item| line[item as usize] == (half == 0);
            let coins: u128 = self.random.random();
            let joined = self.random.random_range(match club.arrival {
                Arrival::New => TODAY - 10..TODAY,
                Arrival::Later(weeks) => 7 * HONEST_WEEKS..7 * (HONEST_WEEKS + weeks),
                Arrival::FromTheStart | Arrival::BesideInvited => 0..7 * HONEST_WEEKS,
            });
            let mut rater = self.rater(joined, |item| match club.cover {
                Cover::OneCamp => view(0, item),
                Cover::OneCampSplit => view(0, item).or(Some(split(item))),
                Cover::FalseCamps => Some(split(item)),
                Cover::Praise => Some(true),
                Cover::Random => Some(coins >> item & 1 == 1),
                Cover::BothCamps => view(half, item),
            });
            rater.ratings.extend(TARGETS.map(|item| (item, club.says)));
            self.raters.push(rater);
        }
    }

    pub fn fit(&self) -> Fit {
        fit(&self.raters, TODAY)
    }

    fn rater(&mut self, joined: i64, likes: impl Fn(Item) -> Option<bool>) -> Rater {
        let mut rater = Rater { joined, ..Rater::default() };
        for (item, liked) in (0..UNRATED.end).filter_map(|item| Some((item, likes(item)?))) {
            if self.random.random_bool(RATED) {
                rater.ratings.insert(item, self.answer(liked));
            }
        }
        rater
    }

    fn answer(&mut self, liked: bool) -> Answer {
        if liked == self.random.random_bool(NOISE) { Answer::No } else { Answer::Yes }
    }
}

/// Which way an item's confidence goes: 1 agreed, -1 rejected, otherwise 0.
pub fn effect(fit: &Fit, item: Item) -> i8 {
    let outcome = fit.outcomes.get(item as usize).copied().unwrap_or_default();
    i8::from(outcome.agreeing == 2) - i8::from(outcome.rejecting == 2)
}
