//! Numbers and truth values by meaning.

use serde_json::Value;
use verdict_judge::model::Bounds;
use verdict_record::Origin;
use verdict_text::as_number;

use super::hints;
use super::wanted::{Candidates, Wanted, rotated};

/// Names for a time to spend on purpose, which we keep short.
pub(super) const WAITS: &str = "duration delay sleep wait";

/// Earlier rows win.
const BY_NAME: &[(&str, &[f64])] = &[
    ("timeout", &[5000.0, 10.0]),
    ("latitude lat", &[51.5, 48.9]),
    ("longitude lon lng", &[-0.1, 2.3]),
    ("year", &[2024.0]),
    ("timestamp epoch unix", &[1_705_309_200.0]),
    ("port", &[8080.0]),
    ("end last stop", &[2.0, 5.0, 1.0, 3.0]),
    ("index idx offset position skip", &[0.0, 1.0, 2.0]),
    ("line row col column page slide level start first step", &[1.0, 0.0, 2.0]),
    ("probability confidence ratio threshold opacity alpha weight rate", &[0.5, 1.0]),
    ("score percent percentage progress quality", &[85.0, 5.0, 0.5]),
    ("limit max maximum top k", &[10.0, 3.0]),
    ("min minimum left", &[1.0, 0.0]),
    ("width height", &[64.0, 3.0, 400.0]),
    ("size length", &[12.0, 3.0, 64.0]),
    ("total count depth", &[3.0, 1.0]),
];

/// Their sum, difference, product and quotient all differ from them and from each other.
const PLAIN: [f64; 4] = [6.0, 2.0, 5.0, 7.0];

pub(super) fn candidates(wanted: &Wanted, bounds: Bounds) -> Candidates {
    let name = &wanted.name;
    let mut found = Candidates::default();
    let mut add =
        |origin, numbers: &[f64]| found.add(origin, numbers.iter().map(|n| within(*n, bounds)));
    let remembered: Vec<f64> = wanted.remembered().iter().filter_map(as_number).collect();
    let suggested: Vec<f64> = wanted.suggested().filter_map(|value| as_number(&value)).collect();
    let is_id = name.ends_in("id pid handle");
    if is_id {
        add(Origin::Meaning, &remembered);
        add(Origin::Guess, &[1.0, 0.0]);
    } else if name.any(WAITS)
        || (wanted.tool.words.any(WAITS) && name.any("second ms millisecond time"))
    {
        add(Origin::Meaning, &[0.02, 1.0]);
    }
    if name.has("timeout")
        && watches_a_process(wanted)
        && (name.has("ms") || wanted.about.has("millisecond"))
    {
        add(Origin::Meaning, &[600.0]);
    }
    add(Origin::Schema, &suggested);
    let by_head = BY_NAME.iter().find(|(names, _)| name.any(names));
    match by_head {
        Some((_, numbers)) => {
            let counts_from_one = wanted.says("1 based") || wanted.says("1 indexed");
            let first = numbers[0].max(if counts_from_one { 1.0 } else { f64::MIN });
            add(Origin::Meaning, &[first + wanted.nth as f64]);
            add(Origin::Meaning, numbers);
        }
        // Out of order, both as numbers and as text.
        None if wanted.tool.words.has("sort") && wanted.nth < 3 => {
            add(Origin::Plain, &[[7.0, 12.0, 2.0][wanted.nth]]);
        }
        None if name.len() > 1 && name.ends_in("number") => add(Origin::Meaning, &[1.0, 2.0]),
        None => {
            // No two in a list are alike, however long it is.
            let lap = (wanted.nth / PLAIN.len() * 8) as f64;
            let plain = rotated(&PLAIN, wanted.ordinal + wanted.nth);
            add(Origin::Plain, &[plain[0] + lap, plain[1] + lap]);
        }
    }
    let described: Vec<f64> =
        hints::offered(&wanted.description).iter().filter_map(|text| text.parse().ok()).collect();
    add(Origin::Meaning, &described);
    add(Origin::Plain, &[1.0, 0.25, 0.0]);
    add(Origin::Plain, &remembered[..remembered.len().min(2)]);
    add(Origin::Plain, &[100.0]);
    found
}

/// Such a tool listens for output until its timeout is over, so a long one only makes it look slow.
pub(super) fn watches_a_process(wanted: &Wanted) -> bool {
    wanted.tool.nouns.any("process session") && !wanted.tool.words.any("run execute")
}

pub(super) fn truth_values(wanted: &Wanted) -> Candidates {
    let consents =
        wanted.name.any("confirm confirmed confirmation force overwrite recursive create");
    let default = wanted.shape.default.as_ref().and_then(Value::as_bool);
    let first = consents || default.unwrap_or(false);
    let mut found = Candidates::default();
    found.add(Origin::Schema, [first, !first]);
    found
}

/// The nearest number that the bounds allow, written without a fraction where it has none.
pub(super) fn within(number: f64, bounds: Bounds) -> Value {
    let mut number =
        number.min(bounds.highest.unwrap_or(f64::MAX)).max(bounds.lowest.unwrap_or(f64::MIN));
    if let Some(step) = bounds.step.or(bounds.whole.then_some(1.0)) {
        number = (number / step).ceil() * step;
        if bounds.highest.is_some_and(|highest| number > highest) {
            number -= step;
        }
    }
    if number.fract() == 0.0 && number.abs() < 9e15 {
        (number as i64).into()
    } else {
        number.into()
    }
}
