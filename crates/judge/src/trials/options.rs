//! Each switch and each of a few choices works, and not only the ones that we happened to send.

use serde_json::Value;
use verdict_record::Kind;
use verdict_text::{Words, as_text};

use super::Trial;
use super::arguments::{choices, may_be, with};
use crate::data;
use crate::model::{Callable, Form, Property, Role, paths_named};
use crate::oracles::Proof;
use crate::reply::Reading;

const MOST_CALLS: usize = 10;

pub fn check(trial: &mut Trial, tool: &Callable) -> Option<()> {
    let is_gentle = tool.kind == Kind::Tool && tool.role > Role::SetUp && tool.role < Role::Remove;
    // On a real service, an option may cost more than the call that the user allowed. In a browser it may leave the page.
    let working = trial
        .working(tool)
        .filter(|_| is_gentle && trial.is_offline() && !trial.steps.run.conditions.has_browser())?;
    let shape = tool.shape();
    let properties =
        shape.properties().into_iter().filter(|it| !Words::of(&it.name).any(data::RISKY_OPTIONS));
    let variations = properties.flat_map(|it| values(it).into_iter().map(move |value| (it, value)));
    let variations =
        variations.filter(|(property, value)| working.get(&property.name) != Some(value));
    for (property, value) in variations.take(MOST_CALLS) {
        let arguments = with(working, &property.name, value.clone());
        let paths = if tool.role == Role::Read { Vec::new() } else { paths_named(&arguments) };
        trial.steps.look(paths.clone())?;
        let reply = trial.send(tool, &arguments);
        if !paths.is_empty() {
            trial.steps.restore()?;
        }
        let Some(Reading::Fault(mut fault)) =
            reply.filter(|it| !it.reading.is_fatal()).map(|it| it.reading.clone())
        else {
            continue;
        };
        // The call before must still work, or the option is not what made the difference.
        if fault.is_certain
            && trial.call(tool, working).is_some()
            && trial
                .send(tool, &arguments)
                .is_some_and(|it| matches!(it.reading, Reading::Fault(_)))
        {
            fault.detail = format!("With `{}` at {value}: {}", property.name, fault.detail);
            return trial.conclude(tool, Proof::Wrong(fault));
        }
    }
    None
}

fn values(property: &Property) -> Vec<Value> {
    let is_harmless = |choice: &&Value| {
        let words = Words::of(&as_text(choice));
        Role::of(&words, &Words::default(), false) < Role::Remove && !words.any(data::RISKY_OPTIONS)
    };
    match &property.shape {
        shape if may_be(shape, |form| matches!(form, Form::Boolean)) => {
            vec![(shape.default != Some(true.into())).into()]
        }
        shape => choices(shape).into_iter().filter(is_harmless).take(6).cloned().collect(),
    }
}
