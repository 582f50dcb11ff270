//! A filter keeps the things with its value, or on its side of a date, and leaves out the others.

use serde_json::Value;
use verdict_text::Words;

use super::asking::question_about_all;
use super::things::{Maker, Thing};
use crate::data;
use crate::model::{Callable, Form, Property, Role};
use crate::trials::Trial;
use crate::trials::arguments::{choices, may_be, with};

const MOST_FILTERS: usize = 5;

pub fn check(trial: &mut Trial, tool: &Callable) -> Option<()> {
    let shape = (tool.role == Role::Read).then(|| tool.shape())?;
    let is_a_filter =
        |name: &Words| name.only(data::FILTER_KEYS) || name.ends_in(data::DATE_BOUNDS);
    let options = shape
        .properties()
        .into_iter()
        .filter(|it| !it.required && is_a_filter(&Words::of(&it.name)));
    let options: Vec<_> = options.take(MOST_FILTERS).collect();
    options.first()?;
    let maker = Maker::all_for(trial, tool, true).into_iter().next()?;
    let makers_shape = maker.tool.shape();
    for option in options {
        let name = Words::of(&option.name);
        let field = |name: &str| {
            Words::of(name).without(|word| ["before", "after", "date"].contains(&word))
        };
        let is_same = |own: &&Property| {
            field(&own.name) == field(&option.name) && !field(&own.name).is_empty()
        };
        match makers_shape.properties().into_iter().find(is_same) {
            Some(own) if name.ends_in(data::DATE_BOUNDS) => {
                by_date(trial, tool, option, &maker, own)
            }
            Some(own) => by_value(trial, tool, option, &maker, own),
            None => None,
        };
    }
    None
}

fn fitted(property: &Property, value: &Value) -> Value {
    match may_be(&property.shape, |it| matches!(it, Form::List { .. })) {
        true => vec![value.clone()].into(),
        false => value.clone(),
    }
}

/// A thing for each value of a field, and the call that returns all things.
fn stock(
    trial: &mut Trial,
    tool: &Callable,
    maker: &Maker,
    own: &Property,
    values: &[Value; 2],
) -> Option<(Vec<Thing>, Value)> {
    let unmade = maker.draft(trial);
    let all = question_about_all(trial, tool, maker, &unmade)?;
    let mut things = Vec::new();
    for value in values {
        let mut maker = maker.giving(&own.name, &fitted(own, value));
        maker.fields.retain(|field| field.name != own.name);
        maker.fields.first()?;
        let [thing] = maker.make_each(trial)?;
        (thing.arguments[&own.name] == fitted(own, value)).then(|| things.push(thing))?;
    }
    Some((things, all))
}

fn kept(
    trial: &mut Trial,
    tool: &Callable,
    things: &[Thing],
    arguments: &Value,
) -> Option<[bool; 2]> {
    let reply = trial.call(tool, arguments)?;
    Some([0, 1].map(|at| things[at].is_in(&reply.text, arguments)))
}

fn by_value(
    trial: &mut Trial,
    tool: &Callable,
    option: &Property,
    maker: &Maker,
    own: &Property,
) -> Option<()> {
    let values: [Value; 2] = match choices(&own.shape)[..] {
        [] => trial.words().map(Value::from),
        [first, .., last] => [first.clone(), last.clone()],
        _ => return None,
    };
    let ((things, all), name) = (stock(trial, tool, maker, own, &values)?, &option.name);
    let [one, other] = values.each_ref().map(|value| with(&all, name, fitted(option, value)));
    match [kept(trial, tool, &things, &one)?, kept(trial, tool, &things, &other)?] {
        [[true, false], [false, true]] => trial.right(
            tool,
            format!("Its `{name}` kept the thing with that value, and left out the other."),
        ),
        // A lowest level rightly keeps both for one value, but not for the other too.
        [[_, true], [true, _]]
            if !Words::of(&option.shape.description).any(data::OTHER_THAN_FILTERING) =>
        {
            let [asked, other] = &values;
            trial.wrong(tool, format!("With `{name}` at {asked}, it returned a thing that has {other}, and the other way round."))
        }
        _ => None,
    }
}

fn by_date(
    trial: &mut Trial,
    tool: &Callable,
    option: &Property,
    maker: &Maker,
    own: &Property,
) -> Option<()> {
    let year = trial.either(2091, 2093);
    let [early, middle, late] =
        ["01", "06", "11"].map(|month| Value::from(format!("{year}-{month}-15")));
    let dates = [early, late];
    let ((things, all), name) = (stock(trial, tool, maker, own, &dates)?, &option.name);
    let unwanted = usize::from(Words::of(name).ends_in("before"));
    let kept = kept(trial, tool, &things, &with(&all, name, middle.clone()))?;
    if kept[unwanted] {
        return trial.wrong(
            tool,
            format!(
                "With `{name}` at {middle}, it returned a thing whose `{}` is {}.",
                own.name, dates[unwanted]
            ),
        );
    }
    kept[1 - unwanted].then(|| {
        trial.right(
            tool,
            format!("Its `{name}` kept the thing on its side of the date, and left out the other."),
        )
    })?
}
