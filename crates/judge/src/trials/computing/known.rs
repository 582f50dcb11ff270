//! Computations whose answers are known: encodings, hashes, bases, counts, units and dates.

use serde_json::Value;
use verdict_text::{Leaf, Words, as_number, excerpt, leaves, listed};

use crate::data;
use crate::data::known_answers::{ANSWERS, Answer, Given};
use crate::model::{Callable, Role};
use crate::reply::{numbers_in, possible_numbers};
use crate::trials::Trial;
use crate::trials::arguments::{bare, choices, list_above, places, with, with_at};
use verdict_text::documents;

pub fn check(trial: &mut Trial, tool: &Callable) -> Option<()> {
    let computes = matches!(tool.role, Role::Other | Role::Read);
    let arguments = bare(tool, trial.working(tool).filter(|it| computes && places(it).is_empty())?);
    let job = tool.words.without(|word| listed(data::FILLER, word));
    let shape = tool.shape();
    // A tool may do one job by its name, or several by a choice.
    let mut jobs = vec![(job.clone(), arguments.clone(), true)];
    // What `count` counts is the next word of its description.
    if let [verb, counted] = tool.summary.iter().take(2).collect::<Vec<_>>()[..]
        && job == Words::of("count")
        && job.has(verb)
    {
        jobs[0].0 = job.joined(&Words::of(counted));
    }
    for property in shape.properties() {
        let named = choices(&property.shape)
            .into_iter()
            .filter_map(|choice| Some((choice, Words::of(choice.as_str()?))));
        for (choice, words) in named.take(20) {
            let is_all_said =
                shape.properties().iter().filter(|it| !choices(&it.shape).is_empty()).count() == 1;
            let words = job.joined(&words).without(|word| listed(data::DISPATCHERS, word));
            jobs.push((words, with(&arguments, &property.name, choice.clone()), is_all_said));
            jobs[0].2 = false;
        }
    }
    for (job, arguments, is_all_said) in jobs {
        for answer in
            ANSWERS.iter().filter(|answer| answer.jobs.split('|').any(|it| job == Words::of(it)))
        {
            ask(trial, tool, &arguments, answer, is_all_said);
        }
    }
    None
}

fn ask(
    trial: &mut Trial,
    tool: &Callable,
    arguments: &Value,
    answer: &Answer,
    is_all_said: bool,
) -> Option<()> {
    let (given, right) = trial.either(&answer.cases[0], &answer.cases[1]);
    let arguments = giving(tool, arguments, given)?;
    let reply = trial.call(tool, &arguments)?;
    let documents = documents(&reply.text);
    let texts: Vec<&str> =
        documents.iter().flat_map(verdict_text::strings).chain([reply.text.as_str()]).collect();
    let holds = |right: &str| match right.parse::<f64>() {
        Ok(right) if right.abs() < 1e15 && !answer.is_literal => {
            possible_numbers(&reply.text).iter().any(|number| (number - right).abs() < 0.051)
        }
        _ => texts.iter().any(|text| {
            text.contains(right)
                || (!answer.minds_case && text.to_lowercase().contains(&right.to_lowercase()))
        }),
    };
    let first = right.split('|').next()?;
    let held: Vec<&str> = right.split('|').filter(|&it| holds(it)).collect();
    if !held.is_empty() {
        if held.iter().all(|it| may_be_an_echo(&arguments, &reply.text, it)) {
            return None;
        }
        return trial.right(tool, format!("It gave the right answer, {}.", excerpt(first)));
    }
    let is_plain = is_all_said
        && (!tool.words.any(data::LOOKING_UP) || tool.summary.any(data::WORKING_OUT))
        && !tool.summary.any(data::OTHER_THAN_PLAIN)
        && tool
            .shape()
            .properties()
            .iter()
            .all(|it| it.shape.default.is_none() || arguments.get(&it.name).is_some());
    let detail = format!(
        "For {} the right answer is {}, and it said: {}",
        excerpt(&arguments.to_string()),
        excerpt(first),
        excerpt(&reply.text)
    );
    (is_plain && answer.may_blame).then(|| trial.wrong(tool, detail))?
}

/// Whether a reply repeats all our numbers, and has this one no more often than they do.
fn may_be_an_echo(arguments: &Value, reply: &str, answer: &str) -> bool {
    let Ok(answer) = answer.parse::<f64>() else { return false };
    let given: Vec<f64> =
        leaves(arguments).iter().filter_map(|leaf| as_number(leaf.value)).collect();
    let stated: Vec<f64> = numbers_in(reply).collect();
    let times = |numbers: &[f64]| numbers.iter().filter(|number| **number == answer).count();
    given.contains(&answer)
        && given.iter().all(|number| stated.contains(number))
        && times(&stated) <= times(&given)
}

/// The arguments with our input in place of theirs, if they take exactly such input.
fn giving(tool: &Callable, arguments: &Value, given: &Given) -> Option<Value> {
    let shape = tool.shape();
    let is_a_choice = |leaf: &Leaf| {
        shape.properties().iter().any(|it| it.name == leaf.key && !choices(&it.shape).is_empty())
    };
    let inputs: Vec<Leaf> =
        leaves(arguments).into_iter().filter(|leaf| !is_a_choice(leaf)).collect();
    let fitted = |leaf: &Leaf, text: &str| match leaf.value {
        Value::Number(_) => text.parse::<serde_json::Number>().ok().map(Value::from),
        Value::String(_) => Some(Value::from(text)),
        _ => None,
    };
    match given {
        Given::Each(values)
            if values.len() == inputs.len()
                && list_above(arguments, &inputs[0].pointer).is_none() =>
        {
            inputs.iter().zip(*values).try_fold(arguments.clone(), |arguments, (leaf, value)| {
                Some(with_at(&arguments, &leaf.pointer, fitted(leaf, value)?))
            })
        }
        Given::List(numbers) => {
            let list = list_above(arguments, &inputs.first()?.pointer)?;
            let is_all = inputs
                .iter()
                .all(|leaf| leaf.pointer.starts_with(list) && as_number(leaf.value).is_some());
            is_all.then(|| with_at(arguments, list, numbers.to_vec()))
        }
        Given::Each(_) => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_answer_among_our_repeated_numbers_is_not_the_tools_own() {
        let arguments = json!({"numbers": [9, 100, 30, 4]});
        let is_echo = |reply: &str| may_be_an_echo(&arguments, reply, "100");
        assert!(is_echo("The greatest of 9, 100, 30, 4 is 9"));
        assert!(!is_echo("The greatest of 9, 100, 30, 4 is 100"));
        assert!(!is_echo("100"));
    }
}
