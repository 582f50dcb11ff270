//! Who holds each long task, until when, and how far it has got.

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::AnyExecutor;

use super::Tx;
use crate::model::json::{decode, encode};
use crate::{Error, Result};

pub async fn is_due(db: impl AnyExecutor<'_>, name: &str, now: Timestamp) -> Result<bool> {
    let later =
        sql!("SELECT 1 FROM sweeps WHERE name = $1 AND due_at > $2", name, now.as_millisecond());
    Ok(later.fetch_optional(db).await?.is_none())
}

/// Gives its progress so far.
pub async fn take<P>(tx: &mut Tx, name: &str, holder: &str, hold: SignedDuration) -> Result<P>
where
    P: Default + Serialize + DeserializeOwned,
{
    let take = column!(
        String,
        "INSERT INTO sweeps (name, holder, due_at, progress) VALUES ($1, $2, $3, $4)
         ON CONFLICT (name) DO UPDATE SET holder = $2, due_at = $3 RETURNING progress",
        name,
        holder,
        (tx.now + hold).as_millisecond(),
        encode(&P::default())?
    );
    decode(take.fetch_one(tx.db()).await?)
}

pub async fn save(
    tx: &mut Tx,
    name: &str,
    holder: &str,
    pause: SignedDuration,
    progress: &impl Serialize,
) -> Result<()> {
    let update = sql!(
        "UPDATE sweeps SET due_at = $3, progress = $4 WHERE name = $1 AND holder = $2",
        name,
        holder,
        (tx.now + pause).as_millisecond(),
        encode(progress)?
    );
    match update.execute(tx.db()).await?.rows_affected() {
        0 => Err(Error::Conflict(format!("another process has taken over the {name}"))),
        _ => Ok(()),
    }
}
