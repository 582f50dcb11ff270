//! Workers on other machines. Only the hash of a token is kept.

use sqlx::AnyExecutor;

use super::Tx;
use crate::model::queue::Worker;
use crate::model::token;
use crate::{Error, Result};

pub async fn set_token(tx: &mut Tx, name: &str, secret: &str) -> Result<()> {
    let upsert = sql!(
        "INSERT INTO workers (name, token_hash) VALUES ($1, $2)
         ON CONFLICT (name) DO UPDATE SET token_hash = $2",
        name,
        token::hash(secret)
    );
    upsert.execute(tx.db()).await?;
    Ok(())
}

pub async fn revoke(tx: &mut Tx, name: &str) -> Result<()> {
    let revoke = sql!("UPDATE workers SET token_hash = NULL WHERE name = $1", name);
    match revoke.execute(tx.db()).await?.rows_affected() {
        0 => Err(Error::no_such("worker")),
        _ => Ok(()),
    }
}

pub async fn with_token(db: impl AnyExecutor<'_>, secret: &str) -> Result<Option<String>> {
    let name =
        column!(String, "SELECT name FROM workers WHERE token_hash = $1", token::hash(secret));
    Ok(name.fetch_optional(db).await?)
}

pub async fn all(db: impl AnyExecutor<'_>) -> Result<Vec<Worker>> {
    let rows = rows!(
        (String, i64, i64, i64),
        "SELECT w.name, COUNT(w.token_hash), COUNT(e.lease), COUNT(e.finished_at)
         FROM workers w LEFT JOIN evaluations e ON e.worker = w.name
         GROUP BY w.name ORDER BY w.name"
    );
    let worker =
        |(name, tokens, running, results)| Worker { name, revoked: tokens == 0, running, results };
    Ok(rows.fetch_all(db).await?.into_iter().map(worker).collect())
}
