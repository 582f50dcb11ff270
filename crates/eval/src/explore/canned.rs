//! Telling work from a reply that is the same whatever is asked.

use std::collections::HashMap;

use serde_json::Value;

use super::findings::Findings;
use crate::callable::{Callable, Kind};
use crate::json::{as_text, edit_leaves, leaves};
use crate::words::start_of;

pub(super) fn repeats_input(arguments: &Value, text: &str) -> bool {
    crate::json::strings(arguments)
        .any(|own| own.lines().any(|line| line.len() > 2 && text.contains(line)))
}

/// Quite different input that the schema still allows.
pub(super) fn control_for(tool: &Callable, arguments: &Value) -> Option<Value> {
    if tool.kind != Kind::Tool {
        return None;
    }
    let mut control = arguments.clone();
    for leaf in leaves(arguments).iter().take(12) {
        let mut changed = control.clone();
        if let Some(value) = changed.pointer_mut(&leaf.pointer) {
            edit_leaves(value, &mut |_, value| match value {
                Value::String(_) => *value = "zq-unlike-7781".into(),
                Value::Number(number) => {
                    *value = match number.as_i64() {
                        Some(whole) => whole.saturating_add(1).into(),
                        None => (number.as_f64().unwrap_or(0.0) * 2.0).into(),
                    }
                }
                _ => {}
            });
        }
        if tool.accepts(&changed) {
            control = changed;
        }
    }
    (control != *arguments).then_some(control)
}

/// What is left of a reply without the tool's name and our own input.
pub(super) fn gist(tool: &Callable, arguments: &Value, text: &str) -> String {
    let mut own: Vec<String> = leaves(arguments)
        .iter()
        .flat_map(|leaf| [leaf.key.to_owned(), as_text(leaf.value)])
        .collect();
    own.extend(crate::json::strings(arguments).map(|text| Value::from(text).to_string()));
    own.push(tool.name.clone());
    own.retain(|word| word.len() > 1);
    own.sort_by_key(|word| std::cmp::Reverse(word.len()));
    let rest =
        own.iter().fold(start_of(text, 2000).to_owned(), |text, word| text.replace(word, ""));
    rest.chars().filter(|character| character.is_alphanumeric()).take(300).collect()
}

/// For each tool, why its success is no proof of work, if it is not.
pub(super) fn doubts(tools: &[Callable], findings: &[Findings]) -> Vec<Option<&'static str>> {
    let gist = |index: usize| {
        findings[index].success.as_ref()?.unproven_gist.as_deref().filter(|gist| !gist.is_empty())
    };
    let is_tool = |index: &usize| tools[*index].kind == Kind::Tool;
    let answering =
        (0..tools.len()).filter(is_tool).filter(|index| findings[*index].success.is_some()).count();
    let mut sharers: HashMap<&str, Vec<usize>> = HashMap::new();
    for index in (0..tools.len()).filter(is_tool) {
        if let Some(gist) = gist(index) {
            sharers.entry(gist).or_default().push(index);
        }
    }
    // Tools that only repeat their input are alike because they are meant to be.
    sharers.retain(|_, alike| {
        let unlike_jobs = alike.iter().any(|index| tools[*index].role != tools[alike[0]].role);
        let is_fixed = alike.iter().all(|index| {
            findings[*index].success.as_ref().is_some_and(|success| !success.repeats_input)
        });
        alike.len() >= 2 && alike.len() * 2 >= answering && (unlike_jobs || is_fixed)
    });
    let doubt = |index: usize| match findings[index].success.as_ref()? {
        success if success.is_constant => Some("It gave the same reply to quite different input."),
        _ if gist(index).is_some_and(|gist| sharers.contains_key(gist)) => {
            Some("It gave the same reply as other tools.")
        }
        _ => None,
    };
    let shows_real_work = (0..tools.len())
        .filter(is_tool)
        .any(|index| findings[index].success.is_some() && doubt(index).is_none());
    // "Saved" is all that a write need say, on a server whose other tools show that it keeps state.
    (0..tools.len())
        .map(|index| {
            doubt(index).filter(|_| !(shows_real_work && tools[index].role.changes_state()))
        })
        .collect()
}
