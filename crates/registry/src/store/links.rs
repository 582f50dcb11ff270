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

/// Anyone else's links to that version stop working.
pub async fn issue(
    tx: &mut Tx,
    case: &Case,
    recipient: &Address,
    secret: &str,
    until: Timestamp,
) -> Result<()> {
    let (entry, recipient) = (case.entry.to_string(), recipient.to_string());
    let revoke = sql!(
        "DELETE FROM links WHERE entry_id = $1 AND version = $2 AND recipient <> $3",
        &entry,
        &case.version,
        &recipient
    );
    revoke.execute(tx.db()).await?;
    let insert = sql!(
        "INSERT INTO links (token_hash, entry_id, version, recipient, expires_at)
         VALUES ($1, $2, $3, $4, $5)",
        token::hash(secret),
        &entry,
        &case.version,
        &recipient,
        until.as_millisecond()
    );
    insert.execute(tx.db()).await?;
    Ok(())
}

/// The entry and the version of an unexpired link, and when it expires.
pub async fn find(
    db: impl AnyExecutor<'_>,
    secret: &str,
    now: Timestamp,
) -> Result<Option<(Uuid, String, Timestamp)>> {
    let row = rows!(
        (String, String, i64),
        "SELECT entry_id, version, expires_at FROM links WHERE token_hash = $1 AND expires_at > $2",
        token::hash(secret),
        now.as_millisecond()
    );
    let Some((entry, version, until)) = row.fetch_optional(db).await? else { return Ok(None) };
    Ok(Some((decode_id(&entry)?, version, from_stored(until))))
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
