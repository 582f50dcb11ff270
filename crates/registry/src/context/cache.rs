//! Ready replies to score look-ups, dropped when any process publishes their entry again.

use std::collections::HashMap;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{PoisonError, RwLock};

use axum::body::Bytes;
use axum::http::HeaderValue;
use sqlx::AnyPool;
use uuid::Uuid;

use crate::{Result, store};

#[derive(Clone)]
pub struct Ready {
    pub body: Bytes,
    pub etag: HeaderValue,
}

/// It holds at most one reply for each published entry.
pub struct Cache {
    replies: RwLock<Replies>,
    revision: AtomicI64,
}

#[derive(Default)]
struct Replies {
    by_entry: HashMap<Uuid, Ready>,
    generation: u64,
}

impl Cache {
    pub async fn new(db: &AnyPool) -> Result<Self> {
        Ok(Self {
            replies: RwLock::default(),
            revision: store::published::latest_revision(db).await?.into(),
        })
    }

    pub fn get(&self, entry: Uuid) -> Option<Ready> {
        self.replies.read().unwrap_or_else(PoisonError::into_inner).by_entry.get(&entry).cloned()
    }

    /// Keeps what `load` gives, unless something was published while it ran.
    pub async fn fill(
        &self,
        entry: Uuid,
        load: impl Future<Output = Result<Ready>>,
    ) -> Result<Ready> {
        let generation = self.replies.read().unwrap_or_else(PoisonError::into_inner).generation;
        let ready = load.await?;
        let mut replies = self.replies.write().unwrap_or_else(PoisonError::into_inner);
        if replies.generation == generation {
            replies.by_entry.insert(entry, ready.clone());
        }
        Ok(ready)
    }

    pub fn forget(&self, entries: &[Uuid]) {
        if entries.is_empty() {
            return;
        }
        let mut replies = self.replies.write().unwrap_or_else(PoisonError::into_inner);
        replies.generation += 1;
        for entry in entries {
            replies.by_entry.remove(entry);
        }
    }

    /// Forgets what other processes have replaced.
    pub async fn catch_up(&self, db: &AnyPool) -> Result<()> {
        let changed = store::published::changed_since(db, self.revision()).await?;
        self.forget(&Vec::from_iter(changed.iter().map(|(id, _)| *id)));
        let latest = changed.iter().map(|(_, revision)| *revision).max().unwrap_or_default();
        self.revision.fetch_max(latest, Ordering::Relaxed);
        Ok(())
    }

    /// How many publications this process knows of.
    pub fn revision(&self) -> i64 {
        self.revision.load(Ordering::Relaxed)
    }
}
