//! Maintainers' private links. Only the hash of a link's secret is kept.

use jiff::Timestamp;
use lettre::Address;
use sqlx::AnyExecutor;
use uuid::Uuid;

use super::Tx;
use crate::Result;
use crate::model::case::Case;
use crate::model::clock::from_stored;
use crate::model::json::decode_id;
use crate::model::token;

pub struct Found {
    pub entry: Uuid,
    pub version: String,
    pub recipient: String,
    pub expires_at: Timestamp,
}

pub async fn issue(
    tx: &mut Tx,
    case: &Case,
    recipient: &Address,
    secret: &str,
    until: Timestamp,
) -> Result<()> {
    let insert = sql!(
        "INSERT INTO links (token_hash, entry_id, version, recipient, expires_at)
         VALUES ($1, $2, $3, $4, $5)",
        token::hash(secret),
        case.entry.to_string(),
        &case.version,
        recipient.to_string(),
        until.as_millisecond()
    );
    insert.execute(tx.db()).await?;
    Ok(())
}

pub async fn revoke(tx: &mut Tx, case: &Case, recipient: &str) -> Result<()> {
    let revoke = sql!(
        "DELETE FROM links WHERE entry_id = $1 AND version = $2 AND recipient = $3",
        case.entry.to_string(),
        &case.version,
        recipient
    );
    revoke.execute(tx.db()).await?;
    Ok(())
}

/// `None` once it has expired.
pub async fn find(db: impl AnyExecutor<'_>, secret: &str, now: Timestamp) -> Result<Option<Found>> {
    let row = rows!(
        (String, String, String, i64),
        "SELECT entry_id, version, recipient, expires_at FROM links
         WHERE token_hash = $1 AND expires_at > $2",
        token::hash(secret),
        now.as_millisecond()
    );
    let Some((entry, version, recipient, until)) = row.fetch_optional(db).await? else {
        return Ok(None);
    };
    Ok(Some(Found {
        entry: decode_id(&entry)?,
        version,
        recipient,
        expires_at: from_stored(until),
    }))
}

pub async fn recipients(db: impl AnyExecutor<'_>, case: &Case) -> Result<Vec<String>> {
    let recipients = column!(
        String,
        "SELECT DISTINCT recipient FROM links WHERE entry_id = $1 AND version = $2",
        case.entry.to_string(),
        &case.version
    );
    Ok(recipients.fetch_all(db).await?)
}

pub async fn prolong(tx: &mut Tx, case: &Case, until: Timestamp) -> Result<()> {
    let prolong = sql!(
        "UPDATE links SET expires_at = $3 WHERE entry_id = $1 AND version = $2 AND expires_at < $3",
        case.entry.to_string(),
        &case.version,
        until.as_millisecond()
    );
    prolong.execute(tx.db()).await?;
    Ok(())
}
