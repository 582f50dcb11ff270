//! Moves a registry from SQLite to PostgreSQL.

use sqlx::AssertSqlSafe;

use super::backup::{copy, tables};
use super::connection::Backend;
use super::schema;
use crate::store::{Store, is_postgres};
use crate::{Error, Result};

/// Copies every table to an empty database, wholly or not at all, and gives the count of rows.
/// The file takes no write from then on, so a `serve` left running cannot lose one.
pub async fn move_to(source: &Store, url: &str) -> Result<i64> {
    if source.backend != Backend::Sqlite || !is_postgres(url) {
        return Err(Error::invalid("a move goes from SQLite to a postgres:// URL"));
    }
    let target = Store::connect(url).await?;
    schema::migrate(&target).await?;
    let tables = tables(source).await?;

    let mut seal = source.write().await?;
    let mut rows = 0;
    for name in tables.iter().map(|table| &table.name) {
        let count = AssertSqlSafe(format!("SELECT COUNT(*) FROM {name}"));
        rows += column!(i64, count).fetch_one(&mut *seal).await?;
        for change in ["insert", "update", "delete"] {
            let trigger = format!(
                "CREATE TRIGGER IF NOT EXISTS {name}_moved_{change} BEFORE {change} ON {name}
                 BEGIN SELECT RAISE(ABORT, 'this registry has moved to PostgreSQL'); END"
            );
            sql!(AssertSqlSafe(trigger)).execute(&mut *seal).await?;
        }
    }
    copy(&tables, source, &target).await?;
    seal.commit().await?;
    target.close().await;
    Ok(rows)
}
