//! A write that is refused changes nothing.

use super::things::Maker;
use super::witnesses::{views, witnesses};
use crate::model::{Callable, Role};
use crate::reply::Reading;
use crate::trials::Trial;
use crate::trials::arguments::with_at;
use crate::trials::texts::shows;

/// The refusal is that of a name which is taken.
pub fn check<'a>(trial: &mut Trial<'_, 'a>, tool: &'a Callable) -> Option<()> {
    let mut maker = Maker::of(trial, tool).filter(|_| tool.role == Role::Create)?;
    let text = maker.fields.iter().rfind(|field| field.is_text)?.clone();
    (maker.fields.len() > 1).then_some(())?;
    let things = maker.make_each::<1>(trial)?;
    let word = trial.word();
    let reply = trial.send(tool, &with_at(&things[0].arguments, &text.pointer, word.as_str()))?;
    matches!(reply.reading, Reading::Refusal { marked: true }).then_some(())?;
    // A history rightly has an entry for a refused call.
    let mut witnesses = witnesses(trial, &maker, &things);
    witnesses.retain(|witness| witness.nouns == tool.nouns);
    let views = views(trial, &witnesses, &maker, &things[0]);
    let view = views.iter().find(|view| view.reply.as_ref().is_some_and(|it| shows(it, &word)))?;
    let (field, reader) = (&text.name, &view.reader.name);
    trial.wrong(tool, format!("It refused a second thing of the same name, but `{reader}` then showed that one's `{field}`."))
}
