//! Opening and closing a registry, and what concerns it as a whole.

use std::path::Path;

use jiff::Timestamp;

use crate::community::builders;
use crate::community::builders::Builder;
use crate::context::Context;
use crate::review::accounts;
use crate::store::Store;
use crate::{Result, Reviewer, Settings, store};

/// Cheap to clone. Nothing in it but a cache is lost with the process.
#[derive(Clone)]
pub struct Registry(Context);

impl Registry {
    /// Makes the registry if there is none.
    pub async fn open(settings: Settings) -> Result<Self> {
        Context::open(settings).await.map(Self)
    }

    /// `None`, with nothing made, if there is no registry there.
    pub async fn open_existing(settings: Settings) -> Result<Option<Self>> {
        if Store::exists(&settings).await? {
            Self::open(settings).await.map(Some)
        } else {
            Ok(None)
        }
    }

    pub async fn close(&self) {
        self.0.close().await;
    }

    pub fn settings(&self) -> &Settings {
        self.0.settings()
    }

    pub fn now(&self) -> Timestamp {
        self.0.now()
    }

    /// Writes the registry as it is at one moment to a new file, while it goes on working.
    pub async fn backup(&self, path: &Path) -> Result<()> {
        store::backup(self.0.store(), path).await
    }

    /// Fills an empty registry from a backup, wholly or not at all.
    pub async fn restore(&self, path: &Path) -> Result<()> {
        store::restore(self.0.store(), &self.settings().data, path).await
    }

    /// Copies an SQLite registry to an empty PostgreSQL database, and gives the count of rows.
    pub async fn move_to(&self, url: &str) -> Result<i64> {
        store::move_to(self.0.store(), url).await
    }

    /// The `Set-Cookie` value that keeps a reviewer's session, or with `None` drops it.
    pub fn session_cookie(&self, reviewer: Option<&Reviewer>) -> String {
        accounts::session_cookie(&self.0, reviewer)
    }

    /// The same for a builder's.
    pub fn builder_cookie(&self, builder: Option<&Builder>) -> String {
        builders::builder_cookie(&self.0, builder)
    }

    pub(crate) fn context(&self) -> &Context {
        &self.0
    }
}
