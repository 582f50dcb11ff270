//! An update changes its fields, and no other field or thing.

use verdict_text::{Words, child, mentions};

use super::asking::question;
use super::things::{Field, Maker, Thing};
use super::witnesses::{View, views, witnesses};
use crate::data;
use crate::model::{Callable, Role};
use crate::trials::Trial;
use crate::trials::arguments::{says, with};
use crate::trials::texts::{Echo, awkward, echo, shows};

pub fn check<'a>(trial: &mut Trial<'_, 'a>, tool: &'a Callable) -> Option<()> {
    let maker = match tool.role {
        Role::Update if tool.words.any(data::UPDATING_VERBS) => Maker::all_for(trial, tool, true)
            .into_iter()
            .find(|maker| maker.tool.nouns.head() == tool.nouns.head()),
        // Setting a key again updates it.
        Role::Add if tool.words.any(data::SETTERS) => Maker::of(trial, tool),
        _ => None,
    };
    let mut maker = maker?.in_full();
    let shape = tool.shape();
    let properties = shape.properties();
    let property_for = |field: &Field| {
        let is_it = |name: &str| {
            Words::of(name).without(|word| word == "new" || word == "updated") == field.key
        };
        properties.iter().find(|property| field.is_text && is_it(&property.name))
    };
    maker.fields.iter().find_map(property_for)?;
    let things: [Thing; 2] = maker.make_each(trial)?;
    let [changed, other] = &things;
    let (at, property) = maker
        .fields
        .iter()
        .enumerate()
        .rev()
        .find_map(|(at, field)| Some((at, property_for(field)?)))?;
    let asked = question(trial, tool, &maker, changed, &[&child("", &property.name)])
        .filter(|it| it.is_pointed)?;
    let witnesses = witnesses(trial, &maker, &things);
    let (before, others_before) =
        (views(trial, &witnesses, &maker, changed), views(trial, &witnesses, &maker, other));
    witnesses.first()?;

    let [first, last] = trial.words();
    let text = awkward(&first, &last, false);
    let arguments = with(&asked.arguments, &property.name, text.as_str());
    let reply = trial
        .call(tool, &arguments)
        .filter(|reply| !mentions(&reply.text, data::AWAITS_SOMETHING))?;
    let stored = trial.stored_by(&reply);
    let has = |views: &[View], value: &str| {
        let word = value.split(' ').next().unwrap_or(value);
        let is_informed = |view: &&View| !view.question.arguments.to_string().contains(word);
        views
            .iter()
            .filter(is_informed)
            .any(|view| view.reply.as_ref().is_some_and(|reply| shows(reply, word)))
    };
    let was_shown = has(&before, &changed.values[at]);
    let now = trial.patiently(
        |trial| Some(views(trial, &witnesses, &maker, changed)),
        |now| !was_shown || has(now, &first),
    )?;
    let others_now = views(trial, &witnesses, &maker, other);
    let (field, name) = (&property.name, &witnesses[0].name);

    if !has(&now, &first) && !has(&others_now, &first) {
        let is_ignored =
            has(&now, &changed.values[at]) && stored.is_some_and(|stored| !shows(&stored, &first));
        let detail = format!(
            "It was to set `{field}` to {text:?}, and `{name}` then still returned the old value."
        );
        return (is_ignored && asked.is_sure && !says(tool, data::DEFERRING))
            .then(|| trial.without_effect(tool, detail))?;
    }
    if has(&others_before, &other.values[at])
        && !has(&others_now, &other.values[at])
        && has(&others_now, &first)
    {
        return trial.wrong(tool, format!("It was to set `{field}` of one thing, and `{name}` then showed another thing changed."));
    }
    let echoes: Vec<_> = now
        .iter()
        .filter(|view| !view.reader.words.any(data::SEARCHES))
        .filter_map(|view| view.reply.as_ref())
        .map(|reply| {
            echo(reply, &text, says(tool, data::NORMALISING) || says(maker.tool, data::NORMALISING))
        })
        .collect();
    if let Some(Echo::Damaged(came)) =
        echoes.iter().find(|it| **it != Echo::Unclear).filter(|_| !echoes.contains(&Echo::Whole))
    {
        return trial.wrong(
            tool,
            format!("It was to set `{field}` to {text:?}, and that came back as {came:?}."),
        );
    }
    let still_shown = now
        .iter()
        .any(|view| view.shows_it || view.reply.as_ref().is_some_and(|it| shows(it, &first)));
    let is_lost = |(own, value): &(&Field, &String)| {
        let is_left_out = property_for(own).is_some_and(|it| arguments.get(&it.name).is_none());
        is_left_out && has(&before, value) && !has(&now, value)
    };
    match maker.fields.iter().zip(&changed.values).find(is_lost) {
        Some((lost, _))
            if still_shown && tool.role == Role::Update && !says(tool, data::REPLACING) =>
        {
            trial.wrong(
                tool,
                format!(
                    "It was given only `{field}`, and the thing then lost its `{}`.",
                    lost.name
                ),
            )
        }
        _ => trial.right(
            tool,
            format!("`{name}` then returned the new value, and another thing was as before."),
        ),
    }
}
