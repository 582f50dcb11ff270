//! A filter keeps the things with its value, and leaves out the others.

use serde_json::Value;
use verdict_text::Words;

use super::asking::question;
use super::things::{Maker, Thing};
use crate::data;
use crate::model::{Callable, Form, Property, Role};
use crate::trials::Trial;
use crate::trials::arguments::{choices, may_be, with};

pub fn check(trial: &mut Trial, tool: &Callable) -> Option<()> {
    if tool.role != Role::Read || tool.words.any(data::SEARCHES) {
        return None;
    }
    let shape = tool.shape();
    let options: Vec<_> = shape
        .properties()
        .into_iter()
        .filter(|it| !it.required && Words::of(&it.name).only(data::FILTER_KEYS))
        .collect();
    options.first()?;
    let maker = Maker::all_for(trial, tool, true).into_iter().next()?;
    let makers_shape = maker.tool.shape();
    for option in options.into_iter().take(3) {
        let is_same = |own: &&Property| Words::of(&own.name) == Words::of(&option.name);
        if let Some(own) = makers_shape.properties().into_iter().find(is_same) {
            by(trial, tool, option, &maker, own);
        }
    }
    None
}

fn by(
    trial: &mut Trial,
    tool: &Callable,
    option: &Property,
    maker: &Maker,
    own: &Property,
) -> Option<()> {
    let allowed = choices(&own.shape);
    let values: [Value; 2] = match allowed[..] {
        [] => trial.words().map(Value::from),
        [first, .., last] => [first.clone(), last.clone()],
        _ => return None,
    };
    let fitted = |property: &Property, value: &Value| match may_be(&property.shape, |it| {
        matches!(it, Form::List { .. })
    }) {
        true => Value::from(vec![value.clone()]),
        false => value.clone(),
    };
    let mut things: Vec<Thing> = Vec::new();
    for value in &values {
        let mut maker = maker.giving(&own.name, &fitted(own, value));
        maker.fields.retain(|field| field.name != own.name);
        maker.fields.first()?;
        let [thing] = maker.make_each(trial)?;
        (thing.arguments[&own.name] == fitted(own, value)).then(|| things.push(thing))?;
    }
    let all = question(trial, tool, maker, &things[0], &[]).filter(|it| !it.is_pointed)?.arguments;
    let mut kept = |value: &Value| {
        let arguments = with(&all, &option.name, fitted(option, value));
        let reply = trial.call(tool, &arguments)?;
        Some([0, 1].map(|at| things[at].is_in(&reply.text, &arguments)))
    };
    let name = &option.name;
    match [kept(&values[0])?, kept(&values[1])?] {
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
