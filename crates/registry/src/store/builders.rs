//! Builders' accounts, sign-in links and sessions.

use jiff::Timestamp;
use lettre::Address;
use sqlx::AnyExecutor;

use super::Tx;
use crate::Result;
use crate::model::clock::from_stored;
use crate::model::ratings::{Account, address_hash, limits, mailbox_hash};
use crate::model::token;

type Row = (i64, String, String, i64);

pub async fn add_link(tx: &mut Tx, secret: &str, address: &Address, next: &str) -> Result<()> {
    let insert = sql!(
        "INSERT INTO builder_links (token_hash, address_hash, mailbox_hash, next_path, expires_at)
         VALUES ($1, $2, $3, $4, $5)",
        token::hash(secret),
        address_hash(address),
        mailbox_hash(address),
        next,
        (tx.now + limits::LINK).as_millisecond()
    );
    insert.execute(tx.db()).await?;
    Ok(())
}

pub async fn has_link(db: impl AnyExecutor<'_>, secret: &str, now: Timestamp) -> Result<bool> {
    let live = sql!(
        "SELECT 1 FROM builder_links WHERE token_hash = $1 AND expires_at > $2",
        token::hash(secret),
        now.as_millisecond()
    );
    Ok(live.fetch_optional(db).await?.is_some())
}

/// Spends a link, making the account if it is new. Gives that, and the page to go to.
pub async fn redeem_link(tx: &mut Tx, secret: &str) -> Result<Option<(Account, String)>> {
    let link = rows!(
        (String, String, String),
        "DELETE FROM builder_links WHERE token_hash = $1 AND expires_at > $2
         RETURNING address_hash, mailbox_hash, next_path",
        token::hash(secret),
        tx.now_ms()
    );
    let Some((address, mailbox, next)) = link.fetch_all(tx.db()).await?.pop() else {
        return Ok(None);
    };
    let join = sql!(
        "INSERT INTO builders (id, address_hash, mailbox_hash, joined_at) VALUES ($1, $2, $3, $4)
         ON CONFLICT (address_hash) DO NOTHING",
        tx.next("builders", "id").await?,
        &address,
        mailbox,
        tx.now_ms()
    );
    join.execute(tx.db()).await?;
    let row = rows!(
        Row,
        "SELECT id, address_hash, mailbox_hash, joined_at FROM builders WHERE address_hash = $1",
        &address
    );
    Ok(Some((account(row.fetch_one(tx.db()).await?), next)))
}

pub async fn start_session(tx: &mut Tx, builder: i64, session: &str) -> Result<()> {
    let start = sql!(
        "INSERT INTO builder_sessions (token_hash, builder, expires_at) VALUES ($1, $2, $3)",
        token::hash(session),
        builder,
        (tx.now + limits::SESSION).as_millisecond()
    );
    start.execute(tx.db()).await?;
    Ok(())
}

/// Whose unexpired session this is.
pub async fn of_session(
    db: impl AnyExecutor<'_>,
    session: &str,
    now: Timestamp,
) -> Result<Option<Account>> {
    let row = rows!(
        Row,
        "SELECT b.id, b.address_hash, b.mailbox_hash, b.joined_at FROM builder_sessions s
         JOIN builders b ON b.id = s.builder WHERE s.token_hash = $1 AND s.expires_at > $2",
        token::hash(session),
        now.as_millisecond()
    );
    Ok(row.fetch_optional(db).await?.map(account))
}

pub async fn has_session(tx: &mut Tx, session: &str) -> Result<bool> {
    let live = sql!("SELECT 1 FROM builder_sessions WHERE token_hash = $1", token::hash(session));
    Ok(live.fetch_optional(tx.db()).await?.is_some())
}

pub async fn end_session(tx: &mut Tx, session: &str) -> Result<()> {
    sql!("DELETE FROM builder_sessions WHERE token_hash = $1", token::hash(session))
        .execute(tx.db())
        .await?;
    Ok(())
}

/// With its ratings, notes, sessions and links.
pub async fn delete(tx: &mut Tx, builder: i64) -> Result<()> {
    for statement in [
        "DELETE FROM ratings WHERE builder = $1",
        "DELETE FROM notes WHERE builder = $1",
        "DELETE FROM builder_sessions WHERE builder = $1",
        "DELETE FROM builder_links
         WHERE address_hash = (SELECT address_hash FROM builders WHERE id = $1)",
        "DELETE FROM builders WHERE id = $1",
    ] {
        sql!(statement, builder).execute(tx.db()).await?;
    }
    Ok(())
}

/// Oldest first.
pub async fn all(db: impl AnyExecutor<'_>) -> Result<Vec<Account>> {
    let rows =
        rows!(Row, "SELECT id, address_hash, mailbox_hash, joined_at FROM builders ORDER BY id");
    Ok(rows.fetch_all(db).await?.into_iter().map(account).collect())
}

fn account((id, address_hash, mailbox_hash, joined_at): Row) -> Account {
    Account { id, address_hash, mailbox_hash, joined_at: from_stored(joined_at) }
}
