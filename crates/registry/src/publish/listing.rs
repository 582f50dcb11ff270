//! An entry's place in the public list, made only from versions that are already published.

use std::cmp::Ordering;

use sqlx::AnyConnection;
use uuid::Uuid;

use super::{freshness, servers};
use crate::model::listing::Listing;
use crate::model::search;
use crate::model::wire::{Entry, Release};
use crate::store::Tx;
use crate::{Result, Target, store};

/// Lists the entry at its newest published version. It does nothing if there is none.
pub async fn relist(tx: &mut Tx, id: Uuid) -> Result<()> {
    let Listing { target, name, vendor, category } = store::entries::listing(tx.db(), id).await?;
    let versions = versions_newest_first(tx.db(), &target, id).await?;
    let records = store::upstream::of_entry(tx.db(), id).await?;
    let releases = freshness::restamp(tx, id, &target, &versions, &records).await?;
    let Some(newest) = releases.first().cloned() else { return Ok(()) };
    let Release { version, description, score, reason, warning, tools, works_in, .. } = newest;

    let entry = Entry {
        entry_id: id,
        name,
        vendor,
        category,
        locator: target.locator(),
        description,
        version,
        score,
        reason,
        warning,
    };

    store::published::list(
        tx,
        &entry,
        search::place(&entry),
        search::terms(&entry, &tools, &works_in),
    )
    .await?;
    servers::relist(tx, &entry, &target, &releases, &records).await
}

/// As `relist`, for an id that need not be an entry's.
pub async fn relist_if_listed(tx: &mut Tx, id: Uuid) -> Result<()> {
    if store::published::is_listed(tx.db(), id).await? { relist(tx, id).await } else { Ok(()) }
}

/// By the ecosystem's own order, and by the order of publication where that says nothing.
pub async fn versions_newest_first(
    db: &mut AnyConnection,
    target: &Target,
    entry: Uuid,
) -> Result<Vec<String>> {
    let versions = store::published::versions(db, entry).await?;
    let (mut ordered, others): (Vec<_>, Vec<_>) =
        versions.into_iter().partition(|v| target.compare(v, v).is_some());
    ordered.sort_by(|a, b| target.compare(b, a).unwrap_or(Ordering::Equal));
    Ok([ordered, others].concat())
}
