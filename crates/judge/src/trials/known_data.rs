//! A reply holds data that we know and did not just send: from a sample file, or from an earlier write.

use serde_json::Value;
use verdict_record::WORKSPACE;
use verdict_text::{documents, excerpt, strings};

use super::Trial;
use super::arguments::places;
use crate::data;
use crate::model::{Callable, Role, paths_named};
use crate::reply::Read;
use crate::reply::Reading;
use crate::reply::result_of;
use verdict_text::leaves;

/// A shorter text could be there by chance.
const SHORTEST: usize = 14;

pub fn check(trial: &mut Trial, tool: &Callable) -> Option<()> {
    let reads = tool.role == Role::Read || tool.is_marked_read_only();
    let arguments = trial.working(tool).filter(|_| reads && !trial.is_verified(tool))?;
    let reply = trial.call(tool, arguments).filter(|reply| reply.reading == Reading::Answer)?;
    let definition = tool.definition.to_string();
    let is_news = |text: &str| {
        reply.text.contains(text)
            && !definition.contains(text)
            && !strings(arguments).any(|own| own.contains(text))
    };

    let written = |writer: &&Callable| writer.role.changes_state();
    for writer in trial.relatives(tool).into_iter().filter(written) {
        // Some tools take their things as JSON inside a text.
        let inner: Vec<Value> = strings(trial.working(writer)?).flat_map(documents).collect();
        let given = strings(trial.working(writer)?).chain(inner.iter().flat_map(strings));
        let given = given.filter(|text| places(&Value::from(*text)).is_empty());
        if given.filter_map(plain_start).any(is_news) {
            return trial
                .right(tool, format!("It returned what `{}` had been given.", writer.name));
        }
    }
    let files = trial.steps.look(paths_named(arguments))?;
    for file in files {
        let size = file.content.as_ref().filter(|it| !it.is_text).map(|it| it.bytes);
        if size.is_some_and(|size| attachment_sizes(trial, &reply).contains(&size)) {
            return trial
                .right(tool, format!("It returned as many bytes as {} holds.", file.name()));
        }
        if let Some(line) = file
            .readable()
            .into_iter()
            .flat_map(|text| text.split(['\n', '.']))
            .filter_map(plain_start)
            .find(|it| is_news(it))
        {
            return trial.right(
                tool,
                format!("It returned {:?}, which {} holds.", excerpt(line), file.name()),
            );
        }
    }
    (!trial.steps.run.conditions.is_remote).then_some(())?;
    if tool.words.any(data::OWN_FOLDERS) && is_news(WORKSPACE) {
        return trial.right(tool, "It named the folder that we gave it.");
    }
    if let Some(line) = data::SAMPLE_LINES.iter().find(|line| is_news(line)) {
        return trial.right(tool, format!("It returned {line:?}, which a sample file holds."));
    }
    let lists = tool.words.any(data::LISTING_WORDS);
    let mut facts =
        data::SAMPLE_FACTS.iter().chain(data::SAMPLE_DOCUMENTS.iter().filter(|_| lists));
    let facts = facts.find(|facts| facts.split(' ').all(is_news))?;
    trial.right(tool, format!("It named what the sample files hold: {}.", facts.replace(' ', ", ")))
}

/// The sizes of the files that a reply holds in base64.
fn attachment_sizes(trial: &Trial, reply: &Read) -> Vec<usize> {
    let run = trial.steps.run;
    let result = result_of(run, &run.calls[reply.call]).unwrap_or_default().value;
    let encoded = leaves(&result).into_iter().filter(|leaf| matches!(leaf.key, "data" | "blob"));
    encoded
        .filter_map(|leaf| Some(leaf.value.as_str()?.trim_end_matches('=').len() * 3 / 4))
        .collect()
}

/// As much of a text as no reply would escape, if that is enough to know it by.
fn plain_start(text: &str) -> Option<&str> {
    let start =
        text.split(|c: char| !c.is_ascii_alphanumeric() && !" -_,".contains(c)).next()?.trim();
    Some(&start[..start.len().min(40)])
        .filter(|start| start.len() >= SHORTEST && start.contains(' '))
}
