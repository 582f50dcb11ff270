//! What was deleted is gone, and the rest stay.

use serde_json::Value;
use verdict_text::{Leaf, Words, as_text, excerpt, leaves, mentions};

use super::asking::question;
use super::things::{Maker, Thing};
use super::witnesses::{View, views, witnesses};
use crate::data;
use crate::model::{Callable, Role};
use crate::reply::Reading;
use crate::trials::Trial;
use crate::trials::arguments::{list_above, says, with_at};
use crate::trials::texts::shows;

pub fn check(trial: &mut Trial, tool: &Callable) -> Option<()> {
    if tool.role != Role::Remove || !tool.words.any(data::DELETING_VERBS) {
        return None;
    }
    // A tool that deletes the things' container would rightly take the others too.
    let is_kin = |maker: &Maker| {
        maker.tool.nouns == tool.nouns || maker.tool.nouns.head() == tool.nouns.head()
    };
    let mut maker = Maker::all_for(trial, tool, true).into_iter().find(is_kin)?;
    let things: [Thing; 2] = maker.make_each(trial)?;
    let [gone, kept] = &things;
    let asked = question(trial, tool, &maker, gone, &[]).filter(|it| it.is_pointed)?;
    if names_a_part(&asked.arguments, gone) {
        return None;
    }
    let witnesses = witnesses(trial, &maker, &things);
    let before = views(trial, &witnesses, &maker, gone);
    let name = &witnesses.first()?.name;

    let reply = trial.call(tool, &asked.arguments)?;
    let stored = trial.stored_by(&reply).unwrap_or_default();
    let has_changed =
        |now: &Vec<View>| now.iter().zip(&before).any(|(new, old)| new.reply != old.reply);
    let now = trial.patiently(|trial| Some(views(trial, &witnesses, &maker, gone)), has_changed)?;
    let others = views(trial, &witnesses, &maker, kept);
    let target = excerpt(&asked.arguments.to_string());

    if !has_changed(&now) {
        let is_on_disk = |thing: &Thing| thing.marks.iter().any(|mark| shows(&stored, mark));
        if is_on_disk(kept) && !is_on_disk(gone) {
            let detail =
                format!("`{}` took a thing off the disk, and this still returned it.", tool.name);
            return (!says(witnesses[0], data::CACHING))
                .then(|| trial.wrong(witnesses[0], detail))?;
        }
        // A soft deletion need not show in a reader that returns all.
        let is_excused = says(tool, data::SOFT_DELETION)
            || says(tool, data::DEFERRING)
            || mentions(&reply.text, data::NOT_DONE_YET)
            || leaves(&asked.arguments).iter().any(|leaf| leaf.value.is_boolean());
        let detail =
            format!("It was to delete {target}, and `{name}` then still returned it, unchanged.");
        let is_claimed = reply.reading == Reading::Answer || maker.tool.nouns == tool.nouns;
        return (asked.is_sure && is_claimed && !is_excused)
            .then(|| trial.without_effect(tool, detail))?;
    }
    if others.iter().all(|view| !view.shows_it) && others.iter().any(|view| view.reply.is_some()) {
        let detail = format!(
            "It was to delete {target}, and `{name}` then no longer had another thing either."
        );
        return (asked.is_sure && !tool.words.any("all")).then(|| trial.wrong(tool, detail))?;
    }
    let witness = now.iter().find(|view| !view.shows_it)?.reader;
    trial.right(
        tool,
        format!(
            "`{}` then no longer had the thing that we named, and still had another.",
            witness.name
        ),
    );
    batch(trial, tool, &mut maker, witness, &asked.arguments)
}

/// Arguments go from the whole to the part, so a name after our thing's is of something inside it.
fn names_a_part(arguments: &Value, thing: &Thing) -> bool {
    let is_ours = |leaf: &Leaf| {
        thing.id.as_ref() == Some(leaf.value)
            || thing.marks.iter().any(|mark| as_text(leaf.value).contains(mark))
    };
    let leaves = leaves(arguments);
    let mut after = leaves.iter().rev().take_while(|leaf| !is_ours(leaf));
    leaves.iter().any(is_ours) && after.any(|leaf| Words::of(leaf.key).ends_in("name"))
}

/// Every thing in a list of them goes.
fn batch(
    trial: &mut Trial,
    tool: &Callable,
    maker: &mut Maker,
    witness: &Callable,
    single: &Value,
) -> Option<()> {
    let list = leaves(single)
        .iter()
        .find_map(|leaf| list_above(single, &leaf.pointer).map(str::to_owned))?;
    let things: [Thing; 2] = maker.make_each(trial)?;
    let calls =
        things.iter().map(|thing| Some(question(trial, tool, maker, thing, &[])?.arguments));
    let calls: Vec<Value> = calls.collect::<Option<_>>()?;
    let items: Vec<Value> =
        calls.iter().map(|call| Some(call.pointer(&list)?[0].clone())).collect::<Option<_>>()?;
    if items[0] == items[1] || with_at(&calls[0], &list, 0) != with_at(&calls[1], &list, 0) {
        return None;
    }
    trial.call(tool, &with_at(&calls[0], &list, items))?;
    let left = |trial: &mut Trial| {
        Some(
            things
                .iter()
                .filter(|thing| views(trial, &[witness], maker, thing).iter().any(|it| it.shows_it))
                .count(),
        )
    };
    let left = trial.patiently(left, |left| *left != 1)?;
    let detail = format!(
        "It was to delete two things, and `{}` then still returned one of them.",
        witness.name
    );
    (left == 1).then(|| trial.without_effect(tool, detail))?
}
