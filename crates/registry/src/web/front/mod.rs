//! What every request passes through: limits, headers, ETags, the log and the counts.

mod errors;
mod rejections;

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{DefaultBodyLimit, MatchedPath, Request, State};
use axum::http::header::*;
use axum::http::{Method, StatusCode};
use axum::middleware::{Next, from_fn, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Router};
use futures_util::TryStreamExt;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::csrf::CsrfLayer;

use super::counts::Counts;
use super::etag;
use crate::context::cache::Ready;
use crate::model::limits;
use crate::review::links;
use crate::{Limits, Registry, Result};

/// No script runs, and nothing is loaded from elsewhere.
const POLICY: &str = "default-src 'none'; style-src 'self'; img-src 'self'; font-src 'self'; \
                      form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

const LINGER: Duration = Duration::from_secs(5);

#[derive(Clone)]
struct Front {
    registry: Registry,
    counts: Arc<Counts>,
}

pub fn wrap(routes: Router<Registry>, registry: Registry) -> Router {
    let counts = Arc::new(Counts::default());
    let routes = routes
        .layer(CatchPanicLayer::new())
        // A private page sends no origin, and the secret in its path is what proves its forms.
        .layer(CsrfLayer::new().with_insecure_bypass(|_, uri| uri.path().starts_with(links::PATH)))
        .layer(DefaultBodyLimit::disable())
        .layer(Extension(counts.clone()))
        .layer(from_fn(log))
        .with_state(registry.clone());
    Router::new()
        .fallback_service(routes)
        .layer(from_fn_with_state(Front { registry, counts }, front))
}

async fn front(State(front): State<Front>, request: Request, next: Next) -> Response {
    let is_api = ["/api/", "/v0.1/"].iter().any(|stem| request.uri().path().starts_with(stem));
    let is_read = matches!(*request.method(), Method::GET | Method::HEAD | Method::OPTIONS);
    // Some clients of the official registry's API want that on every answer.
    let tells_what_is_allowed =
        request.method() == Method::OPTIONS || request.uri().path().starts_with("/v0.1/");
    let known = request.headers().get(IF_NONE_MATCH).cloned();
    let mut response = match cached_score(&front.registry, &request) {
        Some(ready) => ready.into_response(),
        // Boxed, so that a cached look-up does not pay for the size of this future.
        None => Box::pin(answer(&front.registry, request, next, is_api)).await,
    };
    if known.is_some_and(|known| etag::is_current(&known, response.headers())) {
        *response.status_mut() = StatusCode::NOT_MODIFIED;
        *response.body_mut() = Body::empty();
        response.headers_mut().remove(CONTENT_LENGTH);
    }
    front.counts.add(response.status());

    let headers = response.headers_mut();
    let mut set = |name, value| {
        headers.entry(name).or_insert(HeaderValue::from_static(value));
    };
    set(CONTENT_SECURITY_POLICY, POLICY);
    set(X_CONTENT_TYPE_OPTIONS, "nosniff");
    set(CACHE_CONTROL, "no-cache");
    if is_api && is_read {
        set(ACCESS_CONTROL_ALLOW_ORIGIN, "*");
        set(ACCESS_CONTROL_EXPOSE_HEADERS, "etag");
        if tells_what_is_allowed {
            set(ACCESS_CONTROL_ALLOW_METHODS, "GET, HEAD, OPTIONS");
            // A browser does not take `*` to cover `Authorization`.
            set(ACCESS_CONTROL_ALLOW_HEADERS, "Authorization, Content-Type, *");
        }
    } else {
        // A private link must not travel to another site.
        set(REFERRER_POLICY, "same-origin");
    }
    response
}

/// The commonest request skips routing and the database.
fn cached_score(registry: &Registry, request: &Request) -> Option<Ready> {
    let id = request.uri().path().strip_prefix("/api/scores/")?.parse().ok()?;
    let is_plain = request.method() == Method::GET && request.uri().query().is_none();
    is_plain.then(|| registry.context().cache().get(id))?
}

