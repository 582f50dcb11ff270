//! What divides the camps, as far as their members have shown it, and where a rater stands on it.

use crate::factorise::{Line, Sums};
use crate::intake::Member;
use crate::rules;

const POLES: [f64; 2] = [-0.5, 0.5];

#[derive(Debug, Clone, Copy)]
pub(crate) struct Position {
    pub line: Line,
    /// The rater follows one side beyond chance, and is otherwise predictable too.
    pub clear: bool,
}

pub(crate) struct Divide {
    mean: f64,
    /// For each item, each camp's ratings.
    items: Vec<[Sums; 2]>,
}

impl Divide {
    pub fn new(mean: f64, items: usize) -> Self {
        Self { mean, items: vec![Default::default(); items] }
    }

    /// Takes in a member's ratings. A negative weight takes them out again.
    pub fn learn(&mut self, member: &Member, position: Position, weight: f64) {
        let side = usize::from(position.line.factor > 0.0);
        // Every member stands for the whole camp, which keeps zero midway between the two.
        let line = Line { factor: POLES[side], ..position.line };
        for (item, value) in member.ratings() {
            self.items[item][side].add(line, value - self.mean, weight);
        }
    }

    /// An item's terms, with the camps weighing the same whatever their sizes. An item that one
    /// camp alone has rated says nothing, or a club could invent a divide on items of its own.
    fn line(&self, item: usize) -> Option<Line> {
        let mut both = Sums::default();
        for camp in &self.items[item] {
            if camp.weight < rules::TELLING_VOICES {
                return None;
            }
            both.absorb(camp, 1.0 / camp.weight);
        }
        Some(both.solve(both.weight))
    }

    /// `None` when the member has rated nothing that both camps have.
    pub fn locate(&self, member: &Member) -> Option<Position> {
        let known: Vec<(Line, f64)> =
            member.ratings().filter_map(|(item, value)| Some((self.line(item)?, value))).collect();
        if known.is_empty() {
            return None;
        }
        let mut sums = Sums::default();
        known.iter().for_each(|(item, value)| sums.add(*item, value - self.mean, 1.0));
        let line = sums.solve(sums.weight);
        let surprises = known
            .iter()
            .filter(|(item, value)| (self.mean + line.meet(*item) - 0.5) * (value - 0.5) < 0.0)
            .count();
        let clear = sums.significance() * line.factor.signum() >= rules::CLEAR
            && 1.0 - surprises as f64 / sums.weight >= rules::MIN_PREDICTED;
        Some(Position { line, clear })
    }
}
