//! A copy or a move brings the whole file to its new place, and only a move takes it from the old.

use crate::data;
use crate::model::Callable;
use crate::trials::Trial;
use crate::trials::arguments::{bare, places};
use crate::trials::texts::awkward;

pub fn check(trial: &mut Trial, tool: &Callable) -> Option<()> {
    let (moves, copies) = (tool.words.any(data::MOVES), tool.words.any(data::COPIES));
    let is_plain = moves != copies && tool.nouns.only(data::PLAIN_FILE_NOUNS);
    let arguments = bare(tool, trial.working(tool).filter(|_| is_plain)?);
    let [one, other] = places(&arguments).try_into().ok()?;
    let is_source = |pointer: &str| verdict_text::Words::of(pointer).any(data::SOURCE_KEYS);
    let (from, to) = match (is_source(&one.pointer), is_source(&other.pointer)) {
        (true, false) => (one, other),
        (false, true) => (other, one),
        _ => return None,
    };
    let [old, new, first, last] = trial.words();
    let (old, new, text) =
        (format!("{old}.txt"), format!("{new}.txt"), awkward(&first, &last, true));
    trial.put(&[(&old, &text)])?;
    trial.call(tool, &to.naming(&from.naming(&arguments, &old), &new))?;
    let arrived = trial.look(&new)?.text()?;
    let stays =
        trial.patiently(|trial| Some(trial.look(&old)?.exists), |stays| *stays == copies)?;
    match (arrived == text, stays == copies) {
        (true, true) => trial.right(tool, "The whole file was then at its new place."),
        (false, _) => {
            trial.wrong(tool, format!("{old} held {text:?}, and {new} holds {arrived:?}."))
        }
        (_, false) if moves => {
            trial.without_effect(tool, format!("It was to move {old}, which is still there."))
        }
        (_, false) => trial.wrong(tool, format!("It was to copy {old}, which is gone.")),
    }
}
