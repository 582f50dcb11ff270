//! What a tool is given to keep, or to copy, is then in a file that it wrote.

use verdict_text::{Words, leaves};

use super::Trial;
use super::arguments::{only_place, with_at};
use super::store::is_free;
use super::texts::shows;
use crate::data;
use crate::model::{Callable, Role};

/// A server may keep things in any form, so this never blames.
pub fn check(trial: &mut Trial, tool: &Callable) -> Option<()> {
    let is_wanted = trial.is_offline() && !trial.is_verified(tool) && tool.role < Role::Remove;
    let working = trial.working(tool).filter(|_| is_wanted)?;
    if tool.words.any(data::COPIES) {
        let source = only_place(working)?.path;
        let text = trial.look(&source)?.readable().filter(|text| !text.is_empty())?;
        let reply = trial.call(tool, working)?;
        let is_copied = trial.stored_by(&reply)?.contains(text);
        return is_copied.then(|| {
            trial.right(tool, format!("It wrote a file with all that {source} holds."))
        })?;
    }
    (tool.role.changes_state() && tool.role > Role::SetUp && only_place(working).is_none())
        .then_some(())?;
    let is_new_text = |pointer: &str| {
        let words = Words::of(pointer);
        words.any(data::FREE_TEXT_KEYS) && !words.any(data::OLD_TEXT_KEYS)
    };
    let leaves = leaves(working);
    let leaf =
        leaves.iter().find(|leaf| is_new_text(&leaf.pointer) && is_free(tool, working, leaf))?;
    let word = trial.word();
    let text = format!("{} {word}", leaf.value.as_str()?);
    let reply = trial.call(tool, &with_at(working, &leaf.pointer, text))?;
    shows(&trial.stored_by(&reply)?, &word)
        .then(|| trial.right(tool, "Its storage then held what we gave it."))?
}
