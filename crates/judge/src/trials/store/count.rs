//! A count follows the things that are made.

use super::asking::question;
use super::things::{Maker, Thing};
use super::witnesses::witnesses;
use crate::data;
use crate::model::{Callable, Role};
use crate::reply::numbers_in;
use crate::trials::Trial;
use crate::trials::arguments::says;

pub fn check(trial: &mut Trial, tool: &Callable) -> Option<()> {
    if tool.role != Role::Read || !tool.words.any(data::COUNTS) {
        return None;
    }
    let mut maker = Maker::all_for(trial, tool, false).into_iter().next()?;
    let unmade = maker.draft(trial);
    let asked =
        question(trial, tool, &maker, &unmade, &[]).filter(|it| !it.is_pointed && it.is_sure)?;
    let numbers = |trial: &mut Trial| {
        let reply = trial.call(tool, &asked.arguments)?;
        let text = data::STAMP.replace_all(&reply.text, "");
        Some(
            numbers_in(&text)
                .filter(|it| it.fract() == 0.0)
                .map(|it| it as i64)
                .collect::<Vec<_>>(),
        )
    };
    let before = numbers(trial)?;
    let things: [Thing; 3] = maker.make_each(trial)?;
    let is_its_job = tool.words.has("count")
        && tool.nouns == maker.tool.nouns
        && tool.shape().properties().is_empty()
        && !tool.summary.any(data::PARTIAL)
        && !says(tool, data::CACHING);
    let has_grown = |now: &Vec<i64>| {
        let mut grown = before.iter().filter_map(|old| old.checked_add(3));
        grown.any(|count| now.contains(&count) && !before.contains(&count))
    };
    let now = trial.patiently(numbers, |now| has_grown(now) || !is_its_job)?;
    if has_grown(&now) {
        return trial.right(tool, "Its count rose by the 3 things that we made.");
    }
    let (&[old], &[new], true) = (&before[..], &now[..], is_its_job) else { return None };
    // Earlier writes that came late may add to it.
    (new < old.checked_add(3)?).then_some(())?;
    let name = &witnesses(trial, &maker, &things).first()?.name;
    trial.wrong(
        tool,
        format!("We made 3 things, which `{name}` shows, and its count went from {old} to {new}."),
    )
}
