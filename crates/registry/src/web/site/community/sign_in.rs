//! A builder's way in.

use askama::Template;
use axum::Form;
use axum::extract::{Path, Query, State};
use axum::http::header::CACHE_CONTROL;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;

use crate::community::builders::check_sign_in_link;
use crate::model::address::address;
use crate::model::ratings::{SIGN_IN_PATH, limits};
use crate::web::site::form::{Done, Posted, with_cookie};
use crate::web::site::frame::Frame;
use crate::{Client, Error, Registry, Result};

const DONE: [(&str, &str); 3] = [
    ("send", "A link is on its way. Open it in the browser that you want to rate from."),
    ("sign-out", "You are signed out."),
    ("delete", "Your account is deleted, with its ratings and notes."),
];

const BY_HAND: &str =
    "Your link is written. This registry has no mail server, so its operator must pass it on.";

#[derive(Deserialize)]
pub struct Onward {
    #[serde(default)]
    next: String,
}

#[derive(Template)]
#[template(path = "community/sign_in.html")]
struct SignIn<'a> {
    posted: &'a Posted,
}

#[derive(Template)]
#[template(path = "community/confirm.html")]
struct Confirm {
    is_live: bool,
}

pub async fn page(State(registry): State<Registry>, Query(done): Query<Done>) -> Frame {
    let is_by_hand = done.is("send") && registry.settings().smtp.is_none();
    render(&Posted::default()).done(if is_by_hand { Some(BY_HAND) } else { done.among(&DONE) })
}

pub async fn post(
    State(registry): State<Registry>,
    client: Client,
    Query(Onward { next }): Query<Onward>,
    Form(posted): Form<Posted>,
) -> Result<Response> {
    let sent = registry.send_sign_in_link(client, posted.get("email"), &next).await;
    let sent = sent.map(|()| address(SIGN_IN_PATH, [("done", "send"), ("next", &next)]));
    posted.answer(sent, async |posted| Ok(render(&posted))).await
}

/// Mail scanners open links, so only the button spends one.
pub async fn confirm(State(registry): State<Registry>, Path(secret): Path<String>) -> Response {
    let page = match check_sign_in_link(registry.context(), &secret).await {
        Ok(()) => Frame::new("Sign in to rate", &Confirm { is_live: true }),
        Err(error) => dead_link(error),
    };
    ([(CACHE_CONTROL, "no-store")], page).into_response()
}

pub async fn redeem(State(registry): State<Registry>, Path(secret): Path<String>) -> Response {
    match registry.redeem_sign_in_link(&secret).await {
        Ok((builder, next)) => with_cookie(registry.builder_cookie(Some(&builder)), &next),
        Err(error) => dead_link(error).into_response(),
    }
}

fn dead_link(error: Error) -> Frame {
    Frame::new("Sign in to rate", &Confirm { is_live: false })
        .after(&Posted::default().refused(error))
}

fn render(posted: &Posted) -> Frame {
    Frame::new("Sign in to rate", &SignIn { posted }).after(posted)
}
