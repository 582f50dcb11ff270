//! Messages about a version. A message's text is dropped once it has left, since it holds a link.

use jiff::{SignedDuration, Timestamp};
use lettre::Address;
use sqlx::AnyExecutor;
use uuid::Uuid;
use verdict_report::visible;

use super::Tx;
use crate::Result;
use crate::model::case::Case;
use crate::model::limits;

#[derive(sqlx::FromRow)]
pub struct Waiting {
    pub id: String,
    pub entry_id: String,
    pub version: String,
    pub recipient: String,
    pub message: String,
    pub attempts: i64,
}

pub async fn mark(tx: &mut Tx, id: Uuid, state: &str, trouble: Option<String>) -> Result<()> {
    let update = sql!(
        "UPDATE mail SET state = $2, trouble = $3,
             message = CASE WHEN $2 = 'waiting' THEN message END,
             available_at = CASE WHEN $2 = 'waiting' THEN available_at END
         WHERE id = $1 AND state <> 'delivered'",
        id.to_string(),
        state,
        trouble.map(|trouble| visible(&trouble, limits::REASON_CHARS))
    );
    update.execute(tx.db()).await?;
    Ok(())
}

pub async fn insert(
    tx: &mut Tx,
    id: Uuid,
    case: &Case,
    to: &Address,
    subject: &str,
    message: &str,
) -> Result<()> {
    let insert = sql!(
        "INSERT INTO mail (id, seq, entry_id, version, recipient, subject, message, state,
         attempts, available_at) VALUES ($1, $2, $3, $4, $5, $6, $7, 'waiting', 0, $8)",
        id.to_string(),
        tx.next("mail", "seq").await?,
        case.entry.to_string(),
        &case.version,
        to.to_string(),
        subject,
        message,
        tx.now_ms()
    );
    insert.execute(tx.db()).await?;
    Ok(())
}

pub async fn next(db: impl AnyExecutor<'_>, now: Timestamp) -> Result<Option<Waiting>> {
    let next = rows!(
        Waiting,
        "SELECT id, entry_id, version, recipient, message, attempts FROM mail
         WHERE available_at <= $1 ORDER BY available_at, seq LIMIT 1",
        now.as_millisecond()
    );
    Ok(next.fetch_optional(db).await?)
}

/// Counts an attempt, and keeps others off the message for the pause. False if one came first.
pub async fn take(tx: &mut Tx, id: &str, pause: SignedDuration) -> Result<bool> {
    let take = sql!(
        "UPDATE mail SET attempts = attempts + 1, available_at = $3
         WHERE id = $1 AND available_at <= $2",
        id,
        tx.now_ms(),
        (tx.now + pause).as_millisecond()
    );
    Ok(take.execute(tx.db()).await?.rows_affected() == 1)
}

pub async fn is_in_outbox(tx: &mut Tx, id: Uuid) -> Result<bool> {
    let found = sql!("SELECT 1 FROM mail WHERE id = $1 AND state = 'in_outbox'", id.to_string());
    Ok(found.fetch_optional(tx.db()).await?.is_some())
}

pub async fn drop_unsent_to_others(tx: &mut Tx, case: &Case, recipient: &Address) -> Result<()> {
    let delete = sql!(
        "DELETE FROM mail
         WHERE entry_id = $1 AND version = $2 AND recipient <> $3 AND state = 'waiting'",
        case.entry.to_string(),
        &case.version,
        recipient.to_string()
    );
    delete.execute(tx.db()).await?;
    Ok(())
}

type Row = (String, String, String, String, Option<String>);

/// The id, recipient, subject, state and trouble of each, oldest first.
pub async fn about(db: impl AnyExecutor<'_>, case: &Case) -> Result<Vec<Row>> {
    let rows = rows!(
        Row,
        "SELECT id, recipient, subject, state, trouble FROM mail
         WHERE entry_id = $1 AND version = $2 ORDER BY seq",
        case.entry.to_string(),
        &case.version
    );
    Ok(rows.fetch_all(db).await?)
}
