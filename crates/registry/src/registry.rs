//! The handle that every operation hangs on, and the chores that keep it current.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use sqlx::AnyPool;

use crate::cache::Cache;
use crate::mail::Post;
use crate::store::{Store, Tx};
use crate::{Limits, Result, Settings, ratings};

const CHORES_EVERY: Duration = Duration::from_secs(1);
/// The longest that one process serves a score after another has replaced it.
const CACHE_CHECK_EVERY: Duration = Duration::from_millis(250);

/// Cheap to clone. Nothing in it but a cache is lost with the process.
#[derive(Clone)]
pub struct Registry(Arc<Inner>);

struct Inner {
    settings: Settings,
    store: Store,
    cache: Cache,
    post: Post,
}

impl Registry {
    /// Makes the registry if there is none.
    pub async fn open(settings: Settings) -> Result<Self> {
        let post = Post::new(&settings)?;
        settings.ratings.as_ref().map(ratings::Settings::founder_hashes).transpose()?;
        let store = Store::open(&settings).await?;
        let cache = Cache::new(&store.readers).await?;
        Ok(Self(Arc::new(Inner { settings, store, cache, post })))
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
        self.0.store.close().await;
    }

    pub fn settings(&self) -> &Settings {
        &self.0.settings
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.0.settings.limits
    }

    pub fn now(&self) -> Timestamp {
        self.0.settings.clock.now()
    }

    /// Does what the clock has made due: sends mail, ends windows and forgets what has expired.
    /// Any number of processes may call it at once.
    pub async fn tick(&self) -> Result<()> {
        self.cache().catch_up(self.db()).await?;
        self.end_windows().await?;
        self.send_mail().await?;
        self.forget_expired().await
    }

    /// Ticks for ever. Dropping it at any point loses nothing.
    pub async fn keep_current(&self) {
        tokio::join!(
            self.keep_dispatching(),
            repeat(CHORES_EVERY, || self.tick()),
            repeat(CHORES_EVERY, || self.fit_ratings()),
            repeat(CACHE_CHECK_EVERY, || self.cache().catch_up(self.db())),
        );
    }

    async fn forget_expired(&self) -> Result<()> {
        let now = self.now().as_millisecond();
        for table in ["sessions", "throttles", "builder_links", "builder_sessions"] {
            let expired = format!("FROM {table} WHERE expires_at <= $1");
            let any = sql!(sqlx::AssertSqlSafe(format!("SELECT 1 {expired} LIMIT 1")), now);
            if any.fetch_optional(self.db()).await?.is_some() {
                let mut tx = self.begin().await?;
                sql!(sqlx::AssertSqlSafe(format!("DELETE {expired}")), now)
                    .execute(tx.db())
                    .await?;
                self.commit(tx).await?;
            }
        }
        Ok(())
    }

    pub(crate) async fn begin(&self) -> Result<Tx> {
        Ok(Tx { inner: self.0.store.write().await?, now: self.now(), published: Vec::new() })
    }

    pub(crate) async fn commit(&self, tx: Tx) -> Result<()> {
        tx.inner.commit().await?;
        self.cache().forget(&tx.published);
        Ok(())
    }

    /// For reading only.
    pub(crate) fn db(&self) -> &AnyPool {
        &self.0.store.readers
    }

    pub(crate) fn store(&self) -> &Store {
        &self.0.store
    }

    pub(crate) fn cache(&self) -> &Cache {
        &self.0.cache
    }

    pub(crate) fn post(&self) -> &Post {
        &self.0.post
    }
}

pub(crate) async fn repeat<F: Future<Output = Result<()>>>(pause: Duration, chore: impl Fn() -> F) {
    loop {
        if let Err(error) = chore().await {
            tracing::error!(%error, "a chore failed and will be tried again");
        }
        tokio::time::sleep(pause).await;
    }
}
