//! Staying current: new servers, new versions, reruns and stale marks.
//! Any number of processes may do any of it at once.

mod backlog;
mod record;
mod releases;
mod schedule;
mod sweep;
mod sync;

use std::time::Duration;

pub(crate) use backlog::newest as newest_version;
pub use record::Status;
pub(crate) use record::{OWN_NAMESPACE, Record};
pub use sync::Synced;

use crate::fetch::Service;
use crate::registry::repeat;
use crate::{Registry, Result, Target};

const EVERY: Duration = Duration::from_secs(5);

/// What an operator turns on. No outside service is asked unless it is named here.
#[derive(Clone, Default)]
pub struct Upkeep {
    /// A registry with the official MCP Registry's API.
    pub sync_from: Option<Service>,
    pub npm_registry: Option<Service>,
    /// A Python package index that speaks the JSON form of the simple API.
    pub pypi_index: Option<Service>,
    pub reruns: bool,
    /// The percentage of reruns that are put off at random. The schedule is public, so without
    /// them a missing result would be known to be a held one.
    pub late_reruns: u8,
}

impl Upkeep {
    fn index_of(&self, target: &Target) -> Option<&Service> {
        match target {
            Target::Npm { .. } => self.npm_registry.as_ref(),
            Target::Pypi { .. } => self.pypi_index.as_ref(),
            Target::Remote { .. } => None,
        }
    }
}

impl Registry {
    /// Runs for ever. Dropping it at any point loses nothing.
    pub async fn keep_up(&self, upkeep: &Upkeep) {
        tokio::join!(
            repeat(EVERY, || self.sync_if_due(upkeep)),
            repeat(EVERY, || self.watch_releases(upkeep)),
            repeat(EVERY, || self.follow_schedule(upkeep)),
        );
    }

    /// Marks what has gone stale, and queues new versions and then reruns while there is room.
    pub async fn follow_schedule(&self, upkeep: &Upkeep) -> Result<()> {
        self.mark_stale().await?;
        self.queue_backlog().await?;
        if upkeep.reruns { self.queue_reruns(upkeep).await } else { Ok(()) }
    }
}
