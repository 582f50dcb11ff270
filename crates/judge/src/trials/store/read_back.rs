//! What was written reads back exactly, every item of a batch counts, and lists follow.

use serde_json::Value;
use verdict_text::excerpt;

use super::things::{Maker, Thing};
use super::witnesses::{View, is_whole_list, readers, view, views};
use crate::data;
use crate::model::Callable;
use crate::trials::Trial;
use crate::trials::arguments::says;
use crate::trials::texts::{Echo, echo, shows};
use verdict_text::documents;

pub fn check<'a>(trial: &mut Trial<'_, 'a>, tool: &'a Callable) -> Option<()> {
    let mut maker = Maker::of(trial, tool)?.in_full();
    let readers = readers(trial, &maker);
    let unmade = maker.draft(trial);
    let is_a_list = |reader: &&Callable| {
        super::asking::question(trial, reader, &maker, &unmade, &[])
            .is_some_and(|it| !it.is_pointed && it.is_sure)
    };
    let lists: Vec<_> = readers.iter().copied().filter(is_a_list).collect();
    let mut before = views(trial, &lists, &maker, &unmade);
    before.retain(|view| is_whole_list(view, &maker, &unmade));

    let (things, reply) = maker.make(trial, 1)?;
    let thing = &things[0];
    let stored = trial.stored_by(&reply);
    let is_on_disk =
        stored.as_ref().map(|stored| thing.marks.iter().any(|mark| shows(stored, mark)));
    let unmoved = |now: &[View<'a>]| {
        let is_same = |old: &&View| {
            now.iter()
                .any(|new| new.reader.position == old.reader.position && new.reply == old.reply)
        };
        before.iter().find(is_same).map(|old| old.reader)
    };
    let now = trial.patiently(
        |trial| Some(views(trial, &readers, &maker, thing)),
        |now| unmoved(now).is_none(),
    )?;
    let showing: Vec<&View> = now.iter().filter(|view| view.shows_it).collect();
    let name = &tool.name;

    if let Some(list) = unmoved(&now) {
        let witness = showing.first().map(|view| format!("`{}` showed it", view.reader.name));
        match witness.or_else(|| (is_on_disk == Some(true)).then(|| "it was on disk".to_owned())) {
            _ if says(list, data::CACHING) => {}
            Some(witness) => _ = trial.wrong(
                list,
                format!(
                    "`{name}` stored something new and {witness}, but this reply stayed the same."
                ),
            ),
            None if is_on_disk == Some(false)
                && !says(tool, data::DEFERRING)
                && tool.words.any(data::KEEPING_VERBS) =>
            {
                let (given, list) = (excerpt(&thing.values[0]), &list.name);
                return trial.without_effect(tool, format!("It was given {given:?}, but `{list}` then gave the same reply as before, and no file held it."));
            }
            None => {}
        }
    }
    let replies: Vec<&str> =
        now.iter().filter_map(|view| view.reply.as_deref()).chain(stored.as_deref()).collect();
    if let Some(detail) = damage(&maker, thing, &now, &replies, is_on_disk == Some(true))
        .or_else(|| lost_item(&maker, thing, &now, &replies))
    {
        return trial.wrong(tool, detail);
    }
    for view in &showing {
        trial.right(view.reader, format!("It returned what `{name}` had just been given."));
    }
    let how = match showing.first() {
        Some(view) => format!("`{}` then returned what we gave it.", view.reader.name),
        None if is_on_disk == Some(true) => "Its storage then held what we gave it.".to_owned(),
        None => return None,
    };
    trial.right(tool, how);
    batch(trial, &mut maker, showing.first()?.reader)
}

/// A field that no witness has whole, and that one has damaged or blank.
fn damage(
    maker: &Maker,
    thing: &Thing,
    views: &[View],
    replies: &[&str],
    is_on_disk: bool,
) -> Option<String> {
    let normalises = says(maker.tool, data::NORMALISING);
    maker.fields.iter().zip(&thing.values).find_map(|(field, given)| {
        let may_tidy = normalises || !field.is_text;
        // A reader that was asked by this value may only be repeating it.
        let is_informed = |view: &&View| {
            view.shows_it
                || !view
                    .question
                    .arguments
                    .to_string()
                    .contains(given.split(' ').next().unwrap_or(given))
        };
        let echoes = views
            .iter()
            .filter(is_informed)
            .filter_map(|view| Some((view, echo(view.reply.as_ref()?, given, may_tidy))));
        let echoes: Vec<_> = echoes.collect();
        if replies.iter().any(|reply| echo(reply, given, may_tidy) == Echo::Whole) {
            return None;
        }
        echoes.into_iter().find_map(|(view, echo)| {
            let (field, reader) = (&field.name, &view.reader.name);
            let came = match echo {
                // A search may show only a piece, in its index's spelling.
                Echo::Damaged(came)
                    if (is_on_disk || !view.reader.words.any(data::SEARCHES))
                        && !says(view.reader, data::NORMALISING) =>
                {
                    format!("{came:?}")
                }
                Echo::Unclear
                    if is_blank(view, field, thing)
                        && !replies.iter().any(|reply| {
                            shows(reply, given.split(' ').next().unwrap_or(given))
                        })
                        && !may_withhold(maker, view) =>
                {
                    "it blank".to_owned()
                }
                _ => return None,
            };
            Some(format!(
                "It was given {given:?} as `{field}`, and `{reader}` then returned {came}."
            ))
        })
    })
}

