//! A tool that is marked idempotent adds nothing when it is called again.

use super::things::Maker;
use super::witnesses::{view, witnesses};
use crate::data;
use crate::model::Callable;
use crate::trials::Trial;

pub fn check<'a>(trial: &mut Trial<'_, 'a>, tool: &'a Callable) -> Option<()> {
    if tool.definition["annotations"]["idempotentHint"] != true {
        return None;
    }
    let mut maker = Maker::of(trial, tool)?;
    let things = maker.make_each::<1>(trial)?;
    // A history rightly has an entry for each call.
    let is_of_things = |it: &&Callable| it.nouns == tool.nouns && !it.words.any(data::LOG_NOUNS);
    let witness = witnesses(trial, &maker, &things).into_iter().find(is_of_things)?;
    let (thing, mark) = (&things[0], things[0].marks.last()?);
    let times =
        |trial: &mut Trial| Some(view(trial, witness, &maker, thing)?.reply?.matches(mark).count());
    let once = times(trial).filter(|once| *once > 0)?;
    trial.call(tool, &thing.arguments)?;
    let detail = format!(
        "It is marked idempotent, but after the same call twice `{}` showed the thing twice.",
        witness.name
    );
    (times(trial)? == 2 * once).then(|| trial.wrong(tool, detail))?
}
