//! The HTML pages.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use crate::http::Routes;

/// Adds the pages to the route table.
pub fn routes(routes: Routes) -> Routes {
    routes
}

/// The body of any error outside `/api/`.
pub fn error_page(status: StatusCode, message: &str) -> Response {
    (status, format!("{message}\n")).into_response()
}
