//! A search finds what matches, and leaves out what does not.

use super::asking::question;
use super::things::{Maker, Thing};
use super::witnesses::witnesses;
use crate::data;
use crate::model::{Callable, Role};
use crate::reply::Reading;
use crate::trials::Trial;
use crate::trials::arguments::says;
use crate::trials::texts::position;

pub fn check(trial: &mut Trial, tool: &Callable) -> Option<()> {
    if tool.role != Role::Read || !tool.words.any(data::SEARCHES) {
        return None;
    }
    Maker::all_for(trial, tool, false).into_iter().find_map(|maker| among(trial, tool, maker))
}

/// `None` when these things showed nothing, so that another kind is worth a try.
fn among(trial: &mut Trial, tool: &Callable, mut maker: Maker) -> Option<()> {
    let unmade = maker.draft(trial);
    let asked = question(trial, tool, &maker, &unmade, &[])?;
    // A finder by key is a getter, and not a search.
    let has_query = verdict_text::strings(&asked.arguments).any(|text| text == unmade.marks[0]);
    has_query.then_some(())?;
    let things: [Thing; 2] = maker.make_each(trial)?;
    let first = found(trial, tool, &maker, &things, &things[0])?;
    let second = found(trial, tool, &maker, &things, &things[1])?;
    let is_fuzzy = says(tool, data::FUZZY);
    let query = &things[1].marks[0];
    match (&first[..], &second[..]) {
        ([0], [1]) => trial.right(tool, "It found the thing that matched, and left out the one that did not."),
        ([0, 1], [1, 0]) => trial.right(tool, "It put the thing that matched before one that did not."),
        ([], []) if !is_fuzzy && asked.is_sure && maker.tool.nouns == tool.nouns => {
            return finds_nothing(trial, tool, &maker, &things[0]).or(Some(()));
        }
        ([], []) => return None,
        _ if is_fuzzy => None,
        // A thing with one word shows in no search for that word, so only the other's place tells.
        ([1], [0]) if things[0].marks.len() > 1 => trial.wrong(tool, format!("A search for {query:?} left out the thing with that word, and returned one without it.")),
        ([_, _], _) if first == second => {
            trial.wrong(tool, format!("A search for {query:?} returned a thing without that word, and a search for another word gave the same."))
        }
        _ => None,
    };
    Some(())
}

/// Which of the things a search for one returns, in its order.
fn found(
    trial: &mut Trial,
    tool: &Callable,
    maker: &Maker,
    things: &[Thing],
    wanted: &Thing,
) -> Option<Vec<usize>> {
    let arguments = question(trial, tool, maker, wanted, &[])?.arguments;
    let reply = trial.call(tool, &arguments)?;
    let place = |thing: &Thing| {
        thing
            .marks
            .iter()
            .filter(|mark| **mark != wanted.marks[0])
            .filter_map(|mark| position(&reply.text, mark))
            .min()
    };
    let mut found: Vec<_> =
        things.iter().enumerate().filter_map(|(at, thing)| Some((place(thing)?, at))).collect();
    found.sort_unstable();
    Some(found.into_iter().map(|(_, at)| at).collect())
}

/// It is wrong to find a thing by none of its words, if another reader shows that it is there.
fn finds_nothing(trial: &mut Trial, tool: &Callable, maker: &Maker, thing: &Thing) -> Option<()> {
    let witness = witnesses(trial, maker, std::slice::from_ref(thing)).first().copied()?;
    let finds_any = |trial: &mut Trial| {
        let by = |mark: &String| Thing { marks: vec![mark.clone()], ..thing.clone() };
        let mut replies = thing
            .marks
            .iter()
            .map(|mark| trial.call(tool, &question(trial, tool, maker, &by(mark), &[])?.arguments));
        Some(replies.any(|reply| reply.is_none_or(|reply| reply.reading != Reading::Empty)))
    };
    let is_found = trial.patiently(finds_any, |is_found| *is_found)?;
    let detail = format!(
        "`{}` shows a thing with the word {:?}, and a search for it found nothing.",
        witness.name, thing.marks[0]
    );
    (!is_found && !says(tool, data::INDEXING) && tool.shape().properties().len() <= 3)
        .then(|| trial.wrong(tool, detail))?
}
