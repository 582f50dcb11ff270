//! What surrounds every page: the head, the navigation and the footer.

use askama::Template;
use axum::http::{HeaderName, HeaderValue, StatusCode};
use axum::response::{Html, IntoResponse, Response};

use super::form::Posted;
use super::show::Show;
use crate::Reviewer;

const NAVIGATION: [(&str, &str); 7] = [
    ("/", "Servers"),
    ("/compare", "Compare"),
    ("/method", "Method"),
    ("/disclosure", "Disclosure"),
    ("/api", "API"),
    ("/install", "Install"),
    ("/submit", "Submit"),
];

#[derive(Template)]
#[template(path = "frame.html")]
pub struct Frame {
    title: String,
    body: String,
    summary: Option<String>,
    section: &'static str,
    reviewer: Option<Reviewer>,
    refusal: Option<String>,
    stranded: Vec<String>,
    done: Option<&'static str>,
    status: StatusCode,
    retry_after: Option<[(HeaderName, HeaderValue); 1]>,
}

impl Frame {
    pub fn new(title: &str, body: &impl Template) -> Self {
        Self {
            title: title.shown(),
            body: body.to_string(),
            summary: None,
            section: "",
            reviewer: None,
            refusal: None,
            stranded: Vec::new(),
            done: None,
            status: StatusCode::OK,
            retry_after: None,
        }
    }

    /// Marks the link of the navigation that has this path.
    pub fn under(self, section: &'static str) -> Self {
        Self { section, ..self }
    }

    /// For search engines and link previews.
    pub fn summary(self, summary: &str) -> Self {
        Self { summary: Some(summary.replace('`', "").shown()), ..self }
    }

    pub fn signed_in(self, reviewer: &Reviewer) -> Self {
        Self { reviewer: Some(reviewer.clone()), ..self }
    }

    /// Says why a form was refused, if one was.
    pub fn after(self, posted: &Posted) -> Self {
        let Some(error) = posted.refusal() else { return self };
        Self {
            refusal: Some(error.to_string().sentence()),
            status: error.status(),
            retry_after: error.retry_after(),
            ..self.giving_back(posted)
        }
    }

    /// Shows whatever was typed and has no field on this page.
    pub fn giving_back(self, posted: &Posted) -> Self {
        Self { stranded: posted.stranded(), ..self }
    }

    /// Says what a form has just done.
    pub fn done(self, done: Option<&'static str>) -> Self {
        Self { done, ..self }
    }
}

impl IntoResponse for Frame {
    fn into_response(self) -> Response {
        let page = Html(self.to_string());
        (self.status, self.retry_after, page).into_response()
    }
}
