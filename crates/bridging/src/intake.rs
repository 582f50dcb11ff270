//! Who counts, in what order, and for how much.

use crate::{Rater, rules};

/// A rater who is old and active enough to count.
pub(crate) struct Member<'a> {
    /// In the caller's list.
    pub index: usize,
    pub week: i64,
    /// At most one.
    pub voice: f64,
    rater: &'a Rater,
}

impl Member<'_> {
    pub fn ratings(&self) -> impl Iterator<Item = (usize, f64)> {
        self.rater.ratings.iter().map(|(item, answer)| (*item as usize, answer.value()))
    }
}

/// Oldest first.
pub(crate) fn established(raters: &[Rater], today: i64) -> Vec<Member<'_>> {
    let mut members: Vec<Member> = raters
        .iter()
        .enumerate()
        .filter(|(_, rater)| today.saturating_sub(rater.joined) >= rules::MIN_AGE_DAYS)
        .filter(|(_, rater)| rater.ratings.len() >= rules::MIN_RATINGS)
        .map(|(index, rater)| Member { index, week: rater.joined.div_euclid(7), voice: 1.0, rater })
        .collect();
    members.sort_by_key(|member| (!member.rater.invited, member.rater.joined));
    let later = members.get_mut(rules::FOUNDERS..).unwrap_or_default();
    for week in later.chunk_by_mut(|a, b| a.week == b.week) {
        let share = (rules::VOICES_A_WEEK / week.len() as f64).min(1.0);
        week.iter_mut().for_each(|member| member.voice = share);
    }
    members
}
