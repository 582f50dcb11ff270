//! A reviewer's page for builders' notes, and for naming maintainers.

use askama::Template;
use axum::Form;
use axum::extract::{Query, State};
use axum::response::Response;
use serde::Deserialize;

use crate::model::address::address;
use crate::model::limits;
use crate::model::ratings::ModeratedNote;
use crate::web::site::form::{Done, Posted};
use crate::web::site::frame::Frame;
use crate::web::site::show::Show;
use crate::{Error, Registry, Result, Reviewer, Target};

pub const PATH: &str = "/review/community";

const DONE: [(&str, &str); 3] = [
    ("hide", "The note is hidden."),
    ("restore", "The note is shown again."),
    ("maintainer", "That address's ratings of that server no longer count."),
];

#[derive(Clone, Copy, Deserialize)]
pub struct Older {
    before: Option<i64>,
}

#[derive(Template)]
#[template(path = "community/moderate.html")]
struct Moderate<'a> {
    notes: Vec<ModeratedNote>,
    csrf: String,
    posted: &'a Posted,
}

pub async fn page(
    State(registry): State<Registry>,
    reviewer: Reviewer,
    Query(older): Query<Older>,
    Query(done): Query<Done>,
) -> Result<Frame> {
    Ok(render(&registry, &reviewer, older, Posted::default()).await?.done(done.among(&DONE)))
}

pub async fn post(
    State(registry): State<Registry>,
    reviewer: Reviewer,
    Query(older): Query<Older>,
    Form(posted): Form<Posted>,
) -> Result<Response> {
    let before = older.before.map(|seq| seq.to_string()).unwrap_or_default();
    let outcome = act(&registry, &reviewer, &posted).await;
    let outcome =
        outcome.map(|()| address(PATH, [("done", posted.get("act")), ("before", &before)]));
    posted.answer(outcome, |posted| render(&registry, &reviewer, older, posted)).await
}

async fn act(registry: &Registry, by: &Reviewer, form: &Posted) -> Result<()> {
    match form.get("act") {
        act @ ("hide" | "restore") => {
            registry.hide_note(by, form.about_id()?, act == "hide", form.get("reason")).await
        }
        "maintainer" => {
            let target: Target = form.get("target").trim().parse().map_err(Error::invalid)?;
            registry.name_maintainer(by, target.entry_id(), form.get("email")).await
        }
        _ => Err(Posted::unknown_act()),
    }
}

async fn render(registry: &Registry, by: &Reviewer, older: Older, posted: Posted) -> Result<Frame> {
    let notes = registry.notes(by, older.before).await?;
    let page = Moderate { notes, csrf: by.csrf_token(), posted: &posted };
    Ok(Frame::new("Builders' notes", &page).signed_in(by).after(&posted))
}

impl Moderate<'_> {
    /// Where the next page begins, if this one is full.
    fn older(&self) -> Option<i64> {
        self.notes.get(limits::MOST_PAGE_ENTRIES as usize - 1).map(|note| note.seq)
    }
}

impl ModeratedNote {
    fn path(&self) -> String {
        address(&format!("/entries/{}", self.entry_id), [("version", self.version.as_str())])
    }

    /// The form that it needs, and that form's words.
    fn act(&self) -> (&'static str, &'static str) {
        if self.is_hidden { ("restore", "Show it again") } else { ("hide", "Hide it") }
    }
}
