//! A long task that one process holds at a time. Its progress is saved with each step's results, so
//! another process takes it up where it stopped.

use jiff::SignedDuration;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::store::{Tx, decode, encode};
use crate::{Error, Registry, Result, token};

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
    pub async fn claim(
        registry: &Registry,
        name: &'static str,
        when: When,
    ) -> Result<Option<Self>> {
        const LATER: &str = "SELECT 1 FROM sweeps WHERE name = $1 AND due_at > $2";
        let now = if when == When::Now { i64::MAX } else { registry.now().as_millisecond() };
        // The first look spares taking the write lock every few seconds.
        if sql!(LATER, name, now).fetch_optional(registry.db()).await?.is_some() {
            return Ok(None);
        }
        let mut tx = registry.begin().await?;
        if sql!(LATER, name, now).fetch_optional(tx.db()).await?.is_some() {
            return Ok(None);
        }
        let holder = token::secret();
        let take = column!(
            String,
            "INSERT INTO sweeps (name, holder, due_at, progress) VALUES ($1, $2, $3, $4)
             ON CONFLICT (name) DO UPDATE SET holder = $2, due_at = $3 RETURNING progress",
            name,
            &holder,
            (tx.now + HOLD).as_millisecond(),
            encode(&P::default())?
        );
        let progress = decode(take.fetch_one(tx.db()).await?)?;
        registry.commit(tx).await.map(|()| Some(Self { name, holder, progress }))
    }

    /// Saves its progress, and keeps others from it for that long.
    pub async fn save(&self, tx: &mut Tx, pause: SignedDuration) -> Result<()> {
        let update = sql!(
            "UPDATE sweeps SET due_at = $3, progress = $4 WHERE name = $1 AND holder = $2",
            self.name,
            &self.holder,
            (tx.now + pause).as_millisecond(),
            encode(&self.progress)?
        );
        match update.execute(tx.db()).await?.rows_affected() {
            0 => Err(Error::Conflict(format!("another process has taken over the {}", self.name))),
            _ => Ok(()),
        }
    }
}
