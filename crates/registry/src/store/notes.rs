//! The notes that go with ratings.

use sqlx::AnyExecutor;
use uuid::Uuid;

use super::Tx;
use crate::model::json::decode_id;
use crate::model::ratings::{ModeratedNote, limits};
use crate::model::token;
use crate::{Error, Result};

/// Those of the oldest accounts, so that a crowd cannot push them off the page, and none of a
/// known maintainer's.
pub async fn shown(db: impl AnyExecutor<'_>, entry: Uuid, version: &str) -> Result<Vec<String>> {
    let notes = column!(
        String,
        "SELECT words FROM notes n WHERE entry_id = $1 AND version = $2 AND hidden = 0
         AND words <> '' AND NOT EXISTS (
             SELECT 1 FROM maintainers m JOIN builders b ON b.mailbox_hash = m.mailbox_hash
             WHERE m.entry_id = n.entry_id AND b.id = n.builder)
         ORDER BY builder LIMIT $3",
        entry.to_string(),
        version,
        limits::NOTES_SHOWN
    );
    let mut notes = notes.fetch_all(db).await?;
    // Their order would tell the authors apart across entries.
    notes.sort();
    Ok(notes)
}

/// A page of notes, last written first.
pub async fn page(db: impl AnyExecutor<'_>, before: Option<i64>) -> Result<Vec<ModeratedNote>> {
    type Row = (String, i64, String, String, String, String, i64);
    let rows = rows!(
        Row,
        "SELECT n.id, n.seq, n.entry_id, e.name, n.version, n.words, n.hidden FROM notes n
         JOIN entries e ON e.id = n.entry_id WHERE n.words <> '' AND n.seq < $1
         ORDER BY n.seq DESC LIMIT $2",
        before.unwrap_or(i64::MAX),
        i64::from(crate::model::limits::MOST_PAGE_ENTRIES)
    );
    let read = |(id, seq, entry, name, version, words, hidden): Row| {
        let (id, entry_id) = (decode_id(&id)?, decode_id(&entry)?);
        Ok(ModeratedNote { id, seq, entry_id, name, version, words, is_hidden: hidden == 1 })
    };
    rows.fetch_all(db).await?.into_iter().map(read).collect()
}

/// Empty words take the note back.
pub async fn write(
    tx: &mut Tx,
    builder: i64,
    entry: Uuid,
    version: &str,
    words: &str,
) -> Result<()> {
    let upsert = sql!(
        "INSERT INTO notes (id, seq, builder, entry_id, version, words, hidden)
         VALUES ($1, $2, $3, $4, $5, $6, 0)
         ON CONFLICT (builder, entry_id, version) DO UPDATE SET words = $6, seq = $2",
        token::id().to_string(),
        tx.next("notes", "seq").await?,
        builder,
        entry.to_string(),
        version,
        words
    );
    upsert.execute(tx.db()).await?;
    let tidy = sql!("DELETE FROM notes WHERE builder = $1 AND words = '' AND hidden = 0", builder);
    tidy.execute(tx.db()).await?;
    Ok(())
}

pub async fn set_hidden(tx: &mut Tx, id: Uuid, hidden: bool) -> Result<()> {
    let update =
        sql!("UPDATE notes SET hidden = $2 WHERE id = $1", id.to_string(), i64::from(hidden));
    match update.execute(tx.db()).await?.rows_affected() {
        0 => Err(Error::no_such("note")),
        _ => Ok(()),
    }
}
