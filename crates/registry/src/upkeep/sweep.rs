//! A long task that one process holds at a time. Its progress is saved with each step's results, so
//! another process takes it up where it stopped.

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::context::Context;
use crate::model::token;
use crate::store::Tx;
use crate::{Result, store};

/// How long it stays with a holder that saves nothing. So it is also the pause after a failure.
pub const HOLD: SignedDuration = SignedDuration::from_mins(5);

pub struct Sweep<P> {
    name: &'static str,
    holder: String,
    pub progress: P,
}

#[derive(Clone, Copy, PartialEq)]
pub enum When {
    IfDue,
    /// Even from another holder, which then stops.
    Now,
}

impl<P: Default + Serialize + DeserializeOwned> Sweep<P> {
    pub async fn claim(cx: &Context, name: &'static str, when: When) -> Result<Option<Self>> {
        let now = if when == When::Now { Timestamp::MAX } else { cx.now() };
        // The first look spares taking the write lock every few seconds.
        if !store::sweeps::is_due(cx.db(), name, now).await? {
            return Ok(None);
        }
        let mut tx = cx.begin().await?;
        if !store::sweeps::is_due(tx.db(), name, now).await? {
            return Ok(None);
        }
        let holder = token::secret();
        let progress = store::sweeps::take(&mut tx, name, &holder, HOLD).await?;
        cx.commit(tx).await.map(|()| Some(Self { name, holder, progress }))
    }

    /// Saves its progress, and keeps others from it for that long.
    pub async fn save(&self, tx: &mut Tx, pause: SignedDuration) -> Result<()> {
        store::sweeps::save(tx, self.name, &self.holder, pause, &self.progress).await
    }
}
