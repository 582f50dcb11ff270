//! What has happened in public: scores that moved, letters that changed, and the log.

use sqlx::AnyExecutor;
use uuid::Uuid;

use crate::Result;
use crate::model::grade_change::GradeChange;
use crate::model::json::{decode, decode_all, encode};
use crate::model::wire::{Act, Change, Release};
use crate::store::Tx;

pub async fn add_change(tx: &mut Tx, release: &Release) -> Result<()> {
    let change =
        Change { at: tx.now, version: release.version.clone(), score: release.score.clone() };
    let insert = sql!(
        "INSERT INTO published_changes (seq, entry_id, document) VALUES ($1, $2, $3)",
        tx.next("published_changes", "seq").await?,
        release.entry_id.to_string(),
        encode(&change)?
    );
    insert.execute(tx.db()).await?;
    Ok(())
}

/// Oldest first.
pub async fn changes(db: impl AnyExecutor<'_>, entry: Uuid) -> Result<Vec<Change>> {
    let changes = column!(
        String,
        "SELECT document FROM published_changes WHERE entry_id = $1 ORDER BY seq",
        entry.to_string()
    );
    decode_all(changes.fetch_all(db).await?)
}

pub async fn add_grade_change(tx: &mut Tx, change: &GradeChange) -> Result<()> {
    let insert = sql!(
        "INSERT INTO published_grades (seq, entry_id, document) VALUES ($1, $2, $3)",
        tx.next("published_grades", "seq").await?,
        change.entry_id.to_string(),
        encode(change)?
    );
    insert.execute(tx.db()).await?;
    Ok(())
}

/// Of every entry or of one, latest first, each with its place in that order.
pub async fn grade_changes(
    db: impl AnyExecutor<'_>,
    entry: Option<Uuid>,
    before: i64,
    most: i64,
) -> Result<Vec<(i64, GradeChange)>> {
    const ALL: &str = "SELECT seq, document FROM published_grades
        WHERE seq < $1 ORDER BY seq DESC LIMIT $2";
    const OF_ONE: &str = "SELECT seq, document FROM published_grades
        WHERE seq < $1 AND entry_id = $3 ORDER BY seq DESC LIMIT $2";
    let rows = match entry {
        None => rows!((i64, String), ALL, before, most),
        Some(id) => rows!((i64, String), OF_ONE, before, most, id.to_string()),
    };
    rows.fetch_all(db).await?.into_iter().map(|(seq, change)| Ok((seq, decode(change)?))).collect()
}

/// Oldest first.
pub async fn acts(db: impl AnyExecutor<'_>, entry: Uuid) -> Result<Vec<Act>> {
    let acts = column!(
        String,
        "SELECT document FROM published_acts WHERE entry_id = $1 ORDER BY act",
        entry.to_string()
    );
    decode_all(acts.fetch_all(db).await?)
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
