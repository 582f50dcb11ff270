//! Releases that wait for room in the queue.

use sqlx::AnyExecutor;

use super::Tx;
use crate::model::json::{decode, encode};
use crate::{Launch, Result, Target};

pub async fn add(tx: &mut Tx, launch: &Launch) -> Result<()> {
    let upsert = sql!(
        "INSERT INTO backlog (entry_id, version, seq, launch) VALUES ($1, $2, $3, $4)
         ON CONFLICT (entry_id, version) DO UPDATE SET launch = $4",
        launch.target.entry_id().to_string(),
        launch.target.pin().unwrap_or_default(),
        tx.next("backlog", "seq").await?,
        encode(launch)?
    );
    upsert.execute(tx.db()).await?;
    Ok(())
}

pub async fn is_empty(db: impl AnyExecutor<'_>) -> Result<bool> {
    Ok(sql!("SELECT 1 FROM backlog LIMIT 1").fetch_optional(db).await?.is_none())
}

/// Removes the oldest, and gives them.
pub async fn take(tx: &mut Tx, most: i64) -> Result<Vec<Launch>> {
    let oldest =
        rows!((i64, String), "SELECT seq, launch FROM backlog ORDER BY seq LIMIT $1", most);
    let oldest = oldest.fetch_all(tx.db()).await?;
    let last = oldest.last().map_or(0, |(seq, _)| *seq);
    sql!("DELETE FROM backlog WHERE seq <= $1", last).execute(tx.db()).await?;
    oldest.into_iter().map(|(_, launch)| decode(launch)).collect()
}

/// Forgets a release, as its package's newest too.
pub async fn withdraw(tx: &mut Tx, target: &Target) -> Result<()> {
    for delete in [
        "DELETE FROM backlog WHERE entry_id = $1 AND version = $2",
        "DELETE FROM newest_versions WHERE entry_id = $1 AND version = $2",
    ] {
        let (entry, version) = (target.entry_id().to_string(), target.pin().unwrap_or_default());
        sql!(delete, entry, version).execute(tx.db()).await?;
    }
    Ok(())
}
