//! A colour, a font or a merged range that a tool is given for a document is then in it.

use verdict_text::Words;

use crate::data;
use crate::model::{Callable, Form, Role};
use crate::trials::Trial;
use crate::trials::arguments::{may_be, only_place, with};
use crate::trials::texts::shows;

/// A style may rightly apply to nothing, so this never blames.
pub fn check(trial: &mut Trial, tool: &Callable) -> Option<()> {
    let writes = !matches!(tool.role, Role::SetUp | Role::Read) && tool.role < Role::Remove;
    let working = trial.working(tool).filter(|_| writes && !trial.is_verified(tool))?;
    let path = only_place(working).filter(|place| place.is_an_office_file())?.path;
    let shape = tool.shape();
    let (name, value) = shape.properties().into_iter().find_map(|it| {
        let (name, is_text) =
            (Words::of(&it.name), may_be(&it.shape, |it| matches!(it, Form::Text(_))));
        let value = match () {
            () if name.only(data::FONT_KEYS) && name.has("font") => "garamond",
            () if name.any(data::COLOUR_KEYS) => "1a7f3c",
            () if name.only(data::RANGE_KEYS) && tool.words.has("merge") => "M31:N32",
            () => return None,
        };
        is_text.then_some((&it.name, value))
    })?;
    let was_there = shows(trial.look(&path)?.readable()?, &value.to_lowercase());
    let reply = trial.call(tool, &with(working, name, value));
    let stored = trial.look(&path).and_then(|file| file.readable());
    trial.steps.restore()?;
    (!was_there && shows(reply.and(stored)?, &value.to_lowercase()))
        .then(|| trial.right(tool, format!("{path} then held the `{name}` that we gave.")))?
}
