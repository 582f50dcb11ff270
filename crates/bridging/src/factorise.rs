//! Matrix factorisation in one dimension, by alternating least squares.
//!
//! A rating is predicted as the mean term, plus the rater's and the item's intercepts, plus the
//! product of their factors. The loss is the mean squared error plus penalised mean squares.

use crate::rules::{FACTOR_PENALTY, INTERCEPT_PENALTY};

const SWEEPS: usize = 100;

/// The two terms of a rater or of an item.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Line {
    pub intercept: f64,
    pub factor: f64,
}

impl Line {
    /// What a rater and an item together add to the mean term.
    pub fn meet(self, other: Self) -> f64 {
        self.intercept + other.intercept + self.factor * other.factor
    }
}

/// Weighted sums for regressing what is left of a rating (y) on the other side's factor (x).
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Sums {
    pub weight: f64,
    x: f64,
    y: f64,
    xx: f64,
    xy: f64,
    yy: f64,
}

impl Sums {
    /// Adds a rating, less the mean term, that was given by or to `other`.
    pub fn add(&mut self, other: Line, centred: f64, weight: f64) {
        let (x, y) = (other.factor, centred - other.intercept);
        self.absorb(&Self { weight: 1.0, x, y, xx: x * x, xy: x * y, yy: y * y }, weight);
    }

    pub fn absorb(&mut self, other: &Self, scale: f64) {
        self.weight += scale * other.weight;
        self.x += scale * other.x;
        self.y += scale * other.y;
        self.xx += scale * other.xx;
        self.xy += scale * other.xy;
        self.yy += scale * other.yy;
    }

    /// The ridge solution, with the penalties weighing as much as `ratings` ratings.
    pub fn solve(&self, ratings: f64) -> Line {
        let ones = self.weight + INTERCEPT_PENALTY * ratings;
        let squares = self.xx + FACTOR_PENALTY * ratings;
        let determinant = ones * squares - self.x * self.x;
        Line {
            intercept: (self.y * squares - self.xy * self.x) / determinant,
            factor: (self.xy * ones - self.y * self.x) / determinant,
        }
    }

    /// The correlation of x and y, in standard errors from none.
    pub fn significance(&self) -> f64 {
        const NO_SPREAD: f64 = 1e-9;
        let spread = |squares: f64, sum: f64| squares - sum * sum / self.weight;
        let spreads = spread(self.xx, self.x) * spread(self.yy, self.y);
        let covariance = self.xy - self.x * self.y / self.weight;
        if spreads > NO_SPREAD { covariance * (self.weight / spreads).sqrt() } else { 0.0 }
    }
}

/// One rater's items and values.
pub(crate) type Row = Vec<(usize, f64)>;

/// The mean term and each row's line. Some row must have a rating.
pub(crate) fn factorise(rows: &[Row], items: usize) -> (f64, Vec<Line>) {
    let ratings = rows.iter().map(Vec::len).sum::<usize>() as f64;
    let per_rater = ratings / rows.iter().filter(|row| !row.is_empty()).count() as f64;
    let mut rated = vec![false; items];
    rows.iter().flatten().for_each(|(item, _)| rated[*item] = true);
    let per_item = ratings / rated.iter().filter(|rated| **rated).count() as f64;

    let mut mean = 0.0;
    let mut raters: Vec<Line> = (0..rows.len()).map(start).collect();
    for _ in 0..SWEEPS {
        let mut columns = vec![Sums::default(); items];
        for (row, rater) in rows.iter().zip(&raters) {
            row.iter().for_each(|(item, value)| columns[*item].add(*rater, value - mean, 1.0));
        }
        let lines: Vec<Line> = columns.iter().map(|sums| sums.solve(per_item)).collect();
        let mut unexplained = 0.0;
        for (row, rater) in rows.iter().zip(&mut raters) {
            let mut sums = Sums::default();
            row.iter().for_each(|(item, value)| sums.add(lines[*item], value - mean, 1.0));
            *rater = sums.solve(per_rater);
            unexplained +=
                row.iter().map(|(item, value)| value - rater.meet(lines[*item])).sum::<f64>();
        }
        mean = unexplained / ratings / (1.0 + INTERCEPT_PENALTY);
    }
    (mean, raters)
}

/// Factors of zero would stay zero. Multiples of the golden ratio scatter without a seed.
fn start(row: usize) -> Line {
    const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;
    Line { intercept: 0.0, factor: ((row * row) as f64 * GOLDEN_RATIO).fract() - 0.5 }
}
