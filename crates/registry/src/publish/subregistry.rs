//! The official MCP Registry's read API over what is published here, with each score in `_meta`.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};

use super::community::add_community;
use crate::context::Context;
use crate::model::lookup::Answer;
use crate::model::record::Status;
use crate::model::server_row::ServerRow;
use crate::model::wire::Release;
use crate::model::{input, limits};
use crate::{Error, Result, store};

const LATEST: &str = "latest";
const PAGE_SERVERS: u32 = 30;

#[derive(Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ServerQuery {
    /// The `nextCursor` of the page before.
    pub cursor: Option<String>,
    #[param(minimum = 1, maximum = 100, default = 30)]
    pub limit: Option<u32>,
    /// A part of the name, in any case.
    pub search: Option<String>,
    /// `latest`, or an exact version.
    pub version: Option<String>,
    /// Only what has changed since then, a score included. It implies `include_deleted`.
    #[param(value_type = Option<String>, format = DateTime)]
    pub updated_since: Option<Timestamp>,
    pub include_deleted: Option<bool>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ServerList {
    pub servers: Vec<ServerResponse>,
    pub metadata: ServerListMetadata,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ServerListMetadata {
    pub count: usize,
    /// Absent on the last page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ServerResponse {
    /// A `server.json`, with only the package or the URL that was tested.
    #[schema(value_type = Object)]
    pub server: Value,
    #[serde(rename = "_meta")]
    pub meta: ServerMeta,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ServerMeta {
    #[serde(rename = "io.modelcontextprotocol.registry/official")]
    pub listing: ServerListing,
    #[serde(rename = "io.mcp-verdict/verdict", skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Answer>,
}

/// The times are this registry's own.
#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ServerListing {
    #[schema(value_type = String, pattern = "^(active|deprecated|deleted)$")]
    pub status: Status,
    /// Why the official registry has it as deprecated or deleted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status_message: Option<String>,
    #[schema(value_type = String, format = DateTime)]
    pub published_at: Timestamp,
    #[schema(value_type = String, format = DateTime)]
    pub updated_at: Timestamp,
    pub is_latest: bool,
}

/// One page, in order of name and version.
pub async fn servers(cx: &Context, query: &ServerQuery) -> Result<ServerList> {
    select_servers(cx, None, query, input::page_length(query.limit, PAGE_SERVERS)?).await
}

/// Every version of one name, or the one that `query` names.
pub async fn server_versions(cx: &Context, name: &str, query: &ServerQuery) -> Result<ServerList> {
    let mut list = select_servers(cx, Some(name), query, u32::MAX).await?;
    list.servers.sort_by_key(|row| (row.meta.listing.is_latest, row.meta.listing.published_at));
    list.servers.reverse();
    if list.servers.is_empty() { Err(Error::no_such("server or version")) } else { Ok(list) }
}

/// The official registry's reason, which may be empty, if it has deprecated this version.
pub async fn deprecation(cx: &Context, release: &Release) -> Result<Option<String>> {
    let rows = store::published::servers_of(cx.db(), release.entry_id).await?.into_values();
    let is_own = |row: &ServerRow| {
        row.answer.as_ref().is_some_and(|answer| answer.version.as_ref() == Some(&release.version))
    };
    let own = Vec::from_iter(rows.filter(is_own));
    let is_active = own.iter().any(|row| row.status == Status::Active);
    let deprecated = own.into_iter().find(|row| row.status == Status::Deprecated && !is_active);
    Ok(deprecated.map(|row| row.status_message.unwrap_or_default()))
}

async fn select_servers(
    cx: &Context,
    name: Option<&str>,
    query: &ServerQuery,
    limit: u32,
) -> Result<ServerList> {
    let after = given(&query.cursor)
        .unwrap_or(":")
        .split_once(':')
        .ok_or_else(|| Error::invalid("`cursor` is not one that a page gave"))?;
    let search =
        given(&query.search).map(|text| input::optional("the search", text, limits::NAME_CHARS));
    let version = given(&query.version);
    let filter = store::published::ServerFilter {
        after,
        name,
        name_contains: search.transpose()?.map(|text| text.to_lowercase()),
        version: version.filter(|version| *version != LATEST),
        only_latest: version == Some(LATEST),
        // Our times are whole seconds, so a fraction must not hide a change in its own second.
        updated_since_ms: query.updated_since.map_or(0, |time| time.as_second() * 1000),
        with_deleted: query.updated_since.is_some() || query.include_deleted == Some(true),
        most: i64::from(limit) + 1,
    };
    let mut rows = store::published::servers(cx.db(), filter).await?;
    let has_more = rows.len() > limit as usize;
    rows.truncate(limit as usize);
    let last = rows.last().filter(|_| has_more);
    let next_cursor = last.map(|found| format!("{}:{}", found.name, found.version));
    let servers = rows.into_iter().map(|found| {
        let ServerRow { server, status, status_message, is_latest, published_at, answer } =
            found.row;
        let listing = ServerListing {
            status,
            status_message,
            published_at,
            updated_at: found.updated_at,
            is_latest,
        };
        ServerResponse { server, meta: ServerMeta { listing, verdict: answer } }
    });
    let mut servers: Vec<_> = servers.collect();
    let scores = servers.iter_mut().flat_map(|row| row.meta.verdict.as_mut()?.score.as_mut());
    add_community(cx, scores.collect()).await?;
    Ok(ServerList { metadata: ServerListMetadata { count: servers.len(), next_cursor }, servers })
}

fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.is_empty())
}
