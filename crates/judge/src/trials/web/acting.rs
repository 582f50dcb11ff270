//! A click, a typed text and a choice reach the element that was named.

use serde_json::Value;
use verdict_text::{Words, leaves};

use super::site::{requests, visit};
use crate::data;
use crate::model::Callable;
use crate::model::page::{self, Element};
use crate::trials::Trial;
use crate::trials::arguments::with_at;
use crate::trials::texts::shows;

pub fn check(trial: &mut Trial, tool: &Callable) -> Option<()> {
    let is = |words| tool.words.any(words);
    let event = match () {
        () if !trial.steps.run.conditions.has_browser() => return None,
        () if is(data::TYPING_VERBS) || is("select") => "input",
        () if is("click") => "click",
        () if is("hover") => "mouseover",
        () if is("press") => "keydown",
        () => return None,
    };
    let element = Element::for_tool(tool, false);
    let mut arguments = on_a_new_page(trial, tool, element)?;
    let typed = is(data::TYPING_VERBS).then(|| trial.word() + "X");
    if let Some(typed) = &typed {
        let is_the_text = |key: &str| Words::of(key).only(data::TYPED_ARGUMENTS);
        let pointer = leaves(&arguments).into_iter().find(|leaf| is_the_text(leaf.key))?.pointer;
        arguments = with_at(&arguments, &pointer, typed.as_str());
    }
    let reply = trial.call(tool, &arguments)?;
    let deeds = requests(trial, &reply)
        .into_iter()
        .filter_map(|path| path.strip_prefix("/event/")?.split_once('/'));
    let is_it = |kind: &str| kind == event || (event == "input" && kind == "change");
    let deeds: Vec<_> = deeds
        .filter(|(kind, _)| is_it(kind))
        .filter_map(|(_, deed)| deed.split_once('/'))
        .collect();
    let own: Vec<_> = deeds
        .iter()
        .filter(|(id, _)| *id == element.id || event == "keydown")
        .map(|(_, value)| *value)
        .collect();
    let (label, names_it) = (element.label, names_an_element(&arguments));
    match (typed, own.iter().max_by_key(|value| value.len())) {
        (Some(typed), Some(held)) if **held != typed && shows(held, &typed[..6]) => trial
            .wrong(tool, format!("It was to type {typed:?}, and the field then held {held:?}.")),
        (Some(typed), Some(held)) if **held != typed => None,
        (_, Some(_)) => trial.right(tool, "Our page then told of exactly what it was to do."),
        // With no element named it acts wherever the focus is, and a script may set a value unseen.
        (_, None) if !names_it || event != "click" || !trial.steps.wait()?.is_empty() => None,
        (_, None) => trial.without_effect(
            tool,
            format!("It was to click {label:?}, and our page saw no click on that."),
        ),
    }
}

fn names_an_element(arguments: &Value) -> bool {
    leaves(arguments).iter().any(|leaf| page::takes_an_element(&Words::of(leaf.key)))
}

/// Opens a page of the trial's own, and gives the tool's arguments for an element of it.
fn on_a_new_page(trial: &mut Trial, tool: &Callable, element: Element) -> Option<Value> {
    let (working, relatives) = (trial.working(tool)?, trial.relatives(tool));
    let visit = visit(trial, relatives.iter().find(|it| page::navigates(it))?)?;
    requests(trial, &visit.reply).contains(&visit.path.as_str()).then_some(())?;
    let leaves = leaves(working);
    let is_a_reference = |leaf: &&verdict_text::Leaf| {
        page::takes_an_element(&Words::of(leaf.key))
            && leaf.value.as_str().is_some_and(|it| !it.starts_with('#'))
    };
    let Some(leaf) = leaves.iter().find(is_a_reference) else { return Some(working.clone()) };
    let reader = relatives.iter().find(|it| it.words.has("snapshot") && it.nouns.len() <= 2)?;
    let snapshot =
        trial.call(reader, trial.working(reader)?).filter(|it| shows(&it.text, &visit.word))?;
    let (_, reference) =
        page::references(&snapshot.text).find(|(label, _)| *label == element.label)?;
    Some(with_at(working, &leaf.pointer, reference))
}
