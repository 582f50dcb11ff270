//! Tags that let a client keep what it has.

use axum::body::to_bytes;
use axum::http::header::ETAG;
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};

use crate::model::token;

pub async fn tagged(response: Response) -> Response {
    let (mut parts, body) = response.into_parts();
    let Ok(body) = to_bytes(body, usize::MAX).await else {
        return StatusCode::INTERNAL_SERVER_ERROR.into_response();
    };
    parts.headers.insert(ETAG, of(&body));
    Response::from_parts(parts, body.into())
}

pub fn of(body: &[u8]) -> HeaderValue {
    HeaderValue::try_from(format!("\"{:.22}\"", token::hash(body))).expect("base64 is ASCII")
}

pub fn is_current(known: &HeaderValue, headers: &HeaderMap) -> bool {
    let mut known = known.to_str().unwrap_or_default().split(',').map(str::trim);
    headers
        .get(ETAG)
        .is_some_and(|etag| known.any(|tag| tag == "*" || tag.trim_start_matches("W/") == etag))
}
