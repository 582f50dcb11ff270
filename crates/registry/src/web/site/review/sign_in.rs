//! A reviewer's way in and out. A form that was sent after its session ended is kept on the way.

use askama::Template;
use axum::Form;
use axum::extract::{Query, State};
use axum::http::header::{CACHE_CONTROL, SET_COOKIE};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;

use crate::web::routing::{DESK_PATH, SIGN_IN_PATH};
use crate::web::site::form::{Done, Posted, SECRETS_FIELD, with_cookie};
use crate::web::site::frame::Frame;
use crate::web::site::show::Show;
use crate::{Client, Error, Registry, Result, Reviewer};

/// Begins the name under which the sign-in form carries a field of the kept one.
const KEPT: &str = "kept.";

#[derive(Deserialize)]
pub struct Onward {
    #[serde(default)]
    next: String,
}

impl Onward {
    /// Only ever one of the reviewers' pages.
    fn path(&self) -> &str {
        let rest = self.next.strip_prefix(DESK_PATH).filter(|rest| rest.starts_with(['/', '?']));
        let is_ours = rest.is_some_and(|rest| rest.bytes().all(|byte| byte.is_ascii_graphic()));
        if is_ours { &self.next } else { DESK_PATH }
    }
}

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignIn<'a> {
    name: &'a str,
    kept: &'a Posted,
}

#[derive(Template)]
#[template(path = "resume.html")]
struct Resume<'a> {
    next: &'a str,
    kept: &'a Posted,
    csrf: String,
}

pub async fn page(Query(done): Query<Done>) -> Frame {
    render("", &Posted::default()).done(done.among(&[("sign-out", "You are signed out.")]))
}

pub async fn post(
    State(registry): State<Registry>,
    client: Client,
    Query(onward): Query<Onward>,
    Form(posted): Form<Posted>,
) -> Response {
    let private = (CACHE_CONTROL, "no-store");
    let refusal = |name, kept, error| {
        ([private.clone()], render(name, kept).after(&Posted::default().refused(error)))
            .into_response()
    };
    if posted.filled("act").is_some() {
        let why = "your session has ended. Sign in, and what you typed will be waiting";
        return refusal("", &fields_after("", &posted), Error::Denied(why.to_owned()));
    }
    let (name, kept) = (posted.get("name"), fields_after(KEPT, &posted));
    let reviewer = match registry.sign_in(client, name, posted.get("password")).await {
        Ok(reviewer) => reviewer,
        Err(error) => return refusal(name, &kept, error),
    };
    let cookie = registry.session_cookie(Some(&reviewer));
    if kept.filled("act").is_none() {
        return with_cookie(cookie, onward.path());
    }
    let page = Resume { next: onward.path(), kept: &kept, csrf: reviewer.csrf_token() };
    let page = Frame::new("Send your form", &page).signed_in(&reviewer);
    ([(SET_COOKIE, cookie.as_str()), private], page).into_response()
}

pub async fn sign_out(State(registry): State<Registry>, reviewer: Reviewer) -> Result<Response> {
    registry.sign_out(&reviewer).await?;
    Ok(with_cookie(registry.session_cookie(None), &format!("{SIGN_IN_PATH}?done=sign-out")))
}

/// The fields whose names have this prefix, without it, less the ended session's token and any secrets.
fn fields_after(prefix: &str, posted: &Posted) -> Posted {
    let fields =
        posted.fields().filter_map(|(name, value)| Some((name.strip_prefix(prefix)?, value)));
    Posted::of(
        fields
            .filter(|(name, _)| !["csrf", SECRETS_FIELD].contains(name))
            .map(|(name, value)| (name.to_owned(), value.to_owned())),
    )
}

fn render(name: &str, kept: &Posted) -> Frame {
    Frame::new("Sign in", &SignIn { name, kept })
}
