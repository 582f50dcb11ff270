//! Follows a registry that has the official MCP Registry's API.

use std::collections::HashSet;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use verdict_report::visible;

use super::backlog;
use super::backlog::queue_backlog;
use super::options::Upkeep;
use super::sweep::{HOLD, Sweep, When};
use crate::context::Context;
use crate::fetch::{JSON, Service};
use crate::model::limits;
use crate::model::record::{Record, Sent, Status};
use crate::store::Tx;
use crate::{Launch, Result, publish, store};

/// Each sync asks for a little of the last again, in case a change was dated before it was visible.
const OVERLAP: SignedDuration = SignedDuration::from_mins(10);
const MOST_PAGES: usize = 50_000;

/// How many records of each kind a sync saw.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Synced {
    /// New or changed, and not deleted.
    pub stored: u64,
    pub deleted: u64,
    pub unchanged: u64,
    /// With no package or URL of a kind that is listed.
    pub unsupported: u64,
    pub malformed: u64,
}

#[derive(Default, Serialize, Deserialize)]
struct Progress {
    source: String,
    /// Turning it on starts from the beginning, for the remote servers that were passed over.
    #[serde(default)]
    takes_remote: bool,
    since: Option<Timestamp>,
    /// Of the pass under way.
    cursor: Option<String>,
    began: Option<Timestamp>,
    latest_change: Option<Timestamp>,
}

#[derive(Deserialize)]
struct Page {
    /// Raw, so that one bad record does not spoil its page. Null stands for none.
    #[serde(deserialize_with = "Option::deserialize")]
    servers: Option<Vec<Box<RawValue>>>,
    metadata: Option<Metadata>,
}

#[derive(Deserialize)]
struct Metadata {
    #[serde(rename = "nextCursor", alias = "next_cursor")]
    next_cursor: Option<String>,
}

/// Syncs at once, from where the last sync stopped, and queues what there is room for.
pub async fn sync(cx: &Context, source: &Service) -> Result<Synced> {
    let synced = sync_when(cx, source, When::Now).await?.unwrap_or_default();
    queue_backlog(cx).await.map(|()| synced)
}

pub async fn sync_if_due(cx: &Context, upkeep: &Upkeep) -> Result<()> {
    if let Some(source) = &upkeep.sync_from
        && let Some(synced) = sync_when(cx, source, When::IfDue).await?
    {
        tracing::info!(?synced, "synced");
    }
    Ok(())
}

async fn sync_when(cx: &Context, source: &Service, when: When) -> Result<Option<Synced>> {
    let Some(mut sweep) = Sweep::<Progress>::claim(cx, "sync", when).await? else {
        return Ok(None);
    };
    let takes_remote = cx.settings().evaluates_remote;
    if sweep.progress.source != source.to_string() || (takes_remote && !sweep.progress.takes_remote)
    {
        sweep.progress = Progress { source: source.to_string(), ..Progress::default() };
    }
    sweep.progress.takes_remote = takes_remote;
    sweep.progress.began.get_or_insert(cx.now());
    let (mut synced, mut cursors) = (Synced::default(), HashSet::new());
    loop {
        let Page { servers, metadata } =
            sweep.progress.next_page(source, cursors.is_empty()).await?;
        let (mut tx, progress) = (cx.begin().await?, &mut sweep.progress);
        for text in servers.iter().flatten().map(|record| record.get()) {
            match Sent::parse(text) {
                Ok(sent) => {
                    progress.latest_change = progress.latest_change.max(sent.official.updated_at);
                    take_in(&mut tx, sent, takes_remote, &mut synced).await?;
                }
                Err(error) => {
                    tracing::warn!(%error, record = visible(text, 200), "a record was skipped");
                    synced.malformed += 1;
                }
            }
        }
        let cursor = metadata.and_then(|metadata| metadata.next_cursor).filter(|c| !c.is_empty());
        let is_last = cursor.is_none();
        let is_endless = !cursors.insert(cursor.clone()) || cursors.len() > MOST_PAGES;
        progress.cursor = cursor.filter(|_| !is_endless);
        if is_last {
            progress.finish();
        }
        sweep.save(&mut tx, if is_last { limits::SYNC_EVERY } else { HOLD }).await?;
        cx.commit(tx).await?;
        match (is_last, is_endless) {
            (true, _) => return Ok(Some(synced)),
            (_, true) => return Err(source.fault("its pages do not end")),
            _ => {}
        }
    }
}

impl Progress {
    async fn next_page(&mut self, source: &Service, is_first: bool) -> Result<Page> {
        loop {
            let mut query =
                vec![("limit", "100".to_owned()), ("include_deleted", "true".to_owned())];
            query.extend(self.since.map(|since| ("updated_since", since.to_string())));
            query.extend(self.cursor.clone().map(|cursor| ("cursor", cursor)));
            let fetched = source.get("/v0.1/servers", &query, JSON).await?;
            // A cursor that was saved long ago may have expired.
            if !(is_first && fetched.status.is_client_error() && self.cursor.take().is_some()) {
                return source.read(&fetched);
            }
        }
    }

    /// Pages go by name, so what changed during the pass may be behind it: the next begins no later
    /// than this one did. Nor later than the last change seen, in case our clock is ahead of theirs.
    fn finish(&mut self) {
        let reached = self.began.take().min(self.latest_change.take());
        self.since = self.since.max(reached.and_then(|time| time.checked_sub(OVERLAP).ok()));
    }
}

async fn take_in(tx: &mut Tx, sent: Sent, takes_remote: bool, synced: &mut Synced) -> Result<()> {
    let before = store::upstream::record(tx.db(), &sent.name, &sent.version).await?;
    let record = match (sent.official.status, &before) {
        // A deletion may come without its packages.
        (Status::Deleted, Some(before)) => {
            let status_message = sent.official.message();
            Some(Record { status: Status::Deleted, status_message, ..before.clone() })
        }
        _ => sent.into_record(),
    };
    let Some(record) = record else {
        synced.unsupported += 1;
        return Ok(());
    };
    if takes_remote && record.is_remote() && record.is_latest && record.status != Status::Deleted {
        // Nobody has vouched for it. A claim fills in the registry's address.
        let launch = Launch { on_behalf_of: Some(String::new()), ..record.launch.clone() };
        backlog::offer(tx, &launch).await?;
    }
    if before.as_ref() == Some(&record) {
        synced.unchanged += 1;
        return Ok(());
    }
    let entry = record.launch.target.entry_id();
    store::upstream::save(tx, &record).await?;
    if record.status == Status::Deleted {
        synced.deleted += 1;
        store::backlog::withdraw(tx, &record.launch.target).await?;
    } else {
        synced.stored += 1;
        if record.is_latest && !record.is_remote() {
            backlog::offer(tx, &record.launch).await?;
        }
    }
    let former = before.map(|before| before.launch.target.entry_id()).filter(|id| *id != entry);
    for id in Vec::from_iter(former.into_iter().chain([entry])) {
        publish::relist_if_listed(tx, id).await?;
    }
    Ok(())
}
