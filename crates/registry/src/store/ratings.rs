//! Ratings, whose are left out, and the turn to fit them.

use std::collections::HashSet;

use futures_util::TryStreamExt;
use sqlx::{AnyConnection, AnyExecutor};
use uuid::Uuid;
use verdict_bridging::Answer;

use super::Tx;
use crate::model::json::decode_id;
use crate::model::ratings::{OwnRating, Rated, Rating};
use crate::{Error, Result};

pub async fn save(tx: &mut Tx, builder: i64, rating: &Rating<'_>) -> Result<()> {
    let upsert = sql!(
        "INSERT INTO ratings (builder, entry_id, version, grade, answer) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (builder, entry_id, version) DO UPDATE SET grade = $4, answer = $5",
        builder,
        rating.entry.to_string(),
        rating.version,
        rating.grade.to_string(),
        rating.answer.word()
    );
    upsert.execute(tx.db()).await?;
    Ok(())
}

pub async fn delete(tx: &mut Tx, builder: i64, entry: Uuid, version: &str) -> Result<()> {
    let delete = sql!(
        "DELETE FROM ratings WHERE builder = $1 AND entry_id = $2 AND version = $3",
        builder,
        entry.to_string(),
        version
    );
    match delete.execute(tx.db()).await?.rows_affected() {
        0 => Err(Error::no_such("rating of yours")),
        _ => Ok(()),
    }
}

/// A builder's ratings by name and version: all, or those of one entry.
pub async fn of_builder(
    db: impl AnyExecutor<'_>,
    builder: i64,
    mailbox_hash: &str,
    entry: Option<Uuid>,
) -> Result<Vec<OwnRating>> {
    type Row = (String, String, String, String, String, Option<String>, Option<i64>, i64);
    let rows = rows!(
        Row,
        "SELECT r.entry_id, e.name, r.version, r.grade, r.answer, n.words, n.hidden,
             (SELECT COUNT(*) FROM maintainers m WHERE m.mailbox_hash = $2 AND m.entry_id = e.id)
         FROM ratings r JOIN entries e ON e.id = r.entry_id
         LEFT JOIN notes n ON n.builder = r.builder AND n.entry_id = e.id AND n.version = r.version
         WHERE r.builder = $1 AND r.entry_id = COALESCE($3, r.entry_id) ORDER BY e.name, r.version",
        builder,
        mailbox_hash,
        entry.map(|entry| entry.to_string())
    );
    let read = |(entry, name, version, grade, answer, note, hidden, maintains): Row| {
        Ok(OwnRating {
            entry_id: decode_id(&entry)?,
            name,
            version,
            grade: grade.parse().map_err(Error::internal)?,
            answer: answer.parse().map_err(Error::internal)?,
            note: note.unwrap_or_default(),
            note_is_hidden: hidden == Some(1),
            is_maintainer: maintains > 0,
        })
    };
    rows.fetch_all(db).await?.into_iter().map(read).collect()
}

/// Leaves out that mailbox's ratings of the entry. It is recorded while ratings are off too, since
/// they may be turned on later.
pub async fn record_maintainer(tx: &mut Tx, entry: Uuid, mailbox_hash: &str) -> Result<()> {
    let insert = sql!(
        "INSERT INTO maintainers (mailbox_hash, entry_id) VALUES ($1, $2)
         ON CONFLICT (mailbox_hash, entry_id) DO NOTHING",
        mailbox_hash,
        entry.to_string()
    );
    insert.execute(tx.db()).await?;
    Ok(())
}

/// Hands over every rating, in order of builder, but for maintainers' ratings of their own.
pub async fn for_each(
    db: &mut AnyConnection,
    mut take: impl FnMut(i64, Rated, Answer),
) -> Result<()> {
    let own = rows!(
        (i64, String),
        "SELECT b.id, m.entry_id FROM maintainers m JOIN builders b ON b.mailbox_hash = m.mailbox_hash"
    );
    let own: HashSet<_> = own.fetch_all(&mut *db).await?.into_iter().collect();
    let mut ratings = rows!(
        (i64, String, String, String, String),
        "SELECT builder, entry_id, version, grade, answer FROM ratings
         ORDER BY builder, entry_id, version"
    )
    .fetch(db);
    while let Some((builder, entry, version, grade, answer)) = ratings.try_next().await? {
        // Rows can arrive faster than they are read, and requests share this thread.
        tokio::task::coop::consume_budget().await;
        let whose = (builder, entry);
        if !own.contains(&whose) {
            take(
                builder,
                Rated { entry: whose.1, version, grade },
                answer.parse().map_err(Error::internal)?,
            );
        }
    }
    Ok(())
}

/// When the latest fit began, in milliseconds.
pub async fn last_fit(db: impl AnyExecutor<'_>) -> Result<Option<i64>> {
    Ok(column!(i64, "SELECT began_at FROM fits").fetch_optional(db).await?)
}

/// False if another has begun since `since`.
pub async fn begin_fit(tx: &mut Tx, now: i64, since: i64) -> Result<bool> {
    let claim = sql!(
        "INSERT INTO fits (id, began_at) VALUES (1, $1)
         ON CONFLICT (id) DO UPDATE SET began_at = $1 WHERE fits.began_at <= $2",
        now,
        since
    );
    Ok(claim.execute(tx.db()).await?.rows_affected() == 1)
}
