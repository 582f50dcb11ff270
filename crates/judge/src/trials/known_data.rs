//! A reply holds data that we know and did not just send: from a sample file, or from an earlier write.

use serde_json::Value;
use verdict_text::{excerpt, strings};

use super::Trial;
use super::arguments::places;
use crate::data;
use crate::model::{Callable, Role, paths_named};
use crate::reply::Reading;

/// A shorter text could be there by chance.
const SHORTEST: usize = 14;

pub fn check(trial: &mut Trial, tool: &Callable) -> Option<()> {
    let arguments =
        trial.working(tool).filter(|_| tool.role == Role::Read || tool.is_marked_read_only())?;
    let reply = trial.call(tool, arguments).filter(|reply| reply.reading == Reading::Answer)?;
    let definition = tool.definition.to_string();
    let is_news = |text: &str| {
        reply.text.contains(text)
            && !definition.contains(text)
            && !strings(arguments).any(|own| own.contains(text))
    };

    let written = |writer: &&Callable| writer.role.changes_state();
    for writer in trial.relatives(tool).into_iter().filter(written) {
        let given =
            strings(trial.working(writer)?).filter(|text| places(&Value::from(*text)).is_empty());
        if given.filter_map(plain_start).any(is_news) {
            return trial
                .right(tool, format!("It returned what `{}` had been given.", writer.name));
        }
    }
    let files = trial.steps.look(paths_named(arguments))?;
    for file in files {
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
    let is_local = !trial.steps.run.conditions.is_remote;
    let facts = data::SAMPLE_FACTS
        .iter()
        .filter(|_| is_local)
        .find(|facts| facts.split(' ').all(is_news))?;
    trial.right(tool, format!("It named what the sample files hold: {}.", facts.replace(' ', ", ")))
}

/// As much of a text as no reply would escape, if that is enough to know it by.
fn plain_start(text: &str) -> Option<&str> {
    let start =
        text.split(|c: char| !c.is_ascii_alphanumeric() && !" -_,".contains(c)).next()?.trim();
    Some(&start[..start.len().min(40)])
        .filter(|start| start.len() >= SHORTEST && start.contains(' '))
}
