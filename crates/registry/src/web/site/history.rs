//! The plot of an entry's scores, in the order of its versions.
//!
//! Positions across are percentages, so the plot fills any width while its text keeps its size.

use askama::Template;
use verdict_method::rules::GRADE_FLOORS;

use super::show::{Show, When};
use crate::model::wire::Change;

const MOST_POINTS: usize = 40;
/// As many labels as fit across a phone.
const MOST_LABELS: usize = 4;
const TOP: f64 = 28.0;
const HEIGHT_OF_A_POINT: f64 = 1.6;

#[derive(Template)]
#[template(path = "entry/history.svg")]
pub struct Plot {
    points: Vec<Point>,
    /// The height and the name of each grade's floor.
    floors: Vec<(f64, String)>,
    bottom: f64,
}

struct Point {
    x: String,
    y: f64,
    class: &'static str,
    mark: String,
    version: String,
    day: String,
    is_labelled: bool,
}

impl Plot {
    /// `None` until there are two scores to join.
    pub fn new(changes: &[Change]) -> Option<Self> {
        let scored: Vec<_> = changes.iter().filter_map(|c| Some((c, c.score.as_ref()?))).collect();
        let shown = &scored[scored.len().saturating_sub(MOST_POINTS)..];
        let last = shown.len().checked_sub(1).filter(|last| *last > 0)?;
        let y = |score: f64| (TOP + (100.0 - score) * HEIGHT_OF_A_POINT).round();
        let points = shown.iter().enumerate().map(|(index, (change, score))| Point {
            x: format!("{:.2}%", 14.0 + 82.0 * (index as f64 + 0.5) / shown.len() as f64),
            y: y(score.composite),
            class: score.class(),
            mark: score.mark(),
            version: change.version.shown(),
            day: change.at.day(),
            is_labelled: (last - index).is_multiple_of(shown.len().div_ceil(MOST_LABELS)),
        });
        let floors = GRADE_FLOORS.map(|(grade, floor)| (y(floor), format!("{grade} {floor}")));
        Some(Self { points: points.collect(), floors: floors.into(), bottom: y(0.0) })
    }
}
