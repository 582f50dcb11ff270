//! An inverse undoes: what one tool encodes, its opposite decodes.

use verdict_text::{leaves, strings};

use crate::data;
use crate::model::Callable;
use crate::trials::Trial;
use crate::trials::arguments::{bare, places, with_at};
use crate::trials::texts::{Echo, awkward, echo};
use verdict_text::documents;

pub fn check(trial: &mut Trial, tool: &Callable) -> Option<()> {
    let (there, back) = data::OPPOSITES
        .iter()
        .filter_map(|pair| pair.split_once(' '))
        .find(|(there, _)| tool.words.has(there))?;
    let rest = |tool: &Callable| tool.words.without(|word| word == there || word == back);
    let inverse = trial
        .relatives(tool)
        .into_iter()
        .find(|other| other.words.has(back) && rest(other) == rest(tool))?;
    let sole_text = |trial: &Trial, tool: &Callable| {
        let arguments = bare(tool, trial.working(tool)?);
        let [only] = &leaves(&arguments)[..] else { return None };
        let pointer = only.pointer.clone();
        (only.value.is_string() && places(&arguments).is_empty())
            .then_some((arguments.clone(), pointer))
    };
    let ((forward, at), (backward, back_at)) =
        (sole_text(trial, tool)?, sole_text(trial, inverse)?);
    let [first, last] = trial.words();
    let text = awkward(&first, &last, false);
    let reply = trial.call(tool, &with_at(&forward, &at, text.as_str()))?;
    let documents = documents(&reply.text);
    let longest =
        documents.iter().flat_map(strings).filter(|it| *it != text).max_by_key(|it| it.len());
    let encoded =
        longest.unwrap_or_else(|| reply.text.rsplit(": ").next().unwrap_or_default().trim());
    let decoded = trial.call(
        inverse,
        &with_at(&backward, &back_at, Some(encoded).filter(|it| !it.contains(&text))?),
    )?;
    let (one, other) = (&tool.name, &inverse.name);
    match echo(&decoded.text, &text, true) {
        Echo::Whole => {
            trial.right(tool, format!("`{other}` turned its answer back into exactly our text."));
            trial.right(
                inverse,
                format!("It turned the answer of `{one}` back into exactly our text."),
            )
        }
        Echo::Damaged(came) => trial.wrong(
            tool,
            format!("It was given {text:?}, and `{other}` turned its answer back into {came:?}."),
        ),
        Echo::Unclear => None,
    }
}
