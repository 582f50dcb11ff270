//! Pointing a tool at one of our things.

use serde_json::{Value, json};
use verdict_text::{Words, as_text, leaves};

use super::things::{Maker, Thing};
use crate::data;
use crate::model::{Callable, Form};
use crate::trials::Trial;
use crate::trials::arguments::{bare, may_be, places, with, with_at};

pub struct Question {
    pub arguments: Value,
    /// It names the thing, and is not the same for all.
    pub is_pointed: bool,
    /// Every text and id in it came from the thing, so the tool looks where the thing is.
    pub is_sure: bool,
}

/// `tool`'s call about a thing. The arguments at the pointers of `except` are left as they are.
pub fn question(
    trial: &Trial,
    tool: &Callable,
    maker: &Maker,
    thing: &Thing,
    except: &[&str],
) -> Option<Question> {
    let mut base = bare(tool, trial.working(tool)?);
    for option in tool
        .shape()
        .properties()
        .iter()
        .filter(|it| base.get(&it.name).is_none())
        .cloned()
        .collect::<Vec<_>>()
    {
        // An optional key or query is still the way to the thing, and an optional scope must be the same.
        let is_scope = maker.fields.iter().all(|field| field.name != option.name)
            && thing.arguments.get(&option.name).is_some_and(Value::is_string)
            && Words::of(&option.name).any(data::SCOPE_KEYS);
        let is_way = !tool.words.any(data::LISTING_WORDS) && {
            let key = Words::of(&option.name);
            let is_query = tool.words.any(data::SEARCHES) && key.only(data::QUERY_KEYS);
            (is_query || key.ends_in(data::KEYS))
                && !has_mark(&fill(tool, &base, maker, thing, except).0, thing)
        };
        let is_list = may_be(&option.shape, |form| matches!(form, Form::List { .. }));
        let fuller = with(&base, &option.name, if is_list { json!([""]) } else { json!("") });
        if (is_scope || is_way) && value_for(tool, &option.name, maker, thing).is_some() {
            base = fuller;
        }
    }
    let (arguments, is_sure) = fill(tool, &base, maker, thing, except);
    Some(Question { is_pointed: has_mark(&arguments, thing), is_sure, arguments })
}

/// `tool`'s call for all things, where it has one.
pub fn question_about_all(
    trial: &Trial,
    tool: &Callable,
    maker: &Maker,
    thing: &Thing,
) -> Option<Value> {
    let asked =
        question(trial, tool, maker, thing, &[]).filter(|it| !it.is_pointed).map(|it| it.arguments);
    let without_query = || Some(fill(tool, &bare(tool, trial.working(tool)?), maker, thing, &[]).0);
    asked.or_else(without_query).filter(|arguments| !has_mark(arguments, thing))
}

fn has_mark(arguments: &Value, thing: &Thing) -> bool {
    leaves(arguments).iter().any(|leaf| {
        let text = as_text(leaf.value);
        let is_its_id = thing.id.as_ref().is_some_and(|id| as_text(id) == text)
            && Words::of(leaf.key).ends_in("id");
        is_its_id || thing.marks.iter().any(|mark| text.contains(mark))
    })
}

fn fill(
    tool: &Callable,
    base: &Value,
    maker: &Maker,
    thing: &Thing,
    except: &[&str],
) -> (Value, bool) {
    let (mut arguments, mut is_sure) = (base.clone(), true);
    for leaf in leaves(base).iter().filter(|leaf| !except.contains(&leaf.pointer.as_str())) {
        let Some(value) = value_for(tool, leaf.key, maker, thing) else {
            let is_harmless = leaf.value.is_boolean() || Words::of(leaf.key).only(data::PAGE_KEYS);
            is_sure &= is_harmless
                || (!places(leaf.value).is_empty() && places(&thing.arguments).is_empty());
            continue;
        };
        // An id in prose is text, even where the tool wants a number.
        let spellings =
            [Some(value.clone()), as_text(&value).parse().ok(), Some(as_text(&value).into())];
        let calls =
            spellings.into_iter().flatten().map(|value| with_at(&arguments, &leaf.pointer, value));
        let calls: Vec<_> = calls.collect();
        arguments = calls.iter().find(|call| tool.accepts(call)).unwrap_or(&calls[0]).clone();
    }
    (arguments, is_sure)
}

fn value_for(tool: &Callable, name: &str, maker: &Maker, thing: &Thing) -> Option<Value> {
    let (key, nouns) = (Words::of(name), &maker.tool.nouns);
    let short = |key: &Words| key.without(|word| nouns.has(word));
    let given = leaves(&thing.arguments);
    let under = |is_it: &dyn Fn(Words) -> bool| {
        given.iter().find(|leaf| is_it(Words::of(leaf.key))).map(|leaf| leaf.value.clone())
    };
    if tool.words.any(data::SEARCHES) && key.only(data::QUERY_KEYS) {
        return Some(thing.marks[0].as_str().into());
    }
    under(&|own| own == key)
        .or_else(|| under(&|own| !short(&key).is_empty() && short(&own) == short(&key)))
        .or_else(|| thing.id.clone().filter(|_| short(&key).len() == 1 && key.ends_in("id")))
        // `delete_tags` takes as `tags` what `add_tags` took under any name.
        .or_else(|| {
            let is_the_thing =
                short(&key).is_empty() && thing.values.len() == 1 && thing.id.is_none();
            is_the_thing.then(|| thing.values[0].as_str().into())
        })
}
