//! A tool that takes a URL goes to that page, and one that reads a page returns the present one.

use verdict_text::excerpt;

use super::site::{requests, visit};
use crate::data;
use crate::model::{Callable, page};
use crate::trials::Trial;
use crate::trials::arguments::says;
use crate::trials::texts::shows;

pub fn check(trial: &mut Trial, tool: &Callable) -> Option<()> {
    (!trial.steps.run.conditions.is_remote).then_some(())?;
    let Some(first) = visit(trial, tool) else { return read(trial, tool) };
    let asked = requests(trial, &first.reply);
    if shows(&first.reply.text, &first.word) {
        return trial.right(tool, "It returned what our site's page says.");
    }
    let is_browsing = trial.steps.run.conditions.has_browser()
        && (page::navigates(tool) || tool.nouns.only("page"));
    if asked.contains(&first.path.as_str()) {
        return is_browsing.then(|| {
            trial.right(tool, "Our site then saw a request for the page that we named.")
        })?;
    }
    let is_its_job = page::navigates(tool) || tool.words.any(data::FETCHING_VERBS);
    let shows_home = data::SAMPLE_LINES.iter().any(|line| first.reply.text.contains(line));
    let other = asked.iter().find(|path| **path == "/" || path.starts_with("/page/"));
    let (path, reply) = (&first.path, excerpt(&first.reply.text));
    match other {
        // A tool about a whole site may rightly begin at its top.
        Some(other)
            if is_its_job && (*other != "/" || (shows_home && !says(tool, data::WHOLE_SITE))) =>
        {
            trial.wrong(tool, format!("It was given {path}, and asked our site for {other}."))
        }
        None if shows_home && is_its_job => {
            trial.wrong(tool, format!("It was given {path}, and returned another page: {reply}"))
        }
        None if asked.is_empty() && page::navigates(tool) && trial.steps.wait()?.is_empty() => {
            trial.without_effect(
                tool,
                format!("It was to open {path}, and our site saw no request."),
            )
        }
        _ => None,
    }
}

fn read(trial: &mut Trial, tool: &Callable) -> Option<()> {
    let is_of_requests = tool.words.has("request");
    let reads = trial.steps.run.conditions.has_browser()
        && (tool.words.any(data::PAGE_READERS) || is_of_requests);
    let working = trial.working(tool).filter(|_| reads && !tool.words.any(data::TYPING_VERBS))?;
    let navigator = trial.relatives(tool).into_iter().find(|it| page::navigates(it))?;
    let mut open = || {
        let visit = visit(trial, navigator)?;
        requests(trial, &visit.reply).contains(&visit.path.as_str()).then_some(())?;
        let mark = if is_of_requests { visit.path } else { visit.word };
        Some((mark, trial.call(tool, working)?))
    };
    let ((old, before), (new, after)) = (open()?, open()?);
    if shows(&after.text, &new) {
        return trial.right(tool, "It showed the page that we had just opened.");
    }
    let is_stale = before.text == after.text
        && tool.words.has("snapshot")
        && (shows(&after.text, &old)
            || data::SAMPLE_LINES.iter().any(|line| after.text.contains(line)));
    is_stale.then(|| {
        trial.wrong(
            tool,
            format!(
                "`{}` opened another page, and this still showed an earlier one.",
                navigator.name
            ),
        )
    })?
}
