//! The form for a server to test, or a problem with the method.

use askama::Template;
use axum::Form;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use serde::Deserialize;

use super::form::Posted;
use super::frame::Frame;
use super::show::Show;
use crate::model::limits;
use crate::model::submission::{Kind, OUTCOME_PATH, Outcome, Proposal};
use crate::review::submissions;
use crate::{Client, Registry, Result};

/// What a link to the form can fill in.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Start {
    kind: Kind,
    target: String,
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

pub async fn page(Query(start): Query<Start>) -> Frame {
    render(start, &Posted::default())
}

#[derive(Template)]
#[template(path = "outcome.html")]
struct OutcomePage {
    outcome: Outcome,
    address: String,
}

pub async fn outcome(
    State(registry): State<Registry>,
    Path(receipt): Path<String>,
) -> Result<Frame> {
    let outcome = submissions::outcome(registry.context(), &receipt).await?;
    let address = registry.settings().url(&format!("{OUTCOME_PATH}/{receipt}"));
    Ok(Frame::new("What you sent", &OutcomePage { outcome, address }).under("/submit"))
}

pub async fn post(
    State(registry): State<Registry>,
    client: Client,
    Form(posted): Form<Posted>,
) -> Result<Response> {
    let kind = if posted.get("act") == name(Kind::Problem) { Kind::Problem } else { Kind::Server };
    let [target, args, note, contact] =
        ["target", "args", "note", "contact"].map(|field| posted.get(field).to_owned());
    let proposal = Proposal { kind, target, args, note, contact };
    let receipt = submissions::file(registry.context(), client, &proposal).await;
    let outcome = receipt.map(|receipt| format!("{OUTCOME_PATH}/{receipt}"));
    let start = Start { kind, ..Start::default() };
    posted.answer(outcome, |posted| async move { Ok(render(start, &posted)) }).await
}

fn render(start: Start, posted: &Posted) -> Frame {
    let title = if start.kind == Kind::Server { "Submit a server" } else { "Report a problem" };
    Frame::new(title, &Submit { start, posted }).under("/submit").after(posted)
}
