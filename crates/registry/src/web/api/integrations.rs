//! What other programs build on: the batch look-up, the export and the feed.

use axum::Json;
use axum::body::Body;
use axum::extract::{Query, State};
use axum::http::header::{CONTENT_TYPE, ETAG};
use axum::response::{IntoResponse, Response};
use futures_util::TryStreamExt;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;
use uuid::Uuid;

use super::entries::Refusals;
use crate::model::lookup::{Answers, Lookup};
use crate::model::wire::{Details, Problem};
use crate::publish::lookup;
use crate::web::routing::Audience::Public;
use crate::web::routing::Routes;
use crate::{Registry, Result, publish, store};

pub fn routes(routes: Routes) -> Routes {
    routes.api(Public, routes!(look_up)).api(Public, routes!(export)).api(Public, routes!(feed))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct FeedQuery {
    /// Only the changes of this entry.
    #[param(value_type = Option<String>, format = "uuid")]
    entry: Option<Uuid>,
    /// From the feed's `next` link.
    before: Option<i64>,
}

/// Look up many servers at once
///
/// A purl with a version is answered for that version alone. One that is unknown, being evaluated
/// or held for disclosure gives the same `unknown`.
#[utoipa::path(post, path = "/api/lookup", request_body = Lookup, responses(
    (status = 200, description = "An answer for each", body = Answers),
    (status = "4XX", description = "It is malformed, or over a limit", body = Problem)))]
async fn look_up(
    State(registry): State<Registry>,
    Json(asked): Json<Lookup>,
) -> Result<Json<Answers>> {
    lookup::look_up(registry.context(), asked).await.map(Json)
}

/// Every published version of every entry
#[utoipa::path(get, path = "/api/export", responses((status = 200, description = "One on each line",
    content_type = "application/x-ndjson", body = Details), Refusals))]
async fn export(State(registry): State<Registry>) -> Result<Response> {
    // With a tag of its own, the body is streamed and not gathered to be hashed.
    let method = if registry.settings().ratings.is_some() { "-rated" } else { "" };
    let etag = format!(
        "\"export-{}{method}\"",
        store::published::latest_revision(registry.context().db()).await?
    );
    let lines = publish::export::export(registry.context().clone())
        .inspect_err(|error| tracing::error!(%error, "an export broke off"));
    let headers = [(CONTENT_TYPE, "application/x-ndjson"), (ETAG, etag.as_str())];
    Ok((headers, Body::from_stream(lines)).into_response())
}

/// Published grade changes, newest first
#[utoipa::path(get, path = "/api/feed", params(FeedQuery), responses((status = 200,
    description = "An Atom feed", content_type = "application/atom+xml", body = String), Refusals))]
async fn feed(
    State(registry): State<Registry>,
    Query(query): Query<FeedQuery>,
) -> Result<Response> {
    let feed = registry.feed(query.entry, query.before).await?;
    Ok(([(CONTENT_TYPE, "application/atom+xml; charset=utf-8")], feed).into_response())
}
