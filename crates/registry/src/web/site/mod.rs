//! The HTML pages. Each has a module here and a template of the same name.

mod assets;
mod facts;
mod ungraded;

mod community;
mod compare;

mod entry;
mod evidence;
mod form;
mod frame;
mod history;
mod list;

mod policy;
mod review;
mod show;

mod submit;

use askama::Template;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use crate::model::submission::OUTCOME_PATH;
use crate::web::routing::Audience::Public;
use crate::web::routing::Routes;
use frame::Frame;
use show::Show;

/// Adds the pages to the route table. A form posts to the address of its own page.
pub fn routes(routes: Routes) -> Routes {
    review::routes(community::routes(routes))
        .get(Public, "/", list::page)
        .get(Public, "/entries/{id}", entry::page)
        .get(Public, "/compare", compare::page)
        .get(Public, "/method", policy::method)
        .get(Public, "/disclosure", policy::disclosure)
        .get(Public, "/api", policy::api)
        .get(Public, "/install", policy::install)
        .get(Public, &format!("{OUTCOME_PATH}/{{token}}"), submit::outcome)
        .get(Public, "/submit", submit::page)
        .post(Public, "/submit", submit::post)
        .get(Public, "/assets/site.css", assets::stylesheet)
        .get(Public, "/assets/icon.svg", assets::icon)
}

#[derive(Template)]
#[template(path = "error.html")]
struct ErrorPage<'a> {
    code: u16,
    name: &'a str,
    message: &'a str,
}

/// The body of any error outside `/api/`. It gives back what was typed in the `form`.
pub fn error_page(status: StatusCode, message: &str, form: &[u8]) -> Response {
    let name = status.canonical_reason().unwrap_or("Error");
    let body = ErrorPage { code: status.as_u16(), name, message: &message.sentence() };
    (status, Frame::new(name, &body).giving_back(&form::Posted::parse(form))).into_response()
}
