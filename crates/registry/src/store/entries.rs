//! Every server that was ever queued, published or not.

use jiff::Timestamp;
use sqlx::AnyExecutor;
use uuid::Uuid;

use super::Tx;
use crate::model::json::{decode, decode_id};
use crate::model::listing::Listing;
use crate::model::wire::Entry;
use crate::{Category, Error, Launch, Result, Target};

/// Creates the entry if it is new, and sets its category if one is given.
pub async fn ensure(tx: &mut Tx, launch: &Launch, category: Option<Category>) -> Result<Uuid> {
    let id = launch.target.entry_id();
    let upsert = sql!(
        "INSERT INTO entries (id, seq, locator, name, category) VALUES ($1, $2, $3, $4, COALESCE($5, $6))
         ON CONFLICT (id) DO UPDATE SET category = COALESCE($5, entries.category)",
        id.to_string(),
        tx.next("entries", "seq").await?,
        launch.target.locator(),
        launch.target.name(),
        category.map(Category::slug),
        Category::default().slug()
    );
    upsert.execute(tx.db()).await?;
    Ok(id)
}

/// Where an entry's evaluations and versions stand.
pub struct Overview {
    pub id: Uuid,
    pub locator: String,
    pub is_running: bool,
    pub is_unfinished: bool,
    pub is_held: bool,
    /// Why its latest evaluation gave no result.
    pub trouble: Option<String>,
    pub published: Option<Entry>,
}

pub async fn exists(db: impl AnyExecutor<'_>, id: Uuid) -> Result<bool> {
    let known = sql!("SELECT 1 FROM entries WHERE id = $1", id.to_string());
    Ok(known.fetch_optional(db).await?.is_some())
}

pub async fn listing(db: impl AnyExecutor<'_>, id: Uuid) -> Result<Listing> {
    let row = rows!(
        (String, String, Option<String>, String),
        "SELECT locator, name, vendor, category FROM entries WHERE id = $1",
        id.to_string()
    );
    let (locator, name, vendor, category) =
        row.fetch_optional(db).await?.ok_or(Error::no_such("entry"))?;
    Ok(Listing { target: locator.parse()?, name, vendor, category: category.parse()? })
}

pub async fn relabel(
    tx: &mut Tx,
    id: Uuid,
    name: &str,
    vendor: Option<String>,
    category: Category,
) -> Result<()> {
    let update = sql!(
        "UPDATE entries SET name = $2, vendor = $3, category = $4 WHERE id = $1",
        id.to_string(),
        name,
        vendor,
        category.slug()
    );
    match update.execute(tx.db()).await?.rows_affected() {
        0 => Err(Error::no_such("entry")),
        _ => Ok(()),
    }
}

/// The next few entries in order of creation, each with its place in that order.
pub async fn after(db: impl AnyExecutor<'_>, seq: i64, most: i64) -> Result<Vec<(i64, Target)>> {
    let rows = rows!(
        (i64, String),
        "SELECT seq, locator FROM entries WHERE seq > $1 ORDER BY seq LIMIT $2",
        seq,
        most
    );
    rows.fetch_all(db)
        .await?
        .into_iter()
        .map(|(seq, locator)| Ok((seq, locator.parse()?)))
        .collect()
}

/// Oldest first.
pub async fn overview(db: impl AnyExecutor<'_>, now: Timestamp) -> Result<Vec<Overview>> {
    type Row = (String, String, i64, i64, i64, Option<String>, Option<String>);
    // `+ 0` keeps the planner to the entry's index, and off the one that begins with `withheld`.
    let rows = rows!(
        Row,
        "SELECT e.id, e.locator,
             (SELECT COUNT(*) FROM evaluations
              WHERE entry_id = e.id AND lease IS NOT NULL AND available_at > $1),
             (SELECT COUNT(available_at) FROM evaluations WHERE entry_id = e.id),
             (SELECT COUNT(*) FROM versions WHERE entry_id = e.id AND withheld + 0 = 1),
             (SELECT trouble FROM evaluations WHERE entry_id = e.id ORDER BY seq DESC LIMIT 1),
             p.document
         FROM entries e LEFT JOIN published_entries p ON p.entry_id = e.id ORDER BY e.seq",
        now.as_millisecond()
    );
    let read = |(id, locator, running, unfinished, held, trouble, published): Row| {
        Ok(Overview {
            id: decode_id(&id)?,
            locator,
            is_running: running > 0,
            is_unfinished: unfinished > 0,
            is_held: held > 0,
            trouble,
            published: published.map(decode).transpose()?,
        })
    };
    rows.fetch_all(db).await?.into_iter().map(read).collect()
}
