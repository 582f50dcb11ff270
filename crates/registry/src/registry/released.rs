//! The operations that give published results in their released formats.

use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;
use uuid::Uuid;
use verdict_report::Report;

use crate::model::lookup::Lookup;
use crate::model::released::{
    Answer, Answers, Details, Entry, History, Page, Release, Score, convert,
};
use crate::model::search::Query;
use crate::publish::subregistry::{self, ServerListMetadata, ServerListing, ServerQuery};
use crate::publish::{lookup, ranking, read};
use crate::{Registry, Result};

impl Registry {
    /// See `publish::lookup`.
    pub async fn look_up(&self, asked: Lookup) -> Result<Answers> {
        convert(lookup::look_up(self.context(), asked).await?)
    }

    /// See `publish::ranking`.
    pub async fn entries(&self, query: &Query) -> Result<Page> {
        convert(ranking::entries(self.context(), query).await?)
    }

    /// See `publish::read`.
    pub async fn entry(&self, id: Uuid) -> Result<Entry> {
        convert(read::entry(self.context(), id).await?)
    }

    /// See `publish::read`.
    pub async fn details(&self, id: Uuid, version: Option<&str>) -> Result<Details> {
        convert(read::details(self.context(), id, version).await?)
    }

    /// See `publish::read`.
    pub async fn score(&self, id: Uuid, version: Option<&str>) -> Result<Score> {
        convert(read::score(self.context(), id, version).await?)
    }

    /// See `publish::read`.
    pub async fn report(&self, release: &Release) -> Result<Report> {
        read::report(self.context(), &convert(release)?).await
    }

    /// See `publish::read`.
    pub async fn history(&self, id: Uuid) -> Result<History> {
        convert(read::history(self.context(), id).await?)
    }

    /// See `publish::subregistry`.
    pub async fn servers(&self, query: &ServerQuery) -> Result<ServerList> {
        ServerList::of(subregistry::servers(self.context(), query).await?)
    }

    /// See `publish::subregistry`.
    pub async fn server_versions(&self, name: &str, query: &ServerQuery) -> Result<ServerList> {
        ServerList::of(subregistry::server_versions(self.context(), name, query).await?)
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ServerList {
    pub servers: Vec<ServerResponse>,
    pub metadata: ServerListMetadata,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ServerResponse {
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

impl ServerList {
    fn of(list: subregistry::ServerList) -> Result<Self> {
        let released = |subregistry::ServerResponse { server, meta }| {
            let meta = ServerMeta { listing: meta.listing, verdict: convert(meta.verdict)? };
            Ok(ServerResponse { server, meta })
        };
        let servers = list.servers.into_iter().map(released).collect::<Result<_>>()?;
        Ok(Self { servers, metadata: list.metadata })
    }
}
