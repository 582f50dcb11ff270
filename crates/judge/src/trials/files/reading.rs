//! A reader of files returns the lines that were asked for, of the file that was named.

use serde_json::{Value, json};
use verdict_text::{excerpt, mentions};

use crate::data;
use crate::model::{Callable, Role};
use crate::trials::Trial;
use crate::trials::arguments::{bare, list_above, number_property, places, says, with, with_at};
use crate::trials::texts::shown;

const LINES: usize = 7;

fn text_of(words: &[String]) -> String {
    words.iter().map(|word| format!("A line about {word}")).collect::<Vec<_>>().join("\n")
}

pub fn check(trial: &mut Trial, tool: &Callable) -> Option<()> {
    let arguments = bare(tool, trial.working(tool).filter(|_| tool.role == Role::Read)?);
    let place = places(&arguments).into_iter().next().filter(|place| place.is_plain_text())?;
    let is_plain = tool.words.any(data::FILE_READS) && tool.nouns.only(data::READ_FILE_NOUNS);
    let [one, other] =
        trial.words().map(|name| format!("{name}.{}", place.extension().unwrap_or("txt")));
    let [first, second, changed]: [[String; LINES]; 3] = std::array::from_fn(|_| trial.words());
    trial.put(&[(&one, &text_of(&first)), (&other, &text_of(&second))])?;

    let list =
        list_above(&arguments, &place.pointer).filter(|it| place.pointer == format!("{it}/0"));
    let naming = |paths: &[&String]| match list {
        Some(list) => with_at(
            &arguments,
            list,
            json!(paths.iter().map(|it| place.spelling(it)).collect::<Vec<_>>()),
        ),
        None => place.naming(&arguments, paths[0]),
    };
    let reply = trial.call(tool, &naming(&[&one]))?;
    let lines = shown(&reply.text, &first).len();
    // A required number may well be a range of lines.
    let has_range = arguments.as_object()?.values().any(Value::is_number);
    if lines < LINES {
        let is_a_sample = lines == 0 && reply.text.contains(verdict_record::KEYWORD);
        let is_wrong = is_plain && !has_range && (is_a_sample || lines == LINES - 1);
        let detail = format!(
            "{one} has {LINES} lines, and it returned {lines} of them: {}",
            excerpt(&reply.text)
        );
        return is_wrong.then(|| trial.wrong(tool, detail))?;
    }
    let reply = trial.call(tool, &naming(&[&other, &one]))?;
    let (of_first, of_second) = (shown(&reply.text, &first), shown(&reply.text, &second));
    if of_second.is_empty() && !of_first.is_empty() {
        return trial
            .wrong(tool, format!("It was asked for {other}, and returned only what {one} holds."));
    }
    if list.is_some() && of_first.is_empty() && !of_second.is_empty() {
        return trial.wrong(
            tool,
            format!("It was asked for {other} and {one}, and returned only the first."),
        );
    }
    if has_range || parts(trial, tool, &naming(&[&one]), &first).is_some() {
        trial.put(&[(&one, &format!("{}\n", text_of(&changed)))])?;
        let is_fresh = |text: &String| shown(text, &first).is_empty();
        let text = trial
            .patiently(|trial| Some(trial.call(tool, &naming(&[&one]))?.text.clone()), is_fresh)?;
        if is_plain
            && shown(&text, &changed).is_empty()
            && !is_fresh(&text)
            && !says(tool, data::CACHING)
        {
            return trial
                .wrong(tool, format!("We rewrote {one}, and it still returned the old text."));
        }
    }
    trial.right(tool, "It returned every line of a file that we had just written.")
}

/// `None` once an option was found wrong.
fn parts(trial: &mut Trial, tool: &Callable, arguments: &Value, words: &[String]) -> Option<()> {
    let count = trial.either(2, 3);
    let last = LINES - 1;
    // An offset may count from 0 or from 1, and a last line may be included or not.
    type IsRight<'r> = &'r dyn Fn(&[usize]) -> bool;
    let options: [(&str, IsRight); 5] = [
        (data::HEAD_KEYS, &|lines| lines.iter().copied().eq(0..count)),
        (data::TAIL_KEYS, &|lines| lines.iter().copied().eq(LINES - count..LINES)),
        (data::LINE_LIMIT_KEYS, &|lines| lines.len() == count),
        (data::FIRST_LINE_KEYS, &|lines| !lines.contains(&0) && lines.contains(&count)),
        (data::LAST_LINE_KEYS, &|lines| lines.contains(&0) && !lines.contains(&last)),
    ];
    let mut tried = Vec::new();
    for (names, is_right) in options {
        let Some(option) = number_property(tool, names) else { continue };
        let about = format!("{} {}", option.name, option.shape.description);
        let is_about_lines = mentions(&about, &["line"]) && !mentions(&about, data::OTHER_UNITS);
        // A bare `lines` could mean any of them.
        if !is_about_lines
            || tried.contains(&option.name)
            || option.name.starts_with("line") && option.name.len() <= 5
        {
            continue;
        }
        tried.push(option.name.clone());
        let Some(reply) = trial.call(tool, &with(arguments, &option.name, count)) else { continue };
        let lines = shown(&reply.text, words);
        // One part of a range may count only together with the other.
        let others = [data::FIRST_LINE_KEYS, data::LAST_LINE_KEYS, data::LINE_LIMIT_KEYS];
        let mut others = others.iter().filter_map(|names| number_property(tool, names));
        if let Some(other) = others.find(|it| it.name != option.name && lines.len() == LINES) {
            let range = with(&with(arguments, &option.name, count), &other.name, count);
            let is_end = [data::HEAD_KEYS, data::TAIL_KEYS].contains(&names);
            if !is_end
                && trial
                    .call(tool, &range)
                    .is_none_or(|reply| shown(&reply.text, words).len() < LINES)
            {
                continue;
            }
        }
        if !lines.is_empty() && !is_right(&lines) {
            let numbers: Vec<_> = lines.iter().map(|line| line + 1).collect();
            let name = option.name;
            return trial.wrong(
                tool,
                format!("With `{name}` at {count}, it returned the lines {numbers:?} of {LINES}."),
            );
        }
    }
    Some(())
}
