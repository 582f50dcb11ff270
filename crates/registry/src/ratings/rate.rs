//! Giving, changing and withdrawing a rating.

use lettre::Address;
use uuid::Uuid;
pub use verdict_bridging::Answer;
use verdict_report::Grade;

use super::{Builder, limits, mailbox_hash, notes};
use crate::log::Deed;
use crate::store::{Tx, decode_id};
use crate::throttle::Throttle;
use crate::{Client, Error, Registry, Result, Reviewer, input};

/// What a builder says of one version's score.
#[derive(Debug, Clone)]
pub struct Rating<'a> {
    pub entry: Uuid,
    pub version: &'a str,
    /// The letter that the builder was shown.
    pub grade: Grade,
    pub answer: Answer,
    /// It is public, without its author. It may be empty.
    pub note: &'a str,
    /// The builder says that they maintain the entry.
    pub is_maintainer: bool,
}

/// A rating, as its author sees it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OwnRating {
    pub entry_id: Uuid,
    pub name: String,
    pub version: String,
    pub grade: Grade,
    pub answer: Answer,
    pub note: String,
    pub note_is_hidden: bool,
    pub is_maintainer: bool,
}

impl Registry {
    /// Gives or replaces a builder's one rating of a published version.
    pub async fn rate(&self, client: Client, by: &Builder, rating: &Rating<'_>) -> Result<()> {
        let note = input::optional("the note", rating.note, limits::NOTE_CHARS)?;
        let grade = self.score(rating.entry, Some(rating.version)).await?.grade;
        if grade != rating.grade {
            return Err(Error::conflict("the grade has changed since that page was loaded"));
        }
        let (mut tx, most) = (self.begin_as(by).await?, self.limits());
        for throttle in [
            Throttle::hourly("ratings", by.mailbox_hash.clone(), most.ratings_per_hour),
            Throttle::hourly(
                "ratings from one network",
                client.network(),
                most.ratings_per_network(),
            ),
        ] {
            throttle.spend(&mut tx).await?;
        }
        let upsert = sql!(
            "INSERT INTO ratings (builder, entry_id, version, grade, answer) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (builder, entry_id, version) DO UPDATE SET grade = $4, answer = $5",
            by.id,
            rating.entry.to_string(),
            rating.version,
            grade.to_string(),
            rating.answer.word()
        );
        upsert.execute(tx.db()).await?;
        notes::write(&mut tx, by, rating.entry, rating.version, &note).await?;
        if rating.is_maintainer {
            exclude(&mut tx, rating.entry, &by.mailbox_hash).await?;
        }
        self.commit(tx).await
    }

    /// Takes back a rating and its note. No limit stands in the way of that.
    pub async fn withdraw_rating(&self, by: &Builder, entry: Uuid, version: &str) -> Result<()> {
        let mut tx = self.begin_as(by).await?;
        let delete = sql!(
            "DELETE FROM ratings WHERE builder = $1 AND entry_id = $2 AND version = $3",
            by.id,
            entry.to_string(),
            version
        );
        if delete.execute(tx.db()).await?.rows_affected() == 0 {
            return Err(Error::no_such("rating of yours"));
        }
        notes::write(&mut tx, by, entry, version, "").await?;
        self.commit(tx).await
    }

    /// A builder's ratings by name and version: all, or those of one entry.
    pub async fn ratings_by(&self, by: &Builder, entry: Option<Uuid>) -> Result<Vec<OwnRating>> {
        type Row = (String, String, String, String, String, Option<String>, Option<i64>, i64);
        let rows = rows!(
            Row,
            "SELECT r.entry_id, e.name, r.version, r.grade, r.answer, n.words, n.hidden,
                 (SELECT COUNT(*) FROM maintainers m WHERE m.mailbox_hash = $2 AND m.entry_id = e.id)
             FROM ratings r JOIN entries e ON e.id = r.entry_id
             LEFT JOIN notes n ON n.builder = r.builder AND n.entry_id = e.id AND n.version = r.version
             WHERE r.builder = $1 AND r.entry_id = COALESCE($3, r.entry_id) ORDER BY e.name, r.version",
            by.id,
            &by.mailbox_hash,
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
        rows.fetch_all(self.db()).await?.into_iter().map(read).collect()
    }

    /// A reviewer says that this address maintains an entry, so that its ratings of it are left out.
    pub async fn name_maintainer(&self, by: &Reviewer, entry: Uuid, email: &str) -> Result<()> {
        self.ratings()?;
        let address = input::email(email)?;
        self.entry(entry).await?;
        let mut tx = self.begin().await?;
        record_maintainer(&mut tx, entry, &address).await?;
        let deed = Deed::new(by.name(), format!("named a maintainer of entry {entry}"));
        deed.record(&mut tx, None).await?;
        self.commit(tx).await
    }
}

/// It is recorded while ratings are off too, since they may be turned on later.
pub(crate) async fn record_maintainer(tx: &mut Tx, entry: Uuid, address: &Address) -> Result<()> {
    exclude(tx, entry, &mailbox_hash(address)).await
}

async fn exclude(tx: &mut Tx, entry: Uuid, mailbox_hash: &str) -> Result<()> {
    let insert = sql!(
        "INSERT INTO maintainers (mailbox_hash, entry_id) VALUES ($1, $2)
         ON CONFLICT (mailbox_hash, entry_id) DO NOTHING",
        mailbox_hash,
        entry.to_string()
    );
    insert.execute(tx.db()).await?;
    Ok(())
}
