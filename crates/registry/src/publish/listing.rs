//! An entry's place in the public list, made only from versions that are already published.

use std::cmp::Ordering;

use sqlx::{AnyConnection, AssertSqlSafe};
use uuid::Uuid;

use super::{freshness, servers};
use crate::store::{Tx, encode};
use crate::wire::{Entry, Release};
use crate::{Result, Target, search};

/// Lists the entry at its newest published version. It does nothing if there is none.
pub async fn relist(tx: &mut Tx, id: Uuid) -> Result<()> {
    let entry_id = id.to_string();
    let row = rows!(
        (String, String, Option<String>, String),
        "SELECT locator, name, vendor, category FROM entries WHERE id = $1",
        &entry_id
    );
    let (locator, name, vendor, category) = row.fetch_one(tx.db()).await?;
    let target = locator.parse()?;
    let versions = versions_newest_first(tx.db(), &target, id).await?;
    let releases = freshness::restamp(tx, id, &target, &versions).await?;
    let Some(newest) = releases.first().cloned() else { return Ok(()) };
    let Release { version, description, score, reason, warning, tools, .. } = newest;
    let category = category.parse()?;
    let entry = Entry {
        entry_id: id,
        name,
        vendor,
        category,
        locator,
        description,
        version,
        score,
        reason,
        warning,
    };

    let revision = tx.next("published_entries", "revision").await?;
    let unindex = sql!(
        "DELETE FROM published_terms
         WHERE place = (SELECT place FROM published_entries WHERE entry_id = $1)",
        &entry_id
    );
    unindex.execute(tx.db()).await?;
    sql!("DELETE FROM published_entries WHERE entry_id = $1", &entry_id).execute(tx.db()).await?;
    let place = free_place(tx, search::place(&entry)).await?;
    let insert = sql!(
        "INSERT INTO published_entries (entry_id, place, revision, version, document)
         VALUES ($1, $2, $3, $4, $5)",
        &entry_id,
        place,
        revision,
        &entry.version,
        encode(&entry)?
    );
    insert.execute(tx.db()).await?;

    let terms = search::terms(&entry, &tools);
    let values: Vec<_> = (0..terms.len()).map(|n| format!("($1, ${})", n + 2)).collect();
    let index = format!("INSERT INTO published_terms (place, term) VALUES {}", values.join(", "));
    let index =
        terms.into_iter().fold(sql!(AssertSqlSafe(index), place), |query, term| query.bind(term));
    index.execute(tx.db()).await?;

    servers::relist(tx, &entry, &target, &releases).await?;
    tx.published.push(id);
    Ok(())
}

/// As `relist`, for an id that need not be an entry's.
pub async fn relist_if_listed(tx: &mut Tx, id: Uuid) -> Result<()> {
    let listed = sql!("SELECT 1 FROM published_entries WHERE entry_id = $1", id.to_string());
    if listed.fetch_optional(tx.db()).await?.is_some() { relist(tx, id).await } else { Ok(()) }
}

async fn free_place(tx: &mut Tx, mut place: i64) -> Result<i64> {
    const TAKEN: &str = "SELECT 1 FROM published_entries WHERE place = $1";
    while sql!(TAKEN, place).fetch_optional(tx.db()).await?.is_some() {
        place += 1;
    }
    Ok(place)
}

/// Publishes the acts on one version, or those on a listed entry as a whole. Relisting does not, as
/// an evaluation that was seen to be queued and never to end would be taken for a held one.
pub async fn publish_acts(tx: &mut Tx, entry: Uuid, version: Option<&str>) -> Result<()> {
    let copy = sql!(
        "INSERT INTO published_acts (act, entry_id, document)
         SELECT seq, entry_id, document FROM acts WHERE entry_id = $1 AND COALESCE(version, '') = $2
         AND EXISTS (SELECT 1 FROM published_entries WHERE entry_id = $1)
         ON CONFLICT (act) DO NOTHING",
        entry.to_string(),
        version.unwrap_or_default()
    );
    copy.execute(tx.db()).await?;
    Ok(())
}

/// By the ecosystem's own order, and by the order of publication where that says nothing.
pub async fn versions_newest_first(
    db: &mut AnyConnection,
    target: &Target,
    entry: Uuid,
) -> Result<Vec<String>> {
    let versions = column!(
        String,
        "SELECT version FROM published_versions WHERE entry_id = $1 ORDER BY seq DESC",
        entry.to_string()
    );
    let (mut ordered, others): (Vec<_>, Vec<_>) =
        versions.fetch_all(db).await?.into_iter().partition(|v| target.compare(v, v).is_some());
    ordered.sort_by(|a, b| target.compare(b, a).unwrap_or(Ordering::Equal));
    Ok([ordered, others].concat())
}
