//! A builder's way in.

use askama::Template;
use axum::Form;
use axum::extract::{Path, Query, State};
use axum::http::header::CACHE_CONTROL;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;

use crate::model::address::address;
use crate::model::ratings::{SIGN_IN_PATH, limits};
use crate::web::site::form::{Done, Posted, with_cookie};
use crate::web::site::frame::Frame;
use crate::{Client, Registry, Result};

const DONE: [(&str, &str); 3] = [
    ("send", "A link is on its way. Open it in the browser that you want to rate from."),
    ("sign-out", "You are signed out."),
    ("delete", "Your account is deleted, with its ratings and notes."),
];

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
struct Confirm;

pub async fn page(Query(done): Query<Done>) -> Frame {
    render(&Posted::default()).done(done.among(&DONE))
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
pub async fn confirm() -> Response {
    ([(CACHE_CONTROL, "no-store")], Frame::new("Sign in to rate", &Confirm)).into_response()
}

pub async fn redeem(State(registry): State<Registry>, Path(secret): Path<String>) -> Response {
    match registry.redeem_sign_in_link(&secret).await {
        Ok((builder, next)) => with_cookie(registry.builder_cookie(Some(&builder)), &next),
        Err(error) => Frame::new("Sign in to rate", &Confirm)
            .after(&Posted::default().refused(error))
            .into_response(),
    }
}

fn render(posted: &Posted) -> Frame {
    Frame::new("Sign in to rate", &SignIn { posted }).after(posted)
}
