//! Rows that are of no use after their time.

use jiff::Timestamp;
use sqlx::{AnyExecutor, AssertSqlSafe};

use super::Tx;
use crate::Result;

pub const TABLES: [&str; 4] = ["sessions", "throttles", "builder_links", "builder_sessions"];

pub async fn any(db: impl AnyExecutor<'_>, table: &'static str, now: Timestamp) -> Result<bool> {
    let any = AssertSqlSafe(format!("SELECT 1 FROM {table} WHERE expires_at <= $1 LIMIT 1"));
    Ok(sql!(any, now.as_millisecond()).fetch_optional(db).await?.is_some())
}

pub async fn delete(tx: &mut Tx, table: &'static str) -> Result<()> {
    let delete = AssertSqlSafe(format!("DELETE FROM {table} WHERE expires_at <= $1"));
    sql!(delete, tx.now_ms()).execute(tx.db()).await?;
    Ok(())
}
