//! A getter returns the entry that it was asked for, of those that the server's own list offers.

use serde_json::{Map, Value};
use verdict_text::{Words, as_text, documents, excerpt, strings};

use super::Trial;
use super::arguments::{bare, places, with};
use crate::data;
use crate::model::{Callable, Role};

type Entry = Map<String, Value>;

pub fn check(trial: &mut Trial, tool: &Callable) -> Option<()> {
    let gets = tool.role == Role::Read && tool.words.any(data::GETTERS) && !tool.nouns.is_empty();
    let arguments = bare(tool, trial.working(tool).filter(|_| gets)?);
    let [(name, _)] = arguments.as_object()?.iter().collect::<Vec<_>>()[..] else { return None };
    places(&arguments).is_empty().then_some(())?;
    let lister = trial.relatives(tool).into_iter().find(|it| {
        it.role == Role::Read
            && it.words.any(data::LISTING_WORDS)
            && it.nouns.shared_with(&tool.nouns) > 0
    })?;
    let listed = documents(&trial.call(lister, trial.working(lister)?)?.text);
    let entries = listed.iter().find_map(entries_in)?;
    let short = |key: &str| Words::of(key).without(|word| tool.nouns.has(word));
    let key = entries[0]
        .keys()
        .find(|key| *key == name || (short(key) == short(name) && !short(key).is_empty()))?;
    let pair = trial.either([0, 1], [entries.len() - 1, 0]).map(|at| entries[at]);
    let values = [pair[0].get(key)?, pair[1].get(key)?];
    (values[0] != values[1]).then_some(())?;
    let first = trial.call(tool, &with(&arguments, name, values[0].clone()))?;
    let second = trial.call(tool, &with(&arguments, name, values[1].clone()))?;

    // Text of one entry alone, which our call did not give.
    let holds = |reply: &str, at: usize| {
        let other = Value::from(pair[1 - at].clone()).to_string();
        let mut own = pair[at].values().flat_map(strings);
        own.any(|text| {
            text.len() >= 6
                && !as_text(values[at]).contains(text)
                && !other.contains(text)
                && reply.contains(text)
        })
    };
    let lister = &lister.name;
    match [(&first, 0), (&first, 1), (&second, 0), (&second, 1)]
        .map(|(reply, at)| holds(&reply.text, at))
    {
        [true, false, false, true] => trial.right(
            tool,
            format!("For two entries of `{lister}`, it returned what that says of each."),
        ),
        [true, false, true, false] | [false, true, false, true] if first.text == second.text => {
            trial.wrong(
                tool,
                format!(
                    "`{lister}` offers {} and {}, and it returned the same entry for both: {}",
                    values[0],
                    values[1],
                    excerpt(&first.text)
                ),
            )
        }
        _ => None,
    }
}

/// The first list of two objects or more.
fn entries_in(document: &Value) -> Option<Vec<&Entry>> {
    match document {
        Value::Array(items) if items.len() > 1 => items.iter().map(Value::as_object).collect(),
        Value::Object(members) => members.values().find_map(entries_in),
        _ => None,
    }
}
