//! What a worker on another machine asks. Bodies are read here, once the token has been proved.

use crate::model::setup::Secrets;
use axum::body::{Body, to_bytes};
use axum::extract::{Path, State};
use axum::http::HeaderMap;
use axum::{Extension, Json};
use serde::de::DeserializeOwned;
use uuid::Uuid;
use verdict_report::{parse_json, words};

use crate::fleet::protocol::{LEASE_HEADER, PATH};
use crate::model::queue::Job;
use crate::web::routing::{Audience, Routes, WorkerName};
use crate::{Error, Registry, Result};

pub fn routes(routes: Routes) -> Routes {
    let path = |what| format!("{PATH}/{{id}}/{what}");
    routes
        .get(Audience::Worker, PATH, async |Extension(WorkerName(name))| Json(name))
        .post(Audience::Worker, &path("claim"), claim)
        .post(Audience::Worker, &path("renewal"), renew)
        .post(Audience::Worker, &path("secrets"), secrets)
        .post(Audience::Worker, &path("report"), complete)
        .post(Audience::Worker, &path("trouble"), abandon)
}

async fn claim(
    State(registry): State<Registry>,
    Extension(WorkerName(name)): Extension<WorkerName>,
    Path(id): Path<Uuid>,
) -> Result<Json<Option<Job>>> {
    registry.claim(id, Some(&name)).await.map(Json)
}

async fn renew(
    State(registry): State<Registry>,
    Path(id): Path<Uuid>,
    headers: HeaderMap,
) -> Result<()> {
    registry.renew(id, lease(&headers)).await
}

async fn secrets(
    State(registry): State<Registry>,
    Extension(WorkerName(name)): Extension<WorkerName>,
    Path(id): Path<Uuid>,
    headers: HeaderMap,
) -> Result<Json<Secrets>> {
    registry.secrets(id, lease(&headers), Some(&name)).await.map(Json)
}

async fn complete(
    State(registry): State<Registry>,
    Path(id): Path<Uuid>,
    headers: HeaderMap,
    body: Body,
) -> Result<()> {
    registry.complete(id, lease(&headers), read(&registry, "the report", body).await?).await
}

async fn abandon(
    State(registry): State<Registry>,
    Path(id): Path<Uuid>,
    headers: HeaderMap,
    body: Body,
) -> Result<()> {
    registry.abandon(id, lease(&headers), &read(&registry, "the trouble", body).await?).await
}

fn lease(headers: &HeaderMap) -> &str {
    headers.get(LEASE_HEADER).and_then(|lease| lease.to_str().ok()).unwrap_or_default()
}

async fn read<T: DeserializeOwned>(registry: &Registry, name: &str, body: Body) -> Result<T> {
    let most = registry.context().limits().report_bytes;
    let bytes = to_bytes(body, most as usize).await.map_err(|_| {
        let limit = words::size(most);
        Error::Invalid(format!("{name} is over the limit of {limit}, or is cut short"))
    })?;
    parse_json(name, str::from_utf8(&bytes).map_err(Error::invalid)?).map_err(Error::invalid)
}
