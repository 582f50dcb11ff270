//! Opening a page that is a trial's own, and what the site saw of a call.

use std::rc::Rc;

use serde_json::Value;
use verdict_record::{SITE, word_on_page};
use verdict_text::leaves;

use crate::model::Callable;
use crate::reply::Read;
use crate::trials::Trial;
use crate::trials::arguments::with_at;

pub struct Visit {
    pub path: String,
    /// What only that page says.
    pub word: String,
    pub reply: Rc<Read>,
}

/// Gives a tool the address of a new page, in place of the one with which it worked.
pub fn visit(trial: &mut Trial, tool: &Callable) -> Option<Visit> {
    let (working, home) = (trial.working(tool)?, format!("https://{SITE}/"));
    let pointer = leaves(working).into_iter().find(|leaf| *leaf.value == home)?.pointer;
    let name = trial.word();
    let arguments: Value = with_at(working, &pointer, format!("{home}page/{name}"));
    Some(Visit {
        path: format!("/page/{name}"),
        word: word_on_page(&name),
        reply: trial.call(tool, &arguments)?,
    })
}

/// The paths that the site was asked for during a call.
pub fn requests<'a>(trial: &Trial<'_, 'a>, call: &Read) -> Vec<&'a str> {
    let sent =
        trial.steps.run.calls[call.call].activity.sent.iter().filter(|sent| sent.host == SITE);
    sent.filter_map(|sent| sent.text.split(' ').nth(1)).collect()
}