/// The second of two items in a list, where a reader has the first as the whole of that list.
fn lost_item(maker: &Maker, thing: &Thing, views: &[View], replies: &[&str]) -> Option<String> {
    let at = maker
        .fields
        .windows(2)
        .position(|pair| pair[0].name == pair[1].name && pair[1].pointer.ends_with("/1"))?;
    let (name, given) = (&maker.fields[at].name, &thing.values[at..at + 2]);
    let alone = format!("{}:{}", Value::from(name.as_str()), Value::from(&given[..1]));
    let has_it_alone = |view: &&View| {
        documents(view.reply.as_deref().unwrap_or(""))
            .iter()
            .any(|it| it.to_string().contains(&alone))
    };
    let reader = &views.iter().find(has_it_alone)?.reader.name;
    let is_lost =
        !replies.iter().any(|reply| shows(reply, given[1].split(' ').next().unwrap_or_default()));
    is_lost.then(|| {
        format!("It was given {given:?} as `{name}`, and `{reader}` then returned only the first.")
    })
}

/// Whether the record of the thing has this field, with nothing in it.
fn is_blank(view: &View, field: &str, thing: &Thing) -> bool {
    fn search(value: &Value, field: &str, thing: &Thing) -> bool {
        let is_its_own = |value: &Value| {
            value.as_str().is_some_and(|text| thing.values.iter().any(|own| own == text))
        };
        match value {
            Value::Object(members) if members.values().any(is_its_own) => {
                members.get(field).is_some_and(|it| {
                    it.is_null() || it == "" || it.as_array().is_some_and(Vec::is_empty)
                })
            }
            Value::Object(members) => members.values().any(|member| search(member, field, thing)),
            Value::Array(items) => items.iter().any(|item| search(item, field, thing)),
            _ => false,
        }
    }
    let documents =
        view.reply.as_deref().filter(|_| view.shows_it).map(documents).unwrap_or_default();
    documents.iter().any(|document| search(document, field, thing))
}

/// A reader may leave text out until it is asked for, a vault may keep it back, and a field may be for one kind only.
fn may_withhold(maker: &Maker, view: &View) -> bool {
    let has_options = view
        .reader
        .shape()
        .properties()
        .iter()
        .any(|it| view.question.arguments.get(&it.name).is_none());
    let has_kinds = maker
        .tool
        .shape()
        .properties()
        .iter()
        .any(|it| !it.shape.choices.is_empty() && it.required);
    let is_summary = !view.question.is_pointed && !view.reader.summary.any(data::IN_FULL);
    has_options
        || has_kinds
        || is_summary
        || [maker.tool, view.reader]
            .iter()
            .any(|tool| tool.words.joined(&tool.summary).any(data::WITHHOLDING))
}

fn batch(trial: &mut Trial, maker: &mut Maker, witness: &Callable) -> Option<()> {
    maker.batch()?;
    let (things, _) = maker.make(trial, 3)?;
    let count = |trial: &mut Trial, things: &[Thing], maker: &Maker| {
        Some(
            things
                .iter()
                .filter(|thing| view(trial, witness, maker, thing).is_some_and(|it| it.shows_it))
                .count(),
        )
    };
    let kept = count(trial, &things, maker)?;
    if kept == 0 || kept == things.len() {
        return None;
    }
    // The witness may show only so many, or each write may take the place of the last.
    trial.begin_control();
    let singles: [Thing; 3] = maker.make_each(trial)?;
    let has_room =
        count(trial, &singles, maker)? == singles.len() && count(trial, &things, maker)? == kept;
    let detail = format!(
        "It was given 3 things in one call, and `{}` then showed {kept} of them. Given one by one, all 3 were kept.",
        witness.name
    );
    has_room.then(|| trial.without_effect(maker.tool, detail))?
}
