//! Turns every refusal into JSON in the APIs, and into a page elsewhere.

use axum::body::to_bytes;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE, RETRY_AFTER};
use axum::http::{HeaderName, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use verdict_report::visible;

use super::rejections::reworded;
use crate::Error;
use crate::model::wire::Problem;
use crate::web::site;

const MESSAGE_CHARS: usize = 500;

#[derive(Clone, Copy)]
struct Code(&'static str);

impl Error {
    pub fn status(&self) -> StatusCode {
        match self {
            Self::Invalid(_) => StatusCode::BAD_REQUEST,
            Self::NotFound(_) | Self::Ungraded(_) => StatusCode::NOT_FOUND,
            Self::Denied(_) => StatusCode::FORBIDDEN,
            Self::Conflict(_) => StatusCode::CONFLICT,
            Self::Throttled { .. } => StatusCode::TOO_MANY_REQUESTS,
            Self::Database(_) => StatusCode::SERVICE_UNAVAILABLE,
            Self::Internal(_) => StatusCode::INTERNAL_SERVER_ERROR,
        }
    }

    /// The header that says when a limit ends.
    pub(crate) fn retry_after(&self) -> Option<[(HeaderName, HeaderValue); 1]> {
        let Self::Throttled { retry_seconds, .. } = *self else { return None };
        Some([(RETRY_AFTER, retry_seconds.into())])
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        if self.is_ours() {
            tracing::error!(error = %self, "a request failed");
            return (self.status(), "the registry has a fault of its own; try again later")
                .into_response();
        }
        let code = matches!(self, Self::Ungraded(_)).then_some(Extension(Code("ungraded")));
        (self.status(), self.retry_after(), code, self.to_string()).into_response()
    }
}

/// Rewrites an error whose body is plain text or empty, as ours and the framework's are. `form` is
/// the request's body.
pub async fn dress(response: Response, is_api: bool, mut form: &[u8]) -> Response {
    let status = response.status();
    let kind = response.headers().get(CONTENT_TYPE);
    if status < StatusCode::BAD_REQUEST
        || kind.is_some_and(|kind| !kind.as_bytes().starts_with(b"text/plain"))
    {
        return response;
    }
    let (mut parts, body) = response.into_parts();
    let text = to_bytes(body, usize::MAX).await.unwrap_or_default();
    let name = status.canonical_reason().unwrap_or("error").to_lowercase();
    let message = match (String::from_utf8_lossy(&text).trim(), status) {
        ("", StatusCode::NOT_FOUND) => {
            parts.extensions.insert(Code("no_route"));
            "there is nothing at this address".to_owned()
        }
        ("", StatusCode::FORBIDDEN) => {
            // Its words are that site's, and must not appear on ours.
            form = &[];
            "a form from another site is refused".to_owned()
        }
        ("", _) => name.clone(),
        (text, _) => visible(reworded(text).as_deref().unwrap_or(text), MESSAGE_CHARS),
    };
    let error =
        parts.extensions.get::<Code>().map_or(name.replace(' ', "_"), |code| code.0.to_owned());
    let dressed = match is_api {
        true => Json(Problem { error, message }).into_response(),
        false => site::error_page(status, &message, form),
    };
    let (head, body) = dressed.into_parts();
    parts.headers.remove(CONTENT_LENGTH);
    parts.headers.extend(head.headers);
    Response::from_parts(parts, body)
}
