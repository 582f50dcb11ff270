//! What a tool is to put into a document is then in it, whole, and so is every item of a list.

use serde_json::{Value, json};
use verdict_text::{Words, edit_leaves, excerpt, leaves};

use crate::data;
use crate::model::{Callable, Form, Role};
use crate::trials::Trial;
use crate::trials::arguments::{list_above, may_be, only_place, places, with, with_at};
use crate::trials::texts::{Echo, echo, shows};

pub fn check(trial: &mut Trial, tool: &Callable) -> Option<()> {
    let writes = tool.role > Role::SetUp && tool.role < Role::Remove && tool.role.changes_state();
    let working = trial.working(tool).filter(|_| writes)?;
    let place = only_place(working).filter(|it| it.is_an_office_file())?;
    // The call that worked made its file, so a second needs another.
    let (path, mut arguments) = match place.path.starts_with("new-") && tool.role == Role::Create {
        true => {
            let path = format!("{}.{}", trial.word(), place.extension()?);
            (path.clone(), place.naming(working, &path))
        }
        false => (place.path, working.clone()),
    };
    let is_a_value = |key: &str| {
        Words::of(key).any(data::DOCUMENT_VALUES) && !Words::of(key).any(data::OLD_TEXT_KEYS)
    };
    let is_text = |value: &Value| value.is_string() && places(value).is_empty();
    let own =
        leaves(&arguments).into_iter().find(|leaf| is_text(leaf.value) && is_a_value(leaf.key));
    let pointer = match own {
        Some(leaf) => leaf.pointer,
        None => {
            let shape = tool.shape();
            let is_a_list = |form: &Form| matches!(form, Form::List { item, .. } if matches!(item.form, Form::Text(_)) && item.choices.is_empty());
            let list = shape
                .properties()
                .into_iter()
                .find(|it| tool.role == Role::Create && may_be(&it.shape, is_a_list))?;
            arguments = with(&arguments, &list.name, json!([""]));
            verdict_text::child("", &list.name) + "/0"
        }
    };
    let [first, second] = trial.words();
    let mut call = with_at(&arguments, &pointer, first.as_str());
    let list =
        list_above(&arguments, &pointer).filter(|list| pointer.starts_with(&format!("{list}/0")));
    if let Some(list) = list {
        let one = call.pointer(list)?[0].clone();
        let mut other = one.clone();
        edit_leaves(&mut other, &mut |_, value| {
            if *value == first {
                *value = second.as_str().into();
            }
        });
        // Items with a place of their own would both go to that place, and a table has so many rows.
        let has_place = leaves(&one).iter().any(|leaf| !leaf.key.is_empty());
        if has_place
            || leaves(&arguments)
                .iter()
                .any(|leaf| leaf.value.is_number() && !leaf.pointer.starts_with(list))
        {
            return None;
        }
        call = with_at(&call, list, vec![one, other]);
    }
    trial.look(&path)?;
    let reply = trial.call(tool, &call);
    let stored = trial.look(&path).and_then(|file| file.readable());
    trial.steps.restore()?;
    let (stored, given) = (reply.and(stored)?, excerpt(&call.to_string()));
    match echo(stored, &first, true) {
        Echo::Damaged(came) => {
            trial.wrong(tool, format!("It was given {first:?}, and {path} then held {came:?}."))
        }
        Echo::Whole if list.is_some() && !shows(stored, &second) => trial.without_effect(
            tool,
            format!("It was given {given}, and {path} then held only the first of the two."),
        ),
        Echo::Whole => trial.right(tool, format!("{path} then held what we gave it.")),
        Echo::Unclear => None,
    }
}
