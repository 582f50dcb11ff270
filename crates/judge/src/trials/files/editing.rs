//! An edit changes the text that was named, to exactly the new text, and nothing else.

use serde_json::json;
use verdict_text::{Words, edit_leaves, excerpt, mentions};

use crate::data;
use crate::model::{Callable, Role};
use crate::trials::Trial;
use crate::trials::arguments::{bare, list_above, only_place, says, text_under, with_at};
use crate::trials::texts::{Echo, awkward, echo, shown, shows};

pub fn check(trial: &mut Trial, tool: &Callable) -> Option<()> {
    let mut arguments = bare(tool, trial.working(tool).filter(|_| tool.role == Role::Update)?);
    let place = only_place(&arguments).filter(|place| place.is_plain_text())?;
    let (old_at, _) =
        text_under(&arguments, data::OLD_TEXT_KEYS).filter(|it| it.0 != place.pointer)?;
    let (new_at, _) =
        text_under(&arguments, data::NEW_TEXT_KEYS).filter(|it| it.0 != place.pointer)?;
    edit_leaves(&mut arguments, &mut |key, value| {
        if Words::of(key).any(data::DRY_RUN_KEYS) && *value == true {
            *value = false.into();
        }
    });
    let ([name, old, second_old, first, last, second_new], kept): (_, [String; 2]) =
        (trial.words(), trial.words());
    let (path, text) = (format!("{name}.txt"), awkward(&first, &last, false));
    trial.put(&[(&path, &format!("{}\n{old}\n{second_old}\n{}\n", kept[0], kept[1]))])?;
    let edit = |old: &str, new: &str| {
        with_at(&with_at(&place.naming(&arguments, &path), &old_at, old), &new_at, new)
    };
    let mut call = edit(&old, &text);
    let list = list_above(&call, &old_at).filter(|list| !place.pointer.starts_with(list));
    if let Some(list) = list {
        let both =
            json!([call.pointer(list)?[0], edit(&second_old, &second_new).pointer(list)?[0]]);
        call = with_at(&call, list, both);
    }
    let reply = trial.call(tool, &call)?;
    let stored =
        trial.patiently(|trial| trial.look(&path)?.text(), |stored| shows(stored, &first))?;
    let holds = format!("{path} holds {:?}", excerpt(stored));
    match echo(stored, &text, false) {
        Echo::Damaged(_) if !says(tool, data::TAKES_PATTERNS) => {
            trial.wrong(tool, format!("It was to put in {text:?}, and {holds}."))
        }
        Echo::Whole if shown(stored, &kept).len() < kept.len() => {
            trial.wrong(tool, format!("It was to change one line of four, and {holds}."))
        }
        Echo::Whole
            if list.is_some()
                && !shows(stored, &second_new)
                && !mentions(&reply.text, &["fail"]) =>
        {
            trial.without_effect(
                tool,
                format!("It was given two edits and made only the first: {holds}."),
            )
        }
        Echo::Whole => trial.right(
            tool,
            "It changed the text that we named to exactly the new text, and nothing else.",
        ),
        _ => None,
    }
}
