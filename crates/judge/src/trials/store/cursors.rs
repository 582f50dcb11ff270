//! Pages that are reached by a cursor or a number add up to the whole list.

use serde_json::Value;
use verdict_text::{Words, documents, leaves};

use super::asking::question_about_all;
use super::things::{Maker, Thing};
use crate::data;
use crate::model::{Callable, Role};
use crate::trials::Trial;
use crate::trials::arguments::{number_property, property, with};

const PAGE_SIZE: usize = 2;
const MOST_PAGES: usize = 25;

pub fn check(trial: &mut Trial, tool: &Callable) -> Option<()> {
    (tool.role == Role::Read).then_some(())?;
    let number =
        number_property(tool, data::PAGE_NUMBER_KEYS).filter(|it| Words::of(&it.name).has("page"));
    let cursor =
        property(tool, data::CURSOR_KEYS).filter(|it| Words::of(&it.name).any(data::CURSORS));
    let turner = cursor.as_ref().or(number.as_ref())?;
    let shape = tool.shape();
    let limit = shape.properties().into_iter().find(|it| {
        let name = Words::of(&it.name);
        name.only(data::LIMIT_KEYS) && name.any(data::LIMITING_WORDS)
    })?;
    let is_kin = |maker: &Maker| maker.tool.nouns.head() == tool.nouns.head();
    let mut maker = Maker::all_for(trial, tool, true).into_iter().find(is_kin)?;
    let unmade = maker.draft(trial);
    let all = question_about_all(trial, tool, &maker, &unmade)?;
    let things: [Thing; 5] = maker.make_each(trial)?;
    let among = |reply: &str| -> Vec<usize> {
        (0..things.len()).filter(|at| things[*at].is_in(reply, &all)).collect()
    };
    let whole = with(&all, &limit.name, PAGE_SIZE * MOST_PAGES);
    let before =
        trial.call(tool, &whole).filter(|reply| among(&reply.text).len() == things.len())?;

    // With no number it gives its first page, whether it counts from 0 or from 1.
    let first = with(&all, &limit.name, PAGE_SIZE);
    let (mut reply, mut seen) = (trial.call(tool, &first)?, Vec::new());
    let first_text = reply.text.clone();
    let mut page = 0;
    if cursor.is_none() && trial.call(tool, &with(&first, &turner.name, 1))?.text == first_text {
        page = 1;
    }
    for turns in 0..MOST_PAGES {
        seen.extend(among(&reply.text));
        page += 1;
        let next = if cursor.is_some() { next_cursor(&reply.text) } else { Some(page.into()) };
        let is_done = cursor.is_none() && seen.len() >= things.len();
        let Some(next) = next.filter(|_| !is_done) else {
            // A cursor that we cannot find is no missing page.
            (turns > 0).then_some(())?;
            break;
        };
        let turned = with(&first, &turner.name, next.clone());
        reply = trial.call(tool, &turned)?;
        if reply.text == first_text && among(&first_text).len() < things.len() {
            let detail =
                format!("With `{}` at {next}, it returned its first page again.", turner.name);
            return trial.wrong(tool, detail);
        }
    }
    seen.sort_unstable();
    if seen.iter().copied().eq(0..things.len()) {
        return trial.right(tool, "Its pages held each of the things that we made, once.");
    }
    // The list may have changed meanwhile, and an order with ties may differ from call to call.
    let is_steady = trial.call(tool, &whole)?.text == before.text;
    let detail = format!(
        "In one reply it has our {} things, and in pages of {PAGE_SIZE} it has {}.",
        things.len(),
        seen.len()
    );
    (is_steady && seen.len() != things.len()).then(|| trial.wrong(tool, detail))?
}

fn next_cursor(reply: &str) -> Option<Value> {
    documents(reply).iter().find_map(|document| {
        let cursors = leaves(document).into_iter().filter(|leaf| {
            let key = Words::of(leaf.key);
            key.only(data::CURSOR_KEYS) && key.any(data::CURSORS) && !leaf.pointer.contains("/0/")
        });
        // A reply may also give the cursor of its own start.
        let next = cursors.max_by_key(|leaf| Words::of(leaf.key).any(data::ONWARD_WORDS));
        next.map(|leaf| leaf.value.clone()).filter(|it| !it.is_null() && it != "")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cursor_that_leads_on_is_taken_wherever_it_stands() {
        for reply in [
            r#"{"cursor": "b"}"#,
            r#"{"next_cursor": "b", "cursor": "a"}"#,
            r#"{"pageInfo": {"endCursor": "b", "startCursor": "a"}}"#,
        ] {
            assert_eq!(next_cursor(reply), Some(Value::from("b")), "{reply}");
        }
        assert_eq!(next_cursor(r#"{"next_cursor": null, "cursor": "a"}"#), None);
    }
}
