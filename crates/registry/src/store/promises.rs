//! The dates before which a version stays private. The database refuses to change or remove one.

use jiff::Timestamp;

use super::Tx;
use crate::Result;
use crate::model::case::Case;

pub async fn add(tx: &mut Tx, case: &Case, not_before: Timestamp) -> Result<()> {
    let insert = sql!(
        "INSERT INTO promises (entry_id, version, not_before) VALUES ($1, $2, $3)
         ON CONFLICT (entry_id, version, not_before) DO NOTHING",
        case.entry.to_string(),
        &case.version,
        not_before.as_millisecond()
    );
    insert.execute(tx.db()).await?;
    Ok(())
}

/// Whether any of them is still to come.
pub async fn any_running(tx: &mut Tx, case: &Case) -> Result<bool> {
    let running = sql!(
        "SELECT 1 FROM promises WHERE entry_id = $1 AND version = $2 AND not_before > $3 LIMIT 1",
        case.entry.to_string(),
        &case.version,
        tx.now_ms()
    );
    Ok(running.fetch_optional(tx.db()).await?.is_some())
}
