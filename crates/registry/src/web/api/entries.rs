//! The JSON API. Each handler's comment is its text in the OpenAPI document.

use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use utoipa::openapi::{Info, OpenApi, OpenApiBuilder};
use utoipa::{IntoParams, IntoResponses, ToSchema};
use utoipa_axum::routes;
use uuid::Uuid;
use verdict_report::Report;

use crate::context::cache::Ready;
use crate::model::json::encode;
use crate::model::search;
use crate::model::submission::{OUTCOME_PATH, Proposal};
use crate::model::wire::{Details, History, Log, Page, Problem, Score};
use crate::publish::{ranking, read};
use crate::review::submissions;
use crate::web::etag;
use crate::web::routing::Audience::Public;
use crate::web::routing::Routes;
use crate::{Category, Client, Error, Registry, Result, Target};

pub fn routes(routes: Routes) -> Routes {
    routes
        .api(Public, routes!(score))
        .api(Public, routes!(score_by_purl))
        .api(Public, routes!(entries))
        .api(Public, routes!(entry))
        .api(Public, routes!(history))
        .api(Public, routes!(log))
        .api(Public, routes!(report))
        .api(Public, routes!(evaluation))
        .api(Public, routes!(submit))
        .get(Public, "/api/openapi.json", document)
}

pub fn preamble() -> OpenApi {
    #[derive(utoipa::OpenApi)]
    #[openapi(components(schemas(Problem, Category)))]
    struct Shared;

    let mut info = Info::new("MCP Verdict registry", "1");
    info.description =
        Some("Published scores of MCP servers, and the evidence for them.".to_owned());
    OpenApiBuilder::from(<Shared as utoipa::OpenApi>::openapi()).info(info).build()
}

#[derive(IntoResponses)]
#[expect(dead_code, reason = "it only describes responses")]
pub enum Refusals {
    /// The `If-None-Match` tag is current.
    #[response(status = 304)]
    NotModified,
    /// The request is malformed or over a limit, or nothing is published there.
    #[response(status = "4XX")]
    Refused(Problem),
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct Id {
    /// A UUID. An entry's is version 5, in the URL namespace, of its purl without a version.
    #[param(value_type = String, format = "uuid")]
    pub id: Uuid,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Version {
    /// A published version. The default is the newest.
    pub version: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Purl {
    /// A purl, with or without a version; or a target as `check` takes it.
    #[param(example = "pkg:npm/example@1.0.0")]
    purl: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Search {
    /// Words that must all be in the name, vendor, description or tool names; or a target, a
    /// command or a package's page, which finds that server alone.
    q: Option<String>,
    category: Option<Category>,
    /// The lowest grade to list.
    #[param(pattern = "^[ABCDF]$")]
    min_grade: Option<String>,
    /// Only those of which this client refuses no tool by a known rule.
    #[param(pattern = "^(claude|claude-code|openai|codex|gemini|vscode|cursor)$")]
    client: Option<String>,
    /// The `next_cursor` of the page before.
    cursor: Option<String>,
    #[param(minimum = 1, maximum = 100)]
    limit: Option<u32>,
}

#[derive(Serialize, ToSchema)]
struct Receipt {
    message: &'static str,
    /// The page that tells what became of it.
    outcome_url: String,
    /// The entries that are published for it already.
    #[schema(value_type = Vec<String>)]
    listed: Vec<Uuid>,
}

/// The score of an entry
///
/// An entry that is unknown, being evaluated or held for disclosure gives the same 404.
#[utoipa::path(get, path = "/api/scores/{id}", params(Id, Version),
    responses((status = 200, description = "The score", body = Score), Refusals))]
async fn score(
    State(registry): State<Registry>,
    Path(Id { id }): Path<Id>,
    Query(at): Query<Version>,
) -> Result<Ready> {
    ready_score(&registry, id, at.version.as_deref()).await
}

/// The score of a package or a remote server
#[utoipa::path(get, path = "/api/scores", params(Purl, Version),
    responses((status = 200, description = "The score", body = Score), Refusals))]
async fn score_by_purl(
    State(registry): State<Registry>,
    Query(Purl { purl }): Query<Purl>,
    Query(at): Query<Version>,
) -> Result<Ready> {
    let target = Target::parse_exact(&purl)?;
    let version = at.version.as_deref().or(target.pin());
    if target.pin().is_some_and(|pin| Some(pin) != version) {
        return Err(Error::invalid("`purl` and `version` name different versions"));
    }
    ready_score(&registry, target.entry_id(), version).await
}

