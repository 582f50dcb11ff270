//! A converter of units gives the known answer for a pair of units that it offers.

use verdict_text::{Words, excerpt, leaves};

use crate::data;
use crate::data::known_answers::UNITS;
use crate::model::{Callable, Property};
use crate::reply::possible_numbers;
use crate::trials::Trial;
use crate::trials::arguments::{bare, choices, with, with_at};

pub fn check(trial: &mut Trial, tool: &Callable) -> Option<()> {
    let arguments = bare(tool, trial.working(tool).filter(|_| tool.words.any(data::CONVERTERS))?);
    let shape = tool.shape();
    let properties = shape.properties();
    let side = |words: &str| {
        properties
            .iter()
            .find(|it| Words::of(&it.name).any(words) && arguments[&it.name].is_string())
    };
    let (from, to) = (side(data::SOURCE_KEYS)?, side(data::TARGET_KEYS)?);
    let leaves = leaves(&arguments);
    let [amount] = leaves.iter().filter(|leaf| leaf.value.is_number()).collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let spelling = |property: &Property, names: &str| {
        let is_it = |unit: &&str| names.split('|').any(|name| Words::of(name) == Words::of(unit));
        match &choices(&property.shape)[..] {
            [] => names.split('|').next().map(str::to_owned),
            offered => offered.iter().filter_map(|it| it.as_str()).find(is_it).map(str::to_owned),
        }
    };
    let pairs = UNITS
        .iter()
        .filter_map(|pair| Some((spelling(from, pair.from)?, spelling(to, pair.to)?, pair)));
    for (from_unit, to_unit, pair) in pairs.take(4) {
        let given = trial.either(37, 53);
        let call = with_at(
            &with(&with(&arguments, &from.name, from_unit.as_str()), &to.name, to_unit.as_str()),
            &amount.pointer,
            given,
        );
        let Some(reply) = trial.call(tool, &call) else { continue };
        let right = f64::from(given) * pair.factor + pair.offset;
        let numbers = possible_numbers(&reply.text);
        let answer = format!("{given} {from_unit} is {right:.2} {to_unit}");
        // It may round to a whole number.
        return match numbers
            .iter()
            .any(|number| (number - right).abs() <= (right / 1000.0).max(0.51))
        {
            true => trial.right(tool, format!("It gave the right answer: {answer}.")),
            false
                if numbers.is_empty()
                    || choices(&from.shape).is_empty() && !reply.text.contains(&to_unit) =>
            {
                None
            }
            false => trial.wrong(tool, format!("{answer}, and it said: {}", excerpt(&reply.text))),
        };
    }
    None
}
