//! What the public has sent in.

use sqlx::AnyExecutor;
use uuid::Uuid;

use super::Tx;
use crate::model::json::{decode, decode_all, encode};
use crate::model::submission::Filed;
use crate::{Error, Result};

/// The open one that a duplicate would join.
pub async fn open_like(tx: &mut Tx, fingerprint: &str) -> Result<Option<Filed>> {
    let open = column!(
        String,
        "SELECT document FROM submissions WHERE fingerprint = $1 AND state = 'open'",
        fingerprint
    );
    open.fetch_optional(tx.db()).await?.map(decode).transpose()
}

/// Oldest first.
pub async fn open(db: impl AnyExecutor<'_>, most: u32) -> Result<Vec<Filed>> {
    let open = column!(
        String,
        "SELECT document FROM submissions WHERE state = 'open' ORDER BY seq LIMIT $1",
        i64::from(most)
    );
    decode_all(open.fetch_all(db).await?)
}

pub async fn save(tx: &mut Tx, fingerprint: &str, filed: &Filed) -> Result<()> {
    let upsert = sql!(
        "INSERT INTO submissions (id, seq, fingerprint, state, document) VALUES ($1, $2, $3, 'open', $4)
         ON CONFLICT (id) DO UPDATE SET document = $4",
        filed.submission.id.to_string(),
        tx.next("submissions", "seq").await?,
        fingerprint,
        encode(filed)?
    );
    upsert.execute(tx.db()).await?;
    Ok(())
}

pub async fn open_by_id(tx: &mut Tx, id: Uuid) -> Result<Filed> {
    let open = column!(
        String,
        "SELECT document FROM submissions WHERE id = $1 AND state = 'open'",
        id.to_string()
    );
    decode(open.fetch_optional(tx.db()).await?.ok_or(Error::no_such("open submission"))?)
}

/// `state` is `accepted` or `closed`.
pub async fn finish(tx: &mut Tx, filed: &Filed, state: &str) -> Result<()> {
    let update = sql!(
        "UPDATE submissions SET state = $2, document = $3 WHERE id = $1",
        filed.submission.id.to_string(),
        state,
        encode(filed)?
    );
    update.execute(tx.db()).await?;
    Ok(())
}

/// The last with this fingerprint, and whether it was closed.
pub async fn latest(db: impl AnyExecutor<'_>, fingerprint: &str) -> Result<(Filed, bool)> {
    let row = rows!(
        (String, String),
        "SELECT document, state FROM submissions WHERE fingerprint = $1 ORDER BY seq DESC LIMIT 1",
        fingerprint
    );
    let (filed, state) = row.fetch_optional(db).await?.ok_or(Error::no_such("submission"))?;
    Ok((decode(filed)?, state == "closed"))
}
