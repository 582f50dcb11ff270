//! Messages about a version. Each is `waiting`, `in_outbox`, `delivered` or `withdrawn`. Its text is
//! dropped once it no longer waits, since that holds a private link.

use jiff::{SignedDuration, Timestamp};
use lettre::Address;
use sqlx::{AnyExecutor, AssertSqlSafe};
use uuid::Uuid;
use verdict_report::visible;

use super::Tx;
use crate::model::case::{Case, CaseState};
use crate::model::json::{decode, decode_id};
use crate::model::limits;
use crate::model::mail::{Mail, MailState, Message};
use crate::{Result, Settings};

#[derive(sqlx::FromRow)]
pub struct Waiting {
    pub id: String,
    pub entry_id: String,
    pub version: String,
    pub recipient: String,
    pub message: String,
    pub attempts: i64,
    /// What it promises, if it is a notice.
    pub window_days: Option<i64>,
}

pub struct NewMail<'a> {
    pub id: Uuid,
    pub to: &'a Address,
    pub subject: &'a str,
    pub message: &'a str,
    pub window_days: Option<u32>,
}

pub async fn insert(tx: &mut Tx, case: &Case, mail: NewMail<'_>) -> Result<()> {
    let insert = sql!(
        "INSERT INTO mail (id, seq, entry_id, version, recipient, subject, message, state, attempts,
         available_at, window_days) VALUES ($1, $2, $3, $4, $5, $6, $7, 'waiting', 0, $8, $9)",
        mail.id.to_string(),
        tx.next("mail", "seq").await?,
        case.entry.to_string(),
        &case.version,
        mail.to.to_string(),
        mail.subject,
        mail.message,
        tx.now_ms(),
        mail.window_days.map(i64::from)
    );
    insert.execute(tx.db()).await?;
    Ok(())
}

pub async fn next(db: impl AnyExecutor<'_>, now: Timestamp) -> Result<Option<Waiting>> {
    let next = rows!(
        Waiting,
        "SELECT id, entry_id, version, recipient, message, attempts, window_days FROM mail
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

/// False if it was delivered or withdrawn meanwhile.
pub async fn mark(tx: &mut Tx, id: Uuid, state: &str, trouble: Option<String>) -> Result<bool> {
    let update = sql!(
        "UPDATE mail SET state = $2, trouble = $3,
             message = CASE WHEN $2 = 'waiting' THEN message END,
             available_at = CASE WHEN $2 = 'waiting' THEN available_at END
         WHERE id = $1 AND state IN ('waiting', 'in_outbox')",
        id.to_string(),
        state,
        trouble.map(|trouble| visible(&trouble, limits::REASON_CHARS))
    );
    Ok(update.execute(tx.db()).await?.rows_affected() == 1)
}

/// Stops a message that has not been delivered.
pub async fn withdraw(tx: &mut Tx, id: Uuid) -> Result<()> {
    mark(tx, id, "withdrawn", None).await.map(drop)
}

/// Those whose files may still be in the outbox folder.
pub async fn withdrawn(db: impl AnyExecutor<'_>) -> Result<Vec<Uuid>> {
    let ids = column!(String, "SELECT id FROM mail WHERE state = 'withdrawn'");
    ids.fetch_all(db).await?.iter().map(|id| decode_id(id)).collect()
}

pub async fn delete(tx: &mut Tx, id: Uuid) -> Result<()> {
    sql!("DELETE FROM mail WHERE id = $1", id.to_string()).execute(tx.db()).await?;
    Ok(())
}

/// Oldest first.
pub async fn about(
    db: impl AnyExecutor<'_>,
    case: &Case,
    settings: &Settings,
) -> Result<Vec<Message>> {
    let select =
        select("m.entry_id = $1 AND m.version = $2 AND state <> 'withdrawn' ORDER BY m.seq");
    let rows = rows!(Row, select, case.entry.to_string(), &case.version).fetch_all(db).await?;
    rows.into_iter().map(|row| message(row, settings)).collect()
}

/// Oldest first.
pub async fn in_outbox(
    db: impl AnyExecutor<'_>,
    settings: &Settings,
    most: u32,
) -> Result<Vec<Message>> {
    let rows = rows!(Row, select("state = 'in_outbox' ORDER BY m.seq LIMIT $1"), i64::from(most));
    rows.fetch_all(db).await?.into_iter().map(|row| message(row, settings)).collect()
}

type Row = (String, String, String, String, String, String, Option<String>, String);

fn select(which: &'static str) -> AssertSqlSafe<String> {
    AssertSqlSafe(format!(
        "SELECT m.id, m.entry_id, m.version, recipient, subject, state, trouble, v.docket FROM mail m
         JOIN versions v ON v.entry_id = m.entry_id AND v.version = m.version WHERE {which}"
    ))
}

fn message(row: Row, settings: &Settings) -> Result<Message> {
    let (id, entry, version, recipient, subject, state, trouble, case) = row;
    let id = decode_id(&id)?;
    let state = match state.as_str() {
        "delivered" => MailState::Delivered,
        "in_outbox" => MailState::InOutbox(settings.outbox_file(id)),
        _ => MailState::Waiting,
    };
    Ok(Message {
        id,
        entry: decode_id(&entry)?,
        version,
        is_notice: decode::<CaseState>(case)?.notice == Some(id),
        mail: Mail { recipient, subject, state, trouble },
    })
}
