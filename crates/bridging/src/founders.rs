//! Finding the camps among the oldest accounts, where no later crowd can reach.

use crate::divide::{Divide, Position};
use crate::factorise::{Row, factorise};
use crate::intake::Member;
use crate::{Place, rules};

pub(crate) struct Founding {
    pub divide: Divide,
    /// For each of the first members.
    pub places: Vec<Option<Place>>,
    /// Whether they really fall into two camps.
    pub divided: bool,
}

pub(crate) fn found(members: &[Member], items: usize) -> Founding {
    let Some(rows) = overlapping(members, items) else {
        return Founding { divide: Divide::new(0.0, items), places: Vec::new(), divided: false };
    };
    let (mean, mut lines) = factorise(&rows, items);
    let fitted = lines.iter().zip(&rows).filter(|(_, row)| !row.is_empty());
    let boundary = boundary(&fitted.map(|(line, _)| line.factor).collect::<Vec<_>>());
    lines.iter_mut().for_each(|line| line.factor -= boundary);
    let founders = || members.iter().zip(&lines).zip(&rows).filter(|(_, row)| !row.is_empty());

    let mut draft = Divide::new(mean, items);
    for ((member, &line), _) in founders() {
        draft.learn(member, Position { line, clear: false }, 1.0);
    }
    // A factorisation splits even noise in two, so each founder is placed by the others alone.
    let mut divide = Divide::new(mean, items);
    let mut sizes = [0.0; 2];
    let mut places = Vec::with_capacity(rows.len());
    for ((member, &line), row) in members.iter().zip(&lines).zip(&rows) {
        let fitted = Position { line, clear: false };
        let weight = if row.is_empty() { 0.0 } else { 1.0 };
        draft.learn(member, fitted, -weight);
        let position = draft.locate(member);
        draft.learn(member, fitted, weight);
        places.push(position.map(|position| {
            let place = Place { factor: position.line.factor, in_camp: position.clear };
            if place.in_camp {
                divide.learn(member, position, member.voice);
                sizes[place.side()] += weight;
            }
            place
        }));
    }
    let divided = sizes.iter().all(|size| *size >= rules::MIN_LEAD)
        && sizes.iter().sum::<f64>() >= rules::FOUNDERS_IN_CAMPS * founders().count() as f64;
    Founding { divide, places, divided }
}

/// The point midway between the means of the factors on its two sides. Zero would not do: the
/// factor also takes up what everyone agrees on, which shifts all raters one way.
fn boundary(factors: &[f64]) -> f64 {
    const ROUNDS: usize = 20;
    let mean = |side: &[f64]| side.iter().sum::<f64>() / side.len() as f64;
    (0..ROUNDS).fold(mean(factors), |boundary, _| {
        let (low, high): (Vec<f64>, Vec<f64>) = factors.iter().partition(|f| **f <= boundary);
        if low.is_empty() || high.is_empty() { boundary } else { (mean(&low) + mean(&high)) / 2.0 }
    })
}

/// The rows of the founders. Their number doubles while too few have rated the same things.
fn overlapping(members: &[Member], items: usize) -> Option<Vec<Row>> {
    let mut size = rules::FOUNDERS;
    loop {
        let rows = past_minimum_counts(&members[..size.min(members.len())], items);
        let usable = rows.iter().filter(|row| !row.is_empty()).count();
        if usable >= rules::FOUNDERS / 2 || size >= members.len() {
            return (usable > 0).then_some(rows);
        }
        size *= 2;
    }
}

/// A row for each member, empty if too little is left of it. The filter runs once.
fn past_minimum_counts(members: &[Member], items: usize) -> Vec<Row> {
    let mut counts = vec![0; items];
    members.iter().flat_map(Member::ratings).for_each(|(item, _)| counts[item] += 1);
    let row = |member: &Member| {
        let row: Row =
            member.ratings().filter(|(item, _)| counts[*item] >= rules::MIN_ITEM_RATINGS).collect();
        if row.len() >= rules::MIN_RATINGS { row } else { Row::new() }
    };
    members.iter().map(row).collect()
}
