//! The files that pages load. They are built into the program.

use std::sync::LazyLock;

use axum::extract::RawQuery;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::IntoResponse;
use verdict_report::html;

use crate::model::token;

static STYLESHEET: LazyLock<String> =
    LazyLock::new(|| [html::STYLESHEET, include_str!("../../../assets/site.css")].concat());

/// The query of the stylesheet's address. It changes with the content, so a browser can keep it.
pub static EDITION: LazyLock<String> =
    LazyLock::new(|| format!("{:.12}", token::hash(STYLESHEET.as_bytes())));

pub async fn stylesheet(RawQuery(edition): RawQuery) -> impl IntoResponse {
    let is_ours = edition.as_ref() == Some(&*EDITION);
    let cache = if is_ours { "max-age=31536000, immutable" } else { "no-cache" };
    ([(CONTENT_TYPE, "text/css; charset=utf-8"), (CACHE_CONTROL, cache)], STYLESHEET.as_str())
}

pub async fn icon() -> impl IntoResponse {
    let headers = [(CONTENT_TYPE, "image/svg+xml"), (CACHE_CONTROL, "max-age=86400")];
    (headers, include_str!("../../../assets/icon.svg"))
}
