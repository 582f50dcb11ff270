//! Each entry at its newest published version, with the terms that find it.

use std::collections::BTreeSet;

use sqlx::{AnyExecutor, AnyPool, AssertSqlSafe};
use uuid::Uuid;

use crate::Result;
use crate::model::json::{decode, decode_id, encode};
use crate::model::wire::Entry;
use crate::store::Tx;

pub async fn entry(db: impl AnyExecutor<'_>, id: Uuid) -> Result<Option<Entry>> {
    let entry = column!(
        String,
        "SELECT document FROM published_entries WHERE entry_id = $1",
        id.to_string()
    );
    entry.fetch_optional(db).await?.map(decode).transpose()
}

pub async fn is_listed(db: impl AnyExecutor<'_>, id: Uuid) -> Result<bool> {
    let listed = sql!("SELECT 1 FROM published_entries WHERE entry_id = $1", id.to_string());
    Ok(listed.fetch_optional(db).await?.is_some())
}

/// Lists the entry at the first free place from the one given.
pub async fn list(tx: &mut Tx, entry: &Entry, place: i64, terms: BTreeSet<String>) -> Result<()> {
    let entry_id = entry.entry_id.to_string();
    let revision = tx.next("published_entries", "revision").await?;
    let unindex = sql!(
        "DELETE FROM published_terms
         WHERE place = (SELECT place FROM published_entries WHERE entry_id = $1)",
        &entry_id
    );
    unindex.execute(tx.db()).await?;
    sql!("DELETE FROM published_entries WHERE entry_id = $1", &entry_id).execute(tx.db()).await?;
    let place = free_place(tx, place).await?;
    let insert = sql!(
        "INSERT INTO published_entries (entry_id, place, revision, version, document)
         VALUES ($1, $2, $3, $4, $5)",
        &entry_id,
        place,
        revision,
        &entry.version,
        encode(entry)?
    );
    insert.execute(tx.db()).await?;

    let values: Vec<_> = (0..terms.len()).map(|n| format!("($1, ${})", n + 2)).collect();
    let index = format!("INSERT INTO published_terms (place, term) VALUES {}", values.join(", "));
    let index =
        terms.into_iter().fold(sql!(AssertSqlSafe(index), place), |query, term| query.bind(term));
    index.execute(tx.db()).await?;
    tx.published.push(entry.entry_id);
    Ok(())
}

/// The entries that have changed since that revision, each with its own.
pub async fn changed_since(db: impl AnyExecutor<'_>, revision: i64) -> Result<Vec<(Uuid, i64)>> {
    let changed = rows!(
        (String, i64),
        "SELECT entry_id, revision FROM published_entries WHERE revision > $1",
        revision
    );
    let changed = changed.fetch_all(db).await?.into_iter();
    changed.map(|(id, revision)| Ok((decode_id(&id)?, revision))).collect()
}

/// It rises with every change to what is published.
pub async fn latest_revision(db: &AnyPool) -> Result<i64> {
    let latest = column!(i64, "SELECT COALESCE(MAX(revision), 0) FROM published_entries");
    Ok(latest.fetch_one(db).await?)
}

async fn free_place(tx: &mut Tx, mut place: i64) -> Result<i64> {
    const TAKEN: &str = "SELECT 1 FROM published_entries WHERE place = $1";
    while sql!(TAKEN, place).fetch_optional(tx.db()).await?.is_some() {
        place += 1;
    }
    Ok(place)
}
