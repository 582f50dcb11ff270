//! Signed scores, and the keys to check them with.

use axum::Json;
use axum::extract::{Path, Query, State};
use utoipa_axum::routes;
use verdict_report::signing::{Bundle, Envelope, KeySet};

use super::entries::{Id, Refusals, Version};
use crate::web::routing::Audience::Public;
use crate::web::routing::Routes;
use crate::{Registry, Result};

pub fn routes(routes: Routes) -> Routes {
    routes.api(Public, routes!(keys)).api(Public, routes!(attestation)).api(Public, routes!(bundle))
}

/// The public keys that sign scores
///
/// Each is `active`, `retired` or `revoked`. `mcp-verdict verify --keys` takes this document.
#[utoipa::path(get, path = "/api/keys",
    responses((status = 200, description = "Every key, oldest first", body = Object), Refusals))]
async fn keys(State(registry): State<Registry>) -> Result<Json<KeySet>> {
    registry.keys().await.map(Json)
}

/// The signed score of one version
#[utoipa::path(get, path = "/api/entries/{id}/attestation", params(Id, Version), responses(
    (status = 200, description = "An in-toto statement in a DSSE envelope", body = Object), Refusals))]
async fn attestation(
    State(registry): State<Registry>,
    Path(Id { id }): Path<Id>,
    Query(at): Query<Version>,
) -> Result<Json<Envelope>> {
    Ok(Json(registry.bundle(id, at.version.as_deref()).await?.envelope))
}

/// The signed score of one version, with its evidence
///
/// `mcp-verdict verify` checks it offline. Save it byte for byte.
#[utoipa::path(get, path = "/api/entries/{id}/bundle", params(Id, Version),
    responses((status = 200, description = "A `mcp-verdict.bundle.v1`", body = Object), Refusals))]
async fn bundle(
    State(registry): State<Registry>,
    Path(Id { id }): Path<Id>,
    Query(at): Query<Version>,
) -> Result<Json<Bundle>> {
    registry.bundle(id, at.version.as_deref()).await.map(Json)
}
