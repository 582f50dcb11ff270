//! A drawing that can be had as SVG bears the labels that it was given.

use serde_json::Value;
use verdict_text::{Words, leaves};

use super::Trial;
use super::arguments::{choices, places, property, with, with_at};
use crate::data;
use crate::model::Callable;

const MOST_LABELS: usize = 4;

/// A chart may leave out a label that has no room, so this never blames.
pub fn check(trial: &mut Trial, tool: &Callable) -> Option<()> {
    let working = trial
        .working(tool)
        .filter(|it| places(it).is_empty() && trial.is_offline() && !trial.is_verified(tool))?;
    let shape = tool.shape();
    let mut arguments = shape.properties().into_iter().find_map(|it| {
        let is_svg =
            |choice: &&Value| choice.as_str().is_some_and(|it| it.eq_ignore_ascii_case("svg"));
        Some(with(working, &it.name, choices(&it.shape).into_iter().find(is_svg)?.clone()))
    })?;
    if let Some(title) = property(tool, "title") {
        arguments = with(&arguments, &title.name, "");
    }
    let is_label = |key: &str| Words::of(key).only(data::LABEL_KEYS);
    let labels =
        leaves(&arguments).into_iter().filter(|it| it.value.is_string() && is_label(it.key));
    let pointers: Vec<String> = labels.take(MOST_LABELS).map(|leaf| leaf.pointer).collect();
    // A title alone would say nothing of the data.
    pointers.iter().find(|pointer| *pointer != "/title")?;
    let mut words = Vec::new();
    for pointer in &pointers {
        let word = trial.word();
        arguments = with_at(&arguments, pointer, word.as_str());
        words.push(word);
    }
    let reply = trial.call(tool, &arguments)?;
    let is_drawn = |word: &String| reply.text.contains(&format!(">{word}"));
    (reply.text.contains("<svg") && words.iter().all(is_drawn))
        .then(|| trial.right(tool, "Asked for SVG, it drew each label that we gave its data."))?
}