async fn answer(registry: &Registry, mut request: Request, next: Next, is_api: bool) -> Response {
    // The routes would drop the body before it could be tagged. The outer router drops it after.
    if is_api && request.method() == Method::HEAD {
        *request.method_mut() = Method::GET;
    }
    let method = request.method().clone();
    let asked = request.headers().get(ACCESS_CONTROL_REQUEST_METHOD);
    if is_api && method == Method::OPTIONS && asked.is_some() {
        return StatusCode::NO_CONTENT.into_response();
    }
    let Limits { form_bytes, request_time, .. } = *registry.context().limits();
    let mut form = Bytes::new();
    let work = async {
        match admit(request, form_bytes, &mut form).await {
            Ok(request) => next.run(request).await,
            Err(refusal) => refusal.into_response(),
        }
    };
    let response = tokio::time::timeout(request_time.unsigned_abs(), work).await;
    let response = response.unwrap_or_else(|_| {
        let message = format!("the request is over the limit of {request_time:#}");
        (StatusCode::REQUEST_TIMEOUT, message).into_response()
    });
    let is_untagged = response.status() == StatusCode::OK && !response.headers().contains_key(ETAG);
    match method == Method::GET && is_api && is_untagged {
        true => etag::tagged(response).await,
        false => errors::dress(response, is_api, &form).await,
    }
}

/// Holds the address and the body to their limits, and reads the body, keeping a copy in `read`.
async fn admit(
    request: Request,
    most_bytes: u64,
    read: &mut Bytes,
) -> Result<Request, (StatusCode, String)> {
    let address = request.uri().path_and_query().map_or("", |address| address.as_str());
    if address.len() > limits::ADDRESS_BYTES {
        let message = format!("the address is over the limit of {} bytes", limits::ADDRESS_BYTES);
        return Err((StatusCode::URI_TOO_LONG, message));
    }
    if address.contains("%00") {
        return Err((StatusCode::BAD_REQUEST, "the address holds a NUL character".to_owned()));
    }
    // Evidence is far larger than a form, so it is read only after the worker's token.
    if address.starts_with(crate::fleet::protocol::PATH) {
        return Ok(request);
    }
    let (parts, body) = request.into_parts();
    let mut is_over = body.size_hint().lower() > most_bytes;
    let (mut chunks, mut body) = (body.into_data_stream(), Vec::new());
    let cut_short = |_| (StatusCode::BAD_REQUEST, "the body is cut short".to_owned());
    while !is_over && let Some(chunk) = chunks.try_next().await.map_err(cut_short)? {
        body.extend_from_slice(&chunk);
        is_over = body.len() as u64 > most_bytes;
    }
    if is_over {
        // A client that sends all before it reads would see only a reset if we hung up now.
        let discard = async move { while let Ok(Some(_)) = chunks.try_next().await {} };
        tokio::spawn(tokio::time::timeout(LINGER, discard));
        let size = verdict_report::words::size(most_bytes);
        return Err((
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("the body is over the limit of {size}"),
        ));
    }
    *read = body.into();
    Ok(Request::from_parts(parts, read.clone().into()))
}

impl IntoResponse for Ready {
    fn into_response(self) -> Response {
        let mut response = Response::new(Body::from(self.body));
        let headers = response.headers_mut();
        headers.reserve(8);
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        headers.insert(ETAG, self.etag);
        response
    }
}

/// Logs the route's pattern and not the path, which may hold a private link.
async fn log(request: Request, next: Next) -> Response {
    let (method, began) = (request.method().clone(), Instant::now());
    let route = request.extensions().get::<MatchedPath>().cloned();
    let response = next.run(request).await;
    tracing::info!(
        %method,
        route = route.as_ref().map(MatchedPath::as_str),
        status = response.status().as_u16(),
        ms = began.elapsed().as_millis() as u64,
        "request"
    );
    response
}
