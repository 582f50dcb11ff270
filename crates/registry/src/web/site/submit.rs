//! The form for a server to test, or a problem with the method.

use askama::Template;
use axum::Form;
use axum::extract::{Query, State};
use axum::response::Response;
use serde::Deserialize;

use super::form::{Done, Posted};
use super::frame::Frame;
use crate::model::limits;
use crate::model::submission::{Kind, Proposal};
use crate::{Client, Registry, Result};

const DONE: [(&str, &str); 2] = [
    ("server", "Thank you. A reviewer will look at it before anything is run."),
    ("problem", "Thank you. A reviewer will read it."),
];

/// What a link to the form can fill in.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Start {
    kind: Kind,
    note: String,
}

#[derive(Template)]
#[template(path = "submit.html")]
struct Submit<'a> {
    start: Start,
    posted: &'a Posted,
}

impl Submit<'_> {
    fn kind(&self) -> &'static str {
        name(self.start.kind)
    }
}

fn name(kind: Kind) -> &'static str {
    match kind {
        Kind::Server => "server",
        Kind::Problem => "problem",
    }
}

pub async fn page(Query(start): Query<Start>, Query(done): Query<Done>) -> Frame {
    render(start, &Posted::default()).done(done.among(&DONE))
}

pub async fn post(
    State(registry): State<Registry>,
    client: Client,
    Form(posted): Form<Posted>,
) -> Result<Response> {
    let kind = if posted.get("act") == name(Kind::Problem) { Kind::Problem } else { Kind::Server };
    let [target, args, note, contact] =
        ["target", "args", "note", "contact"].map(|field| posted.get(field).to_owned());
    let outcome = registry.submit(client, &Proposal { kind, target, args, note, contact }).await;
    let outcome = outcome.map(|()| format!("/submit?kind={0}&done={0}", name(kind)));
    let start = Start { kind, ..Start::default() };
    posted.answer(outcome, |posted| async move { Ok(render(start, &posted)) }).await
}

fn render(start: Start, posted: &Posted) -> Frame {
    let title = if start.kind == Kind::Server { "Submit a server" } else { "Report a problem" };
    Frame::new(title, &Submit { start, posted }).under("/submit").after(posted)
}
