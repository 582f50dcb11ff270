//! The routes of the official MCP Registry's read API.

use axum::Json;
use axum::extract::{Path, Query, State};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::entries::Refusals;
use crate::publish::subregistry::{self, ServerList, ServerQuery, ServerResponse};
use crate::web::routing::Audience::Public;
use crate::web::routing::Routes;
use crate::{Registry, Result};

pub fn routes(routes: Routes) -> Routes {
    routes
        .api(Public, routes!(servers))
        .api(Public, routes!(server_versions))
        .api(Public, routes!(server_version))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Deleted {
    include_deleted: Option<bool>,
}

/// Every published version, as the official MCP Registry lists servers
#[utoipa::path(get, path = "/v0.1/servers", params(ServerQuery),
    responses((status = 200, description = "One page", body = ServerList), Refusals))]
async fn servers(
    State(registry): State<Registry>,
    Query(query): Query<ServerQuery>,
) -> Result<Json<ServerList>> {
    subregistry::servers(registry.context(), &query).await.map(Json)
}

/// The published versions of one server, the latest first
#[utoipa::path(get, path = "/v0.1/servers/{name}/versions",
    params(("name" = String, Path, description = "With its slash written `%2F`."), Deleted),
    responses((status = 200, description = "All of them", body = ServerList), Refusals))]
async fn server_versions(
    State(registry): State<Registry>,
    Path(name): Path<String>,
    Query(Deleted { include_deleted }): Query<Deleted>,
) -> Result<Json<ServerList>> {
    let query = ServerQuery { include_deleted, ..ServerQuery::default() };
    subregistry::server_versions(registry.context(), &name, &query).await.map(Json)
}

/// One published version of a server
#[utoipa::path(get, path = "/v0.1/servers/{name}/versions/{version}",
    params(("name" = String, Path, description = "With its slash written `%2F`."),
        ("version" = String, Path, description = "An exact version, or `latest`."), Deleted),
    responses((status = 200, description = "The version", body = ServerResponse), Refusals))]
async fn server_version(
    State(registry): State<Registry>,
    Path((name, version)): Path<(String, String)>,
    Query(Deleted { include_deleted }): Query<Deleted>,
) -> Result<Json<ServerResponse>> {
    let query = ServerQuery { version: Some(version), include_deleted, ..ServerQuery::default() };
    Ok(Json(
        subregistry::server_versions(registry.context(), &name, &query)
            .await?
            .servers
            .swap_remove(0),
    ))
}