async fn ready_score(registry: &Registry, id: Uuid, version: Option<&str>) -> Result<Ready> {
    let load = async {
        let body = encode(&read::score(registry.context(), id, version).await?)?;
        Ok(Ready {
            etag: etag::of(body.as_bytes()),
            body: body.into_boxed_str().into_boxed_bytes().into(),
        })
    };
    match (version, registry.context().cache().get(id)) {
        (Some(_), _) => load.await,
        (None, Some(ready)) => Ok(ready),
        (None, None) => registry.context().cache().fill(id, load).await,
    }
}

/// List and search entries
///
/// The order comes from the score alone. Entries with no grade follow, and then removed ones.
#[utoipa::path(get, path = "/api/entries", params(Search),
    responses((status = 200, description = "One page", body = Page), Refusals))]
async fn entries(
    State(registry): State<Registry>,
    Query(search): Query<Search>,
) -> Result<Json<Page>> {
    let Search { q, category, min_grade, client, cursor, limit } = search;
    let client = client.map(|id| id.parse()).transpose().map_err(Error::invalid)?;
    let min_grade = min_grade.map(|letter| letter.parse()).transpose().map_err(Error::invalid)?;
    let query =
        search::Query { text: q.unwrap_or_default(), category, min_grade, client, cursor, limit };
    ranking::entries(registry.context(), &query).await.map(Json)
}

/// An entry, with the verdict, tools, flags and evaluations of one version
#[utoipa::path(get, path = "/api/entries/{id}", params(Id, Version),
    responses((status = 200, description = "The entry", body = Details), Refusals))]
async fn entry(
    State(registry): State<Registry>,
    Path(Id { id }): Path<Id>,
    Query(at): Query<Version>,
) -> Result<Json<Details>> {
    read::details(registry.context(), id, at.version.as_deref()).await.map(Json)
}

/// An entry's versions, and every score that it has had
#[utoipa::path(get, path = "/api/entries/{id}/history", params(Id),
    responses((status = 200, description = "The history", body = History), Refusals))]
async fn history(
    State(registry): State<Registry>,
    Path(Id { id }): Path<Id>,
) -> Result<Json<History>> {
    read::history(registry.context(), id).await.map(Json)
}

/// What reviewers and the maintainer have done to an entry
#[utoipa::path(get, path = "/api/entries/{id}/log", params(Id),
    responses((status = 200, description = "The log", body = Log), Refusals))]
async fn log(State(registry): State<Registry>, Path(Id { id }): Path<Id>) -> Result<Json<Log>> {
    registry.log(id).await.map(Json)
}

/// The whole evidence of one version
///
/// `mcp-verdict score` gives the published score from it.
#[utoipa::path(get, path = "/api/entries/{id}/report", params(Id, Version),
    responses((status = 200, description = "A `mcp-verdict.report.v1`", body = Object), Refusals))]
async fn report(
    State(registry): State<Registry>,
    Path(Id { id }): Path<Id>,
    Query(at): Query<Version>,
) -> Result<Json<Report>> {
    let release = read::details(registry.context(), id, at.version.as_deref()).await?.release;
    read::report(registry.context(), &release).await.map(Json)
}

/// One whole evaluation
#[utoipa::path(get, path = "/api/evaluations/{id}", params(Id),
    responses((status = 200, description = "A `mcp-verdict.report.v1`", body = Object), Refusals))]
async fn evaluation(
    State(registry): State<Registry>,
    Path(Id { id }): Path<Id>,
) -> Result<Json<Report>> {
    registry.evaluation(id).await.map(Json)
}

/// Submit a server to test, or a problem with the method
///
/// Nothing is run until a reviewer accepts it. Duplicates are merged, and get the same answer.
#[utoipa::path(post, path = "/api/submissions", request_body = Proposal, responses(
    (status = 202, description = "It is stored for a reviewer", body = Receipt),
    (status = "4XX", description = "It is malformed, or over a limit of size or rate", body = Problem)))]
async fn submit(
    State(registry): State<Registry>,
    client: Client,
    Json(proposal): Json<Proposal>,
) -> Result<Response> {
    let receipt = submissions::file(registry.context(), client, &proposal).await?;
    let listed = submissions::outcome(registry.context(), &receipt).await?.listed;
    let receipt = Receipt {
        message: "A reviewer will look at it.",
        outcome_url: registry.settings().url(&format!("{OUTCOME_PATH}/{receipt}")),
        listed: listed.iter().map(|details| details.entry.entry_id).collect(),
    };
    Ok((StatusCode::ACCEPTED, Json(receipt)).into_response())
}

async fn document(Extension(document): Extension<Arc<OpenApi>>) -> Response {
    Json(&*document).into_response()
}
