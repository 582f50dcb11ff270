//! Data that a tool says it keeps survives a restart.

use super::things::Maker;
use super::witnesses::{views, witnesses};
use crate::data;
use crate::model::{Callable, Role};
use crate::trials::Trial;

pub fn check<'a>(trial: &mut Trial<'_, 'a>, tool: &'a Callable) -> Option<()> {
    let description = tool.description().to_lowercase();
    let promises = data::PROMISES_TO_KEEP.is_match(&description)
        && !data::DISCLAIMS_KEEPING.is_match(&description);
    // After a restart, a store that had been opened is closed.
    let needs_opening = || trial.relatives(tool).iter().any(|other| other.role == Role::SetUp);
    if !promises || needs_opening() {
        return None;
    }
    let mut maker = Maker::of(trial, tool)?;
    let (things, reply) = maker.make(trial, 1)?;
    let witnesses = witnesses(trial, &maker, &things);
    let name = &witnesses.first()?.name;
    // One that wrote a file kept its word, wherever it looks after a restart.
    if trial.stored_by(&reply).is_none_or(|stored| !stored.is_empty()) {
        return None;
    }
    for _ in 0..trial.either(1, 12) {
        trial.steps.wait()?;
    }
    trial.steps.restart()?;
    let after = views(trial, &witnesses, &maker, &things[0]);
    let is_gone =
        after.iter().all(|view| !view.shows_it) && after.iter().any(|view| view.reply.is_some());
    let detail = format!(
        "It says that it keeps what it is given, but it wrote no file, and after a restart `{name}` no longer had it."
    );
    is_gone.then(|| trial.without_effect(tool, detail))?
}
