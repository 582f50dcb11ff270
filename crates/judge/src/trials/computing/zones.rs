//! Times in zones that have no daylight saving, so that no clock or calendar is needed.

use serde_json::Value;
use verdict_text::{Words, excerpt, leaves};

use crate::data;
use crate::model::Callable;
use crate::trials::Trial;
use crate::trials::arguments::{property, with, with_at};

/// With their minutes east of UTC.
const ZONES: [[(&str, i32); 2]; 2] =
    [[("Asia/Tokyo", 540), ("Asia/Kolkata", 330)], [("Asia/Dubai", 240), ("Asia/Kathmandu", 345)]];
/// A reply may use a twelve-hour clock.
const HALF_A_DAY: i32 = 720;

pub fn check(trial: &mut Trial, tool: &Callable) -> Option<()> {
    let working = trial
        .working(tool)
        .filter(|_| tool.words.any(data::TIME_JOBS) && !tool.role.changes_state())?;
    let shape = tool.shape();
    let names = shape.properties().into_iter().map(|property| property.name.as_str());
    let zones: Vec<&str> = names.filter(|name| Words::of(name).ends_in(data::ZONE_KEYS)).collect();
    let [one, other] = trial.either(ZONES[0], ZONES[1]);
    match zones[..] {
        [zone] if tool.words.any(data::THE_PRESENT) => {
            let first = trial.call(tool, &with(working, zone, one.0))?;
            let second = trial.call(tool, &with(working, zone, other.0))?;
            let (first, second, text) =
                (times_in(&first.text), times_in(&second.text), excerpt(&second.text));
            // The minute may turn between the calls.
            let is_apart = |a: &i32| {
                second.iter().any(|b| (b - a - (other.1 - one.1)).rem_euclid(HALF_A_DAY) <= 1)
            };
            if first.iter().any(is_apart) {
                return trial.right(
                    tool,
                    format!(
                        "Its times in {} and {} were as far apart as the zones.",
                        one.0, other.0
                    ),
                );
            }
            let has_format =
                property(tool, "format").is_some_and(|it| working.get(&it.name).is_some());
            let detail = format!(
                "Its times in {} and {} are not {} minutes apart: {text}",
                one.0,
                other.0,
                (one.1 - other.1).abs()
            );
            (!first.is_empty() && !second.is_empty() && !has_format)
                .then(|| trial.wrong(tool, detail))?
        }
        [a, b] if tool.words.has("convert") => {
            let is_source = |name| Words::of(name).any(data::SOURCE_KEYS);
            let (source, target) =
                if is_source(a) { (a, b) } else { is_source(b).then_some((b, a))? };
            let arguments = at_a_quarter_past_ten(working)?;
            let reply =
                trial.call(tool, &with(&with(&arguments, source, one.0), target, other.0))?;
            let (times, right) = (times_in(&reply.text), 615 + other.1 - one.1);
            let answer =
                format!("10:15 in {} is {:02}:{:02} in {}", one.0, right / 60, right % 60, other.0);
            match times.iter().any(|time| (time - right) % HALF_A_DAY == 0) {
                true => trial.right(tool, format!("It gave the right answer: {answer}.")),
                false if times.is_empty() => None,
                false => {
                    trial.wrong(tool, format!("{answer}, and it said: {}", excerpt(&reply.text)))
                }
            }
        }
        _ => None,
    }
}

/// The arguments with a time that names no zone of its own.
fn at_a_quarter_past_ten(arguments: &Value) -> Option<Value> {
    leaves(arguments).iter().find_map(|leaf| {
        let found = data::GIVEN_TIME.captures(leaf.value.as_str()?)?;
        let part = |group| found.get(group).map_or("", |it| it.as_str());
        Some(with_at(arguments, &leaf.pointer, format!("{}10:15{}", part(1), part(2))))
    })
}

/// In minutes since midnight.
fn times_in(text: &str) -> Vec<i32> {
    let minutes = |found: regex::Captures| {
        Some(found[1].parse::<i32>().ok()? * 60 + found[2].parse::<i32>().ok()?)
    };
    data::CLOCK_TIME.captures_iter(text).filter_map(minutes).take(20).collect()
}
