//! Reviewers' accounts and sessions.

use jiff::Timestamp;
use sqlx::AnyExecutor;

use super::Tx;
use crate::model::{limits, token};
use crate::{Error, Result};

/// Makes the account or replaces its password, and ends its sessions.
pub async fn set(tx: &mut Tx, name: &str, password_hash: &str) -> Result<()> {
    sql!("DELETE FROM sessions WHERE reviewer = $1", name).execute(tx.db()).await?;
    let upsert = sql!(
        "INSERT INTO reviewers (name, password_hash) VALUES ($1, $2)
         ON CONFLICT (name) DO UPDATE SET password_hash = $2",
        name,
        password_hash
    );
    upsert.execute(tx.db()).await?;
    Ok(())
}

pub async fn remove(tx: &mut Tx, name: &str) -> Result<()> {
    sql!("DELETE FROM sessions WHERE reviewer = $1", name).execute(tx.db()).await?;
    let remove = sql!("DELETE FROM reviewers WHERE name = $1", name);
    match remove.execute(tx.db()).await?.rows_affected() {
        0 => Err(Error::no_such("reviewer")),
        _ => Ok(()),
    }
}

pub async fn password_hash(db: impl AnyExecutor<'_>, name: &str) -> Result<Option<String>> {
    let stored = column!(String, "SELECT password_hash FROM reviewers WHERE name = $1", name);
    Ok(stored.fetch_optional(db).await?)
}

/// False if the password has changed since it was checked.
pub async fn start_session(
    tx: &mut Tx,
    name: &str,
    password_hash: Option<String>,
    session: &str,
) -> Result<bool> {
    let start = sql!(
        "INSERT INTO sessions (token_hash, reviewer, expires_at)
         SELECT $1, name, $2 FROM reviewers WHERE name = $3 AND password_hash = $4",
        token::hash(session),
        (tx.now + limits::SESSION).as_millisecond(),
        name,
        password_hash
    );
    Ok(start.execute(tx.db()).await?.rows_affected() == 1)
}

pub async fn end_session(tx: &mut Tx, session: &str) -> Result<()> {
    sql!("DELETE FROM sessions WHERE token_hash = $1", token::hash(session))
        .execute(tx.db())
        .await?;
    Ok(())
}

/// The name of the reviewer whose unexpired session this is.
pub async fn of_session(
    db: impl AnyExecutor<'_>,
    session: &str,
    now: Timestamp,
) -> Result<Option<String>> {
    let name = column!(
        String,
        "SELECT reviewer FROM sessions WHERE token_hash = $1 AND expires_at > $2",
        token::hash(session),
        now.as_millisecond()
    );
    Ok(name.fetch_optional(db).await?)
}
