//! Finding out whether a tool that lists no arguments throws for want of some.

use serde_json::{Map, Value};
use verdict_record::{KEYWORD, Kind, Purpose, WORKSPACE};
use verdict_report::Cause;
use verdict_text::{Words, excerpt, start_of};

use crate::data;
use crate::model::{Callable, Role};
use crate::reply::{Fault, Read, Reading};
use crate::steps::Steps;

/// A missing setting throws in the same words, so only an answer to guessed arguments is proof.
pub(super) fn hidden_arguments(
    steps: &mut Steps,
    tool: &Callable,
    arguments: &Value,
    read: &Read,
) -> Option<Fault> {
    let error = start_of(&read.text, 1000);
    let is_unexplained = matches!(
        read.reading,
        Reading::Refusal { .. } | Reading::Fault(Fault { is_certain: false, .. })
    );
    let is_suspect = is_unexplained
        && tool.kind == Kind::Tool
        && arguments.as_object().is_some_and(Map::is_empty)
        && data::ABSENT_VALUE.is_match(error)
        && tool.shape().properties().is_empty();
    let guesses = is_suspect.then(|| guesses(tool, error))?;
    if steps.call(tool, &guesses, Purpose::Control)?.reading != Reading::Answer {
        return None;
    }
    // Twice, or a tool that fails every other call would look the same.
    for _ in 0..2 {
        if steps.call(tool, arguments, Purpose::Control)?.text != read.text {
            return None;
        }
    }
    let detail = format!(
        "Its schema lists no arguments, yet it answers only when given some: {}",
        excerpt(error)
    );
    Some(Fault::certain(Cause::UndeclaredArguments, detail))
}

/// A value under each name that the error, the tool or custom suggests.
fn guesses(tool: &Callable, error: &str) -> Value {
    let quoted = error.split(['\'', '"']).skip(1).step_by(2).filter(|name| !name.contains(' '));
    let names = quoted.take(4).chain(tool.nouns.iter()).chain(data::USUAL_ARGUMENTS.split(' '));
    // Later tools count on the samples.
    let file = if tool.role == Role::Read { "sample.txt" } else { "new-guess.txt" };
    let value = |name: &str| match Words::of(name).head() {
        "path" | "file" | "filename" => format!("{WORKSPACE}/{file}").into(),
        "a" | "b" | "n" | "number" | "count" | "amount" => 2.into(),
        _ => Value::from(KEYWORD),
    };
    names.map(|name| (name.to_owned(), value(name))).collect()
}
