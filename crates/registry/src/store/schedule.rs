//! When each entry next goes stale, and when it is run again.

use jiff::Timestamp;
use sqlx::AnyExecutor;
use uuid::Uuid;

use super::Tx;
use crate::Result;
use crate::model::json::decode_id;

pub async fn set(
    tx: &mut Tx,
    entry: Uuid,
    stale_at: Option<Timestamp>,
    rerun_at: Timestamp,
) -> Result<()> {
    let upsert = sql!(
        "INSERT INTO schedule (entry_id, stale_at, rerun_at) VALUES ($1, $2, $3)
         ON CONFLICT (entry_id) DO UPDATE SET stale_at = excluded.stale_at, rerun_at = excluded.rerun_at",
        entry.to_string(),
        stale_at.map(Timestamp::as_millisecond),
        rerun_at.as_millisecond()
    );
    upsert.execute(tx.db()).await?;
    Ok(())
}

pub async fn gone_stale(db: impl AnyExecutor<'_>, now: Timestamp, most: i64) -> Result<Vec<Uuid>> {
    let due = column!(
        String,
        "SELECT entry_id FROM schedule WHERE stale_at <= $1 LIMIT $2",
        now.as_millisecond(),
        most
    );
    due.fetch_all(db).await?.iter().map(|entry| decode_id(entry)).collect()
}

/// Each with its newest published version, longest overdue first.
pub async fn due_a_rerun(
    db: impl AnyExecutor<'_>,
    now: Timestamp,
    most: i64,
) -> Result<Vec<(Uuid, String)>> {
    let due = rows!(
        (String, String),
        "SELECT s.entry_id, e.version FROM schedule s
         JOIN published_entries e ON e.entry_id = s.entry_id
         WHERE s.rerun_at <= $1 ORDER BY s.rerun_at LIMIT $2",
        now.as_millisecond(),
        most
    );
    let due = due.fetch_all(db).await?.into_iter();
    due.map(|(entry, version)| Ok((decode_id(&entry)?, version))).collect()
}

pub async fn postpone_rerun(tx: &mut Tx, entry: Uuid, until: Timestamp) -> Result<()> {
    let postpone = "UPDATE schedule SET rerun_at = $2 WHERE entry_id = $1";
    sql!(postpone, entry.to_string(), until.as_millisecond()).execute(tx.db()).await?;
    Ok(())
}
