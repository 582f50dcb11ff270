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

pub async fn trust(tx: &mut Tx, name: &str, takes_secrets: bool) -> Result<()> {
    sql!("UPDATE workers SET takes_secrets = $2 WHERE name = $1", name, i64::from(takes_secrets))
        .execute(tx.db())
        .await?;
    Ok(())
}

/// `None` is the worker inside `serve`, which has the key anyway.
pub async fn takes_secrets(db: impl AnyExecutor<'_>, name: Option<&str>) -> Result<bool> {
    let Some(name) = name else { return Ok(true) };
    let trusted = sql!("SELECT 1 FROM workers WHERE name = $1 AND takes_secrets = 1", name);
    Ok(trusted.fetch_optional(db).await?.is_some())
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
