//! The settings, the store, the cache and the mailer, as every operation is given them.

use std::sync::Arc;

use jiff::Timestamp;
use sqlx::AnyPool;

use super::cache::Cache;
use crate::mail::Mailer;
use crate::model::ratings;
use crate::store::{Store, Tx};
use crate::{Error, Limits, Result, Settings};

/// Cheap to clone. Nothing in it but a cache is lost with the process.
#[derive(Clone)]
pub struct Context(Arc<Inner>);

struct Inner {
    settings: Settings,
    store: Store,
    cache: Cache,
    mailer: Mailer,
}

impl Context {
    /// Makes the registry if there is none.
    pub async fn open(settings: Settings) -> Result<Self> {
        let mailer = Mailer::new(&settings)?;
        settings.ratings.as_ref().map(ratings::Settings::founder_hashes).transpose()?;
        let store = Store::open(&settings).await?;
        let cache = Cache::new(&store.readers).await?;
        Ok(Self(Arc::new(Inner { settings, store, cache, mailer })))
    }

    pub async fn close(&self) {
        self.0.store.close().await;
    }

    pub fn settings(&self) -> &Settings {
        &self.0.settings
    }

    pub fn limits(&self) -> &Limits {
        &self.0.settings.limits
    }

    pub fn ratings(&self) -> Result<&ratings::Settings> {
        let off = || Error::NotFound("this registry takes no ratings".to_owned());
        self.settings().ratings.as_ref().ok_or_else(off)
    }

    pub fn now(&self) -> Timestamp {
        self.0.settings.clock.now()
    }

    pub async fn begin(&self) -> Result<Tx> {
        Ok(Tx { inner: self.0.store.write().await?, now: self.now(), published: Vec::new() })
    }

    pub async fn commit(&self, tx: Tx) -> Result<()> {
        tx.inner.commit().await?;
        self.cache().forget(&tx.published);
        Ok(())
    }

    /// For reading only.
    pub fn db(&self) -> &AnyPool {
        &self.0.store.readers
    }

    pub fn store(&self) -> &Store {
        &self.0.store
    }

    pub fn cache(&self) -> &Cache {
        &self.0.cache
    }

    pub fn mailer(&self) -> &Mailer {
        &self.0.mailer
    }
}
