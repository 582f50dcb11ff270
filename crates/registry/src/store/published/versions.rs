//! Each published version, and which evaluations are its evidence.

use sqlx::AnyExecutor;
use uuid::Uuid;

use crate::Result;
use crate::model::case::Case;
use crate::model::json::{decode, decode_id, encode};
use crate::model::wire::{Details, Release};
use crate::store::Tx;

pub async fn release(
    db: impl AnyExecutor<'_>,
    entry: Uuid,
    version: &str,
) -> Result<Option<Release>> {
    let stored = column!(
        String,
        "SELECT document FROM published_versions WHERE entry_id = $1 AND version = $2",
        entry.to_string(),
        version
    );
    stored.fetch_optional(db).await?.map(decode).transpose()
}

pub async fn save_release(tx: &mut Tx, release: &Release) -> Result<()> {
    let upsert = sql!(
        "INSERT INTO published_versions (entry_id, version, seq, document) VALUES ($1, $2, $3, $4)
         ON CONFLICT (entry_id, version) DO UPDATE SET document = excluded.document",
        release.entry_id.to_string(),
        &release.version,
        tx.next("published_versions", "seq").await?,
        encode(release)?
    );
    upsert.execute(tx.db()).await?;
    Ok(())
}

/// The last to be published comes first.
pub async fn versions(db: impl AnyExecutor<'_>, entry: Uuid) -> Result<Vec<String>> {
    let versions = column!(
        String,
        "SELECT version FROM published_versions WHERE entry_id = $1 ORDER BY seq DESC",
        entry.to_string()
    );
    Ok(versions.fetch_all(db).await?)
}

/// The entry with one version: the newest, unless another is named.
pub async fn details(
    db: impl AnyExecutor<'_>,
    id: Uuid,
    version: Option<&str>,
) -> Result<Option<Details>> {
    let row = rows!(
        (String, String),
        "SELECT e.document, v.document FROM published_entries e
         JOIN published_versions v ON v.entry_id = e.entry_id
         WHERE e.entry_id = $1 AND v.version = COALESCE($2, e.version)",
        id.to_string(),
        version.map(str::to_owned)
    );
    let Some((entry, release)) = row.fetch_optional(db).await? else { return Ok(None) };
    Ok(Some(Details { entry: decode(entry)?, release: decode(release)? }))
}

/// The next few versions in order of publication, each with its place in that order.
pub async fn details_after(
    db: impl AnyExecutor<'_>,
    seq: i64,
    most: i64,
) -> Result<Vec<(i64, Details)>> {
    let rows = rows!(
        (i64, String, String),
        "SELECT v.seq, e.document, v.document FROM published_versions v
         JOIN published_entries e ON e.entry_id = v.entry_id
         WHERE v.seq > $1 ORDER BY v.seq LIMIT $2",
        seq,
        most
    );
    let read = |(seq, entry, release): (_, String, String)| {
        Ok((seq, Details { entry: decode(entry)?, release: decode(release)? }))
    };
    rows.fetch_all(db).await?.into_iter().map(read).collect()
}

/// An evaluation's entry, its version, and its report as it was stored.
pub async fn evidence(
    db: impl AnyExecutor<'_>,
    id: Uuid,
) -> Result<Option<(Uuid, String, String)>> {
    let row = rows!(
        (String, String, String),
        "SELECT p.entry_id, p.version, e.report FROM published_evaluations p
         JOIN evidence e ON e.evaluation_id = p.evaluation_id WHERE p.evaluation_id = $1",
        id.to_string()
    );
    let Some((entry, version, report)) = row.fetch_optional(db).await? else { return Ok(None) };
    Ok(Some((decode_id(&entry)?, version, report)))
}

/// Makes these, and no others, the version's public evidence.
pub async fn save_evidence(tx: &mut Tx, case: &Case, evaluations: Vec<Uuid>) -> Result<()> {
    let entry = case.entry.to_string();
    sql!(
        "DELETE FROM published_evaluations WHERE entry_id = $1 AND version = $2",
        &entry,
        &case.version
    )
    .execute(tx.db())
    .await?;
    for id in evaluations {
        let insert = sql!(
            "INSERT INTO published_evaluations (evaluation_id, entry_id, version) VALUES ($1, $2, $3)",
            id.to_string(),
            &entry,
            &case.version
        );
        insert.execute(tx.db()).await?;
    }
    Ok(())
}
