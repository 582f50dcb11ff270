//! The official MCP Registry's read API over what is published here, with each score in `_meta`.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::AssertSqlSafe;
use utoipa::{IntoParams, ToSchema};

use crate::clock::from_stored;
use crate::current::Status;
use crate::lookup::Answer;
use crate::publish::ServerRow;
use crate::store::decode;
use crate::{Error, Registry, Result, input, limits};

const LATEST: &str = "latest";
const PAGE_SERVERS: u32 = 30;

/// A name that has moved from one package to another has a newest version in each. The one that
/// was published later is the latest.
const IS_LATEST: &str = "(s.is_latest = 1 AND NOT EXISTS (
    SELECT 1 FROM published_servers o
    JOIN published_versions theirs ON theirs.entry_id = o.entry_id
    WHERE o.name = s.name AND o.is_latest = 1 AND o.entry_id <> s.entry_id
      AND theirs.seq > (SELECT MAX(seq) FROM published_versions WHERE entry_id = s.entry_id)))";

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
    #[schema(value_type = String, format = DateTime)]
    pub published_at: Timestamp,
    #[schema(value_type = String, format = DateTime)]
    pub updated_at: Timestamp,
    pub is_latest: bool,
}

impl Registry {
    /// One page, in order of name and version.
    pub async fn servers(&self, query: &ServerQuery) -> Result<ServerList> {
        self.select_servers(None, query, input::page_length(query.limit, PAGE_SERVERS)?).await
    }

    /// Every version of one name, or the one that `query` names.
    pub async fn server_versions(&self, name: &str, query: &ServerQuery) -> Result<ServerList> {
        let mut list = self.select_servers(Some(name), query, u32::MAX).await?;
        list.servers.sort_by_key(|row| (row.meta.listing.is_latest, row.meta.listing.published_at));
        list.servers.reverse();
        if list.servers.is_empty() { Err(Error::no_such("server or version")) } else { Ok(list) }
    }

    async fn select_servers(
        &self,
        name: Option<&str>,
        query: &ServerQuery,
        limit: u32,
    ) -> Result<ServerList> {
        let (after_name, after_version) = given(&query.cursor)
            .unwrap_or(":")
            .split_once(':')
            .ok_or_else(|| Error::invalid("`cursor` is not one that a page gave"))?;
        let filter = Filter::new(name, query)?;
        let select = AssertSqlSafe(format!(
            "SELECT s.name, s.version, s.updated_at, s.document,
                 CAST(CASE WHEN {IS_LATEST} THEN 1 ELSE 0 END AS BIGINT)
             FROM published_servers s WHERE (s.name, s.version) > ($1, $2) AND s.updated_at >= $3{}
             ORDER BY s.name, s.version LIMIT $4",
            filter.sql
        ));
        // Our times are whole seconds, so a fraction must not hide a change in its own second.
        let since = query.updated_since.map_or(0, |time| time.as_second() * 1000);
        let most = i64::from(limit) + 1;
        let select = rows!(
            (String, String, i64, String, i64),
            select,
            after_name,
            after_version,
            since,
            most
        );
        let select = filter.values.into_iter().fold(select, |select, value| select.bind(value));
        let mut rows = select.fetch_all(self.db()).await?;
        let has_more = rows.len() > limit as usize;
        rows.truncate(limit as usize);
        let last = rows.last().filter(|_| has_more);
        let next_cursor = last.map(|(name, version, ..)| format!("{name}:{version}"));
        let servers = rows.into_iter().map(|(_, _, updated_at, row, is_latest)| {
            let ServerRow { server, status, published_at, answer, .. } = decode(row)?;
            let (updated_at, is_latest) = (from_stored(updated_at), is_latest == 1);
            let listing = ServerListing { status, published_at, updated_at, is_latest };
            Ok(ServerResponse { server, meta: ServerMeta { listing, verdict: answer } })
        });
        let mut servers = servers.collect::<Result<Vec<_>>>()?;
        let scores = servers.iter_mut().flat_map(|row| row.meta.verdict.as_mut()?.score.as_mut());
        self.add_community(scores.collect()).await?;
        Ok(ServerList {
            metadata: ServerListMetadata { count: servers.len(), next_cursor },
            servers,
        })
    }
}

/// Conditions whose values follow the four that every query has.
#[derive(Default)]
struct Filter {
    sql: String,
    values: Vec<String>,
}

impl Filter {
    fn new(name: Option<&str>, query: &ServerQuery) -> Result<Self> {
        let mut filter = Self::default();
        filter.add("s.name = ?", name.map(str::to_owned));
        let pattern = given(&query.search).map(containing).transpose()?;
        filter.add("LOWER(s.name) LIKE ? ESCAPE '!'", pattern);
        match given(&query.version) {
            Some(LATEST) => filter.sql += &format!(" AND {IS_LATEST}"),
            version => filter.add("s.version = ?", version.map(str::to_owned)),
        }
        if query.updated_since.is_none() && query.include_deleted != Some(true) {
            filter.sql += " AND s.is_deleted = 0";
        }
        Ok(filter)
    }

    fn add(&mut self, condition: &'static str, value: Option<String>) {
        if let Some(value) = value {
            self.values.push(value);
            let mark = format!("${}", 4 + self.values.len());
            self.sql += &format!(" AND {}", condition.replace('?', &mark));
        }
    }
}

fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.is_empty())
}

fn containing(text: &str) -> Result<String> {
    let text = input::optional("the search", text, limits::NAME_CHARS)?.to_lowercase();
    Ok(format!("%{}%", text.replace('!', "!!").replace('%', "!%").replace('_', "!_")))
}
