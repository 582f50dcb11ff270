//! The few words that may go with a rating. They are shown with no author, answer or date.

use uuid::Uuid;

use super::{Builder, limits};
use crate::log::Deed;
use crate::store::{Tx, decode_id};
use crate::{Error, Registry, Result, Reviewer, input, token};

/// A note, as a reviewer sees it. Not even reviewers learn whose it is.
#[derive(Debug, Clone)]
pub struct ModeratedNote {
    pub id: Uuid,
    /// The `before` that lists the notes that are older.
    pub seq: i64,
    pub entry_id: Uuid,
    pub name: String,
    pub version: String,
    pub words: String,
    pub is_hidden: bool,
}

impl Registry {
    /// Those of the oldest accounts, so that a crowd cannot push them off the page.
    pub async fn public_notes(&self, entry: Uuid, version: &str) -> Result<Vec<String>> {
        self.ratings()?;
        let notes = column!(
            String,
            "SELECT words FROM notes WHERE entry_id = $1 AND version = $2 AND hidden = 0
             AND words <> '' ORDER BY builder LIMIT $3",
            entry.to_string(),
            version,
            limits::NOTES_SHOWN
        );
        let mut notes = notes.fetch_all(self.db()).await?;
        // Their order would tell the authors apart across entries.
        notes.sort();
        Ok(notes)
    }

    /// A page of notes, last written first.
    pub async fn notes(&self, _: &Reviewer, before: Option<i64>) -> Result<Vec<ModeratedNote>> {
        type Row = (String, i64, String, String, String, String, i64);
        let rows = rows!(
            Row,
            "SELECT n.id, n.seq, n.entry_id, e.name, n.version, n.words, n.hidden FROM notes n
             JOIN entries e ON e.id = n.entry_id WHERE n.words <> '' AND n.seq < $1
             ORDER BY n.seq DESC LIMIT $2",
            before.unwrap_or(i64::MAX),
            i64::from(crate::limits::MOST_PAGE_ENTRIES)
        );
        let read = |(id, seq, entry, name, version, words, hidden): Row| {
            let (id, entry_id) = (decode_id(&id)?, decode_id(&entry)?);
            Ok(ModeratedNote { id, seq, entry_id, name, version, words, is_hidden: hidden == 1 })
        };
        rows.fetch_all(self.db()).await?.into_iter().map(read).collect()
    }

    /// Hides a note, through any rewording, or shows it again. Its rating counts either way.
    pub async fn hide_note(&self, by: &Reviewer, id: Uuid, hide: bool, reason: &str) -> Result<()> {
        let reason = input::reason(reason)?;
        let mut tx = self.begin().await?;
        let update =
            sql!("UPDATE notes SET hidden = $2 WHERE id = $1", id.to_string(), i64::from(hide));
        if update.execute(tx.db()).await?.rows_affected() == 0 {
            return Err(Error::no_such("note"));
        }
        let did = format!("{} note {id}", if hide { "hid" } else { "restored" });
        Deed::new(by.name(), did).because(reason).record(&mut tx, None).await?;
        self.commit(tx).await
    }
}

/// Empty words take the note back.
pub(super) async fn write(
    tx: &mut Tx,
    by: &Builder,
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
        by.id,
        entry.to_string(),
        version,
        words
    );
    upsert.execute(tx.db()).await?;
    let tidy = sql!("DELETE FROM notes WHERE builder = $1 AND words = '' AND hidden = 0", by.id);
    tidy.execute(tx.db()).await?;
    Ok(())
}
