//! Counts for the operator.

use sqlx::{AnyExecutor, AssertSqlSafe};

use crate::Result;

/// Fails unless the database answers.
pub async fn ping(db: impl AnyExecutor<'_>) -> Result<()> {
    sql!("SELECT 1 FROM published_entries LIMIT 1").fetch_optional(db).await?;
    Ok(())
}

pub async fn in_state(db: impl AnyExecutor<'_>, table: &'static str, state: &str) -> Result<i64> {
    let count = AssertSqlSafe(format!("SELECT COUNT(*) FROM {table} WHERE state = $1"));
    Ok(column!(i64, count, state).fetch_one(db).await?)
}

pub async fn withheld(db: impl AnyExecutor<'_>) -> Result<i64> {
    Ok(column!(i64, "SELECT COUNT(*) FROM versions WHERE withheld = 1").fetch_one(db).await?)
}
