//! What the camps say of each score.

use std::collections::HashMap;

use sqlx::{AnyExecutor, AssertSqlSafe};
use uuid::Uuid;
use verdict_bridging::Outcome;

use super::Tx;
use crate::Result;
use crate::model::ratings::Rated;

#[derive(sqlx::FromRow)]
struct Row {
    entry_id: String,
    version: String,
    grade: String,
    agreeing: i64,
    rejecting: i64,
    changed_at: i64,
}

impl Row {
    fn split(self) -> (Rated, (Outcome, i64)) {
        let Self { entry_id: entry, version, grade, agreeing, rejecting, changed_at } = self;
        let outcome = Outcome { agreeing: agreeing as u8, rejecting: rejecting as u8 };
        (Rated { entry, version, grade }, (outcome, changed_at))
    }
}

/// Every score on which some camp has a stance.
pub async fn all(db: impl AnyExecutor<'_>) -> Result<HashMap<Rated, Outcome>> {
    let rows = rows!(Row, "SELECT * FROM stances WHERE agreeing + rejecting > 0");
    let rows = rows.fetch_all(db).await?.into_iter().map(Row::split);
    Ok(rows.map(|(rated, (outcome, _))| (rated, outcome)).collect())
}

/// Each with the time at which it last changed, in milliseconds.
pub async fn of_entries(
    db: impl AnyExecutor<'_>,
    entries: Vec<Uuid>,
) -> Result<HashMap<Rated, (Outcome, i64)>> {
    let marks: Vec<_> = (1..=entries.len()).map(|n| format!("${n}")).collect();
    let query = format!("SELECT * FROM stances WHERE entry_id IN ({})", marks.join(", "));
    let query = entries
        .iter()
        .fold(rows!(Row, AssertSqlSafe(query)), |query, id| query.bind(id.to_string()));
    Ok(query.fetch_all(db).await?.into_iter().map(Row::split).collect())
}

pub async fn save(tx: &mut Tx, rated: &Rated, outcome: Outcome) -> Result<()> {
    let upsert = sql!(
        "INSERT INTO stances (entry_id, version, grade, agreeing, rejecting, changed_at)
         VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (entry_id, version, grade)
         DO UPDATE SET agreeing = $4, rejecting = $5, changed_at = $6",
        &rated.entry,
        &rated.version,
        &rated.grade,
        i64::from(outcome.agreeing),
        i64::from(outcome.rejecting),
        tx.now_ms()
    );
    upsert.execute(tx.db()).await?;
    Ok(())
}

/// Notes that a rejection sent the version back. False if one has before.
pub async fn recall(tx: &mut Tx, entry: Uuid, version: &str) -> Result<bool> {
    let first = sql!(
        "INSERT INTO recalls (entry_id, version) VALUES ($1, $2)
         ON CONFLICT (entry_id, version) DO NOTHING",
        entry.to_string(),
        version
    );
    Ok(first.execute(tx.db()).await?.rows_affected() == 1)
}
