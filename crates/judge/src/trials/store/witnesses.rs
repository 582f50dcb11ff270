//! The tools that show our things.

use serde_json::Value;
use verdict_record::Kind;
use verdict_text::{Words, leaves, mentions};

use super::asking::{Question, question};
use super::things::{Maker, Thing};
use crate::data;
use crate::model::{Callable, Role};
use crate::trials::Trial;
use verdict_text::documents;

const MOST_READERS: usize = 6;

/// What one reader said of a thing.
pub struct View<'a> {
    pub reader: &'a Callable,
    pub question: Question,
    /// `None` when it refused.
    pub reply: Option<String>,
    pub shows_it: bool,
}

pub fn readers<'a>(trial: &Trial<'_, 'a>, maker: &Maker) -> Vec<&'a Callable> {
    let relatives = trial.relatives(maker.tool).into_iter();
    let mut readers: Vec<_> = relatives
        .filter(|tool| {
            tool.kind == Kind::Tool && (tool.role == Role::Read || tool.is_marked_read_only())
        })
        .collect();
    // Among strangers, one that returns content is likelier to show it than one that inspects.
    readers.sort_by_key(|tool| {
        tool.nouns.shared_with(&maker.tool.nouns) == 0 && !tool.words.any(data::SHOWING_WORDS)
    });
    readers.truncate(MOST_READERS);
    readers
}

pub fn view<'a>(
    trial: &mut Trial,
    reader: &'a Callable,
    maker: &Maker,
    thing: &Thing,
) -> Option<View<'a>> {
    let question = question(trial, reader, maker, thing, &[])?;
    let reply = trial.read(reader, &question.arguments).map(|reply| reply.text.clone());
    let shows_it = reply.as_ref().is_some_and(|reply| thing.is_in(reply, &question.arguments));
    Some(View { reader, question, reply, shows_it })
}

pub fn views<'a>(
    trial: &mut Trial,
    readers: &[&'a Callable],
    maker: &Maker,
    thing: &Thing,
) -> Vec<View<'a>> {
    readers.iter().filter_map(|reader| view(trial, reader, maker, thing)).collect()
}

/// The readers that show every one of the things.
pub fn witnesses<'a>(
    trial: &mut Trial<'_, 'a>,
    maker: &Maker,
    things: &[Thing],
) -> Vec<&'a Callable> {
    let mut readers = readers(trial, maker);
    for thing in things {
        let showing = views(trial, &readers, maker, thing).into_iter().filter(|view| view.shows_it);
        readers = showing.map(|view| view.reader).collect();
    }
    readers
}

/// Whether a reply is, by the reader's own words, all the things of a kind, and so must change with a new one.
pub fn is_whole_list(view: &View, maker: &Maker, thing: &Thing) -> bool {
    const MOST_LEAVES: usize = 150;
    let (reader, nouns) = (view.reader, &maker.tool.nouns);
    let Some(reply) =
        view.reply.as_ref().filter(|_| !view.question.is_pointed && view.question.is_sure)
    else {
        return false;
    };
    let documents = documents(reply);
    let is_named_so = reader.nouns == *nouns
        && !nouns.is_empty()
        && (reader.words.any(data::LISTING_WORDS)
            || (reader.words.has("get") && reader.name.ends_with('s')));
    // A name with more than their noun, such as `blocked_tasks`, is of some of them.
    let holds_them = reader.summary.any(data::WHOLE)
        && reader.nouns.shared_with(nouns) == 0
        && documents.iter().any(|it| has_list_of(it, nouns));
    // A thing may have gone to a scope that the reader was not given.
    let is_in_scope = leaves(&thing.arguments).iter().all(|leaf| {
        let is_scope = Words::of(leaf.key).any(data::SCOPE_KEYS)
            && maker.fields.iter().all(|it| it.pointer != leaf.pointer);
        !is_scope || leaves(&view.question.arguments).iter().any(|own| own.value == leaf.value)
    });
    let may_filter = reader.shape().properties().iter().any(|option| {
        let has_default = option.shape.default.as_ref().is_some_and(|it| !it.is_null() && it != "")
            || mentions(&option.shape.description, data::IMPLIED_VALUE);
        let name = Words::of(&option.name);
        !name.only(data::PAGE_KEYS) && (has_default || name.any(data::FILTERING_KEYS))
    });
    // A full page has no room for one more.
    let may_be_full = reply.lines().count() > MOST_LEAVES
        || documents.iter().any(|it| leaves(it).len() > MOST_LEAVES)
        || (reader.shape().properties().iter().any(|it| Words::of(&it.name).only(data::PAGE_KEYS))
            && longest_list(&documents, reply) >= 5);
    (is_named_so || holds_them)
        && is_in_scope
        && !may_filter
        && !may_be_full
        && !reader.summary.any(data::PARTIAL)
}

fn has_list_of(document: &Value, nouns: &Words) -> bool {
    match document {
        Value::Object(members) => members.iter().any(|(key, value)| {
            (value.is_array() && Words::of(key) == *nouns) || has_list_of(value, nouns)
        }),
        Value::Array(items) => items.iter().take(20).any(|item| has_list_of(item, nouns)),
        _ => false,
    }
}

fn longest_list(documents: &[Value], reply: &str) -> usize {
    fn longest(value: &Value) -> usize {
        match value {
            Value::Array(items) => items.len(),
            Value::Object(members) => members.values().map(longest).max().unwrap_or(0),
            _ => 0,
        }
    }
    documents.iter().map(longest).max().unwrap_or_else(|| reply.lines().count())
}
