//! A reviewer's way in and out.

use askama::Template;
use axum::Form;
use axum::extract::{Query, State};

use axum::response::{IntoResponse, Response};

use super::desk;
use crate::web::routing::SIGN_IN_PATH;
use crate::web::site::form::{Done, Posted, with_cookie};
use crate::web::site::frame::Frame;
use crate::{Client, Registry, Result, Reviewer};

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignIn<'a> {
    name: &'a str,
}

pub async fn page(Query(done): Query<Done>) -> Frame {
    render(&Posted::default()).done(done.among(&[("sign-out", "You are signed out.")]))
}

pub async fn post(
    State(registry): State<Registry>,
    client: Client,
    Form(posted): Form<Posted>,
) -> Response {
    match registry.sign_in(client, posted.get("name"), posted.get("password")).await {
        Ok(reviewer) => with_cookie(registry.session_cookie(Some(&reviewer)), desk::PATH),
        Err(error) => render(&posted.refused(error)).into_response(),
    }
}

pub async fn sign_out(State(registry): State<Registry>, reviewer: Reviewer) -> Result<Response> {
    registry.sign_out(&reviewer).await?;
    Ok(with_cookie(registry.session_cookie(None), &format!("{SIGN_IN_PATH}?done=sign-out")))
}

fn render(posted: &Posted) -> Frame {
    Frame::new("Sign in", &SignIn { name: posted.get("name") }).after(posted)
}
