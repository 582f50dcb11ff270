//! An update of a field with a few choices, such as a priority, takes effect.

use serde_json::Value;
use verdict_text::as_text;

use super::asking::question;
use super::things::Maker;
use super::witnesses::{view, witnesses};
use crate::data;
use crate::model::{Callable, Role};
use crate::trials::Trial;
use crate::trials::arguments::{choices, says, with};

pub fn check(trial: &mut Trial, tool: &Callable) -> Option<()> {
    if tool.role != Role::Update
        || !tool.words.any(data::UPDATING_VERBS)
        || says(tool, data::DEFERRING)
    {
        return None;
    }
    let maker = Maker::all_for(trial, tool, true)
        .into_iter()
        .find(|it| it.tool.nouns.head() == tool.nouns.head())?;
    let (shape, makers_shape) = (tool.shape(), maker.tool.shape());
    let is_shared = |name: &str| makers_shape.properties().iter().any(|own| own.name == name);
    let property = shape.properties().into_iter().find(|it| {
        !it.required && can_be_seen_to_change(&choices(&it.shape)) && is_shared(&it.name)
    })?;
    let (name, allowed) = (&property.name, choices(&property.shape));
    let (old, new) = trial
        .either((allowed[0], allowed[allowed.len() - 1]), (allowed[allowed.len() - 1], allowed[0]));
    let mut maker = maker.giving(name, old);
    let things = maker.make_each::<1>(trial).filter(|things| things[0].arguments[name] == *old)?;
    let asked =
        question(trial, tool, &maker, &things[0], &[]).filter(|it| it.is_pointed && it.is_sure)?;
    // A reader of this one thing, so that the value in its reply is this thing's.
    let witnesses = witnesses(trial, &maker, &things);
    let shows_old = |it: &super::witnesses::View| {
        it.question.is_pointed
            && it.reply.as_ref().is_some_and(|reply| reply.contains(&as_text(old)))
    };
    let before = witnesses
        .into_iter()
        .find_map(|witness| view(trial, witness, &maker, &things[0]).filter(shows_old))?;
    let count = |reply: &str| reply.matches(&as_text(new)).count();
    let (witness, was) = (before.reader, count(before.reply.as_ref()?));
    trial.call(tool, &with(&asked.arguments, name, new.clone()))?;
    let now = trial.patiently(
        |trial| view(trial, witness, &maker, &things[0])?.reply,
        |now| count(now) > was,
    )?;
    match count(&now) > was {
        true => trial.right(tool, format!("`{}` then showed the new `{name}`.", witness.name)),
        false if !now.contains(&as_text(old)) || says(witness, data::CACHING) => None,
        false => trial.without_effect(
            tool,
            format!(
                "It was to set `{name}` to {new}, and `{}` then still showed {old}.",
                witness.name
            ),
        ),
    }
}

/// A reply's ids and times hold any digit, so only words show which choice a thing has.
fn can_be_seen_to_change(allowed: &[&Value]) -> bool {
    allowed.len() > 1 && allowed.iter().all(|choice| as_text(choice).contains(char::is_alphabetic))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_choices_in_words_are_looked_for_in_a_reply() {
        assert!(can_be_seen_to_change(&[&json!("low"), &json!("high")]));
        assert!(!can_be_seen_to_change(&[&json!(1), &json!(5)]));
        assert!(!can_be_seen_to_change(&[&json!("low")]));
    }
}
