//! The latency plot: each tool's calls on a logarithmic axis.
//!
//! Positions across are percentages, so the plot fills any width while its text keeps its size.

use askama::Template;
use verdict_method::rules;

use crate::view::{Row, Text};
use crate::words::time;

const MOST_TOOLS: usize = 25;
const MOST_DOTS: usize = 30;
const LABEL_CHARS: usize = 30;
const TOP: usize = 26;
const LANE_HEIGHT: usize = 38;
const AXIS_HEIGHT: usize = 24;
/// The axis never reaches beyond these times, in milliseconds.
const EXTREMES: (f64, f64) = (0.1, 1e6);

#[derive(Template)]
#[template(path = "plot.svg")]
pub struct Plot {
    lanes: Vec<Lane>,
    ticks: Vec<Tick>,
    /// Up to here a call earns full marks.
    full_marks: Tick,
    axis_y: usize,
    /// How many quicker tools are not drawn.
    pub left_out: usize,
}

struct Lane {
    name: Text,
    y: usize,
    median: Tick,
    dots: Vec<String>,
}

struct Tick {
    x: String,
    label: String,
}

impl Plot {
    /// `None` when nothing was timed.
    pub fn new(rows: &[Row]) -> Option<Self> {
        let mut timed: Vec<(&Row, f64)> =
            rows.iter().filter_map(|row| Some((row, row.item.median_ms?))).collect();
        timed.sort_by(|a, b| b.1.total_cmp(&a.1));
        let left_out = timed.len().saturating_sub(MOST_TOOLS);
        timed.truncate(MOST_TOOLS);
        timed.first()?;

        let [(full_marks_ms, _), ..] = rules::LATENCY_CURVE;
        let decade = |ms: f64| ms.clamp(EXTREMES.0, EXTREMES.1).log10();
        let all = timed.iter().flat_map(|(row, median)| row.item.times_ms.iter().chain([median]));
        let (least, most) = all.fold((full_marks_ms, full_marks_ms), |(least, most), ms| {
            (least.min(*ms), most.max(*ms))
        });
        let (first, last) = (decade(least).floor(), decade(most).ceil());
        let x = |ms| format!("{:.2}%", 2.0 + 96.0 * (decade(ms) - first) / (last - first));

        let lane = |(index, (row, median)): (usize, &(&Row, f64))| Lane {
            name: Text::cut(&row.name, LABEL_CHARS),
            y: TOP + index * LANE_HEIGHT,
            median: Tick { x: x(*median), label: time(*median) },
            dots: row.item.times_ms.iter().take(MOST_DOTS).map(|ms| x(*ms)).collect(),
        };
        let tick = |power: i32| {
            let ms = 10_f64.powi(power);
            Tick { x: x(ms), label: time(ms).replace(".0 ", " ") }
        };
        Some(Self {
            lanes: timed.iter().enumerate().map(lane).collect(),
            ticks: (first as i32..=last as i32).map(tick).collect(),
            full_marks: Tick { x: x(full_marks_ms), label: time(full_marks_ms) },
            axis_y: TOP + timed.len() * LANE_HEIGHT,
            left_out,
        })
    }
}
