//! Telling work from a reply that is the same whatever is asked.

use std::collections::HashMap;

use serde_json::Value;
use verdict_record::{KEYWORD, Kind, Purpose};
use verdict_text::{as_text, edit_leaves, leaves, masked, start_of, strings};

use super::attempt::Tried;
use super::findings::{Findings, Success};
use crate::data;
use crate::events::shows_local_work;
use crate::model::{Callable, Role};
use crate::reply::Reading;
use crate::steps::Steps;

/// What an answer shows of real work. `earlier` holds the arguments of the calls that worked.
pub(super) fn weigh(
    steps: &mut Steps,
    tool: &Callable,
    tried: &Tried,
    earlier: &[Value],
    may_vary: bool,
) -> Success {
    let (call, text) = (&steps.run.calls[tried.read.call], tried.read.text.as_str());
    let arguments = call.arguments();
    let mut success = Success::plain(tried.read.call, tried.proof.clone());
    success.calls.extend(&tried.read_back);
    success.repeats_input = repeats_input(arguments, text);
    if success.proof.is_some()
        || tried.read.is_as_described
        || shows_local_work(&tried.events)
        || call.asked_us
        || recalls(earlier, arguments, text)
    {
        return success;
    }
    success.unproven_gist = Some(gist(tool, arguments, text));
    // A step in a guided workflow answers with fixed directions to the next tool.
    let is_guidance = text.len() > 400
        && steps.tools().iter().take(100).any(|other| {
            other.words.len() > 1 && other.name != tool.name && text.contains(&other.name)
        });
    // Other input would keep it waiting.
    let waits = tool.words.any(data::WAITING_VERBS);
    if !may_vary || waits || is_guidance || success.repeats_input || text.is_empty() {
        return success;
    }
    for control in controls_for(tool, arguments, text) {
        let Some(other) = steps.call(tool, &control, Purpose::Control) else { break };
        success.is_constant =
            other.reading == Reading::Answer && is_same_reply(tool, &other.text, text);
        if !success.is_constant {
            break;
        }
        success.calls.push(other.call);
    }
    success
}

fn repeats_input(arguments: &Value, text: &str) -> bool {
    strings(arguments).any(|own| own.lines().any(|line| line.len() > 2 && text.contains(line)))
}

/// Whether the reply holds text that only an earlier call gave, which takes real state.
fn recalls(earlier: &[Value], arguments: &Value, text: &str) -> bool {
    let is_earlier =
        |given: &str| given.len() > 5 && !strings(arguments).any(|own| own.contains(given));
    let text = start_of(text, 4000);
    let given = earlier.iter().rev().take(50).flat_map(strings);
    given
        .filter_map(|given| given.split(['"', '\n']).next())
        .any(|given| given.contains(KEYWORD) && is_earlier(given) && text.contains(given))
}

/// Other inputs to compare a reply with. A yes or a no is often the same by chance, so it gets a second.
fn controls_for(tool: &Callable, arguments: &Value, text: &str) -> Vec<Value> {
    let unlike = control_for(tool, arguments, "zq-unlike-7781", |number| number.saturating_add(1));
    let least =
        data::YES_OR_NO.is_match(text.trim()).then(|| control_for(tool, arguments, "a", |_| 0));
    unlike.into_iter().chain(least.flatten()).collect()
}

/// Whether two replies differ in nothing that the input could have caused.
fn is_same_reply(tool: &Callable, one: &str, other: &str) -> bool {
    one == other
        || (tool.role == Role::Read
            && without_stamps(tool, one)
                .is_some_and(|one| Some(one) == without_stamps(tool, other)))
}

/// The reply without the request ids, times and counters that make a stock phrase look fresh.
/// `None` when it has none, or when they may be the answer.
fn without_stamps(tool: &Callable, text: &str) -> Option<String> {
    let deals_in_them = tool.words.any(data::STAMP_JOBS);
    let is_stamped =
        text.len() < 400 && (data::STAMP.is_match(text) || data::COUNTER.is_match(text));
    (is_stamped && !deals_in_them)
        .then(|| data::COUNTER.replace_all(&data::STAMP.replace_all(text, ""), "").into_owned())
}

/// Quite different input that the schema still allows.
fn control_for(
    tool: &Callable,
    arguments: &Value,
    text: &str,
    change: fn(i64) -> i64,
) -> Option<Value> {
    if tool.kind != Kind::Tool {
        return None;
    }
    let mut control = arguments.clone();
    for leaf in leaves(arguments).iter().take(12) {
        let mut changed = control.clone();
        if let Some(value) = changed.pointer_mut(&leaf.pointer) {
            edit_leaves(value, &mut |_, value| match value {
                Value::String(_) => *value = text.into(),
                Value::Number(number) => {
                    *value = match number.as_i64() {
                        Some(whole) => change(whole).into(),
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
    own.extend(strings(arguments).map(|text| Value::from(text).to_string()));
    own.push(tool.name.clone());
    own.push(arguments.to_string());
    let text = without_stamps(tool, text).unwrap_or_else(|| start_of(text, 2000).to_owned());
    let rest = masked(&text, own.iter().map(String::as_str).filter(|word| word.len() > 1), "");
    rest.chars().filter(|character| character.is_alphanumeric()).take(300).collect()
}

/// For each tool, why its success is no proof of work, if it is not.
pub(super) fn doubts(tools: &[Callable], findings: &[Findings]) -> Vec<Option<&'static str>> {
    let gist = |index: usize| {
        let own = &findings[index];
        own.best_success()
            .map_or(&own.empty_gist, |it| &it.unproven_gist)
            .as_deref()
            .filter(|gist| !gist.is_empty())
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
    sharers.retain(|gist, alike| {
        // Tools that work on one number all answer with it.
        let is_a_number = gist.len() <= 16 && gist.ends_with(|c: char| c.is_ascii_digit());
        let unlike_jobs = alike.iter().any(|index| tools[*index].role != tools[alike[0]].role);
        let is_fixed = alike.iter().all(|index| {
            findings[*index].best_success().is_none_or(|success| !success.repeats_input)
        });
        // Two tools may rightly agree, as a list of tables and a query for them do.
        let fewest = if is_a_number { answering.max(4) } else { answering.div_ceil(2).max(3) };
        alike.len() >= fewest && (unlike_jobs || is_fixed)
    });
    let doubt = |index: usize| match findings[index].best_success()? {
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
