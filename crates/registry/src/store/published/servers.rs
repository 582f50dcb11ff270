//! The subregistry's rows.

use jiff::Timestamp;
use sqlx::{AnyExecutor, AssertSqlSafe};
use uuid::Uuid;

use crate::Result;
use crate::model::clock::from_stored;
use crate::model::json::{decode, encode};
use crate::model::record::Status;
use crate::model::server_row::{ServerRow, ServerRows};
use crate::store::Tx;

/// A name that has moved from one package to another has a newest version in each. The one that
/// was published later is the latest.
const IS_LATEST: &str = "(s.is_latest = 1 AND NOT EXISTS (
    SELECT 1 FROM published_servers o
    JOIN published_versions theirs ON theirs.entry_id = o.entry_id
    WHERE o.name = s.name AND o.is_latest = 1 AND o.entry_id <> s.entry_id
      AND theirs.seq > (SELECT MAX(seq) FROM published_versions WHERE entry_id = s.entry_id)))";

/// Which rows are wanted. They come in order of name and version.
pub struct ServerFilter<'a> {
    /// The name and the version that the page follows.
    pub after: (&'a str, &'a str),
    pub name: Option<&'a str>,
    /// In lower case.
    pub name_contains: Option<String>,
    pub version: Option<&'a str>,
    pub only_latest: bool,
    pub updated_since_ms: i64,
    pub with_deleted: bool,
    pub most: i64,
}

pub struct FoundServer {
    pub name: String,
    pub version: String,
    pub updated_at: Timestamp,
    /// Its `is_latest` holds among all the rows of its name.
    pub row: ServerRow,
}

pub async fn servers(
    db: impl AnyExecutor<'_>,
    wanted: ServerFilter<'_>,
) -> Result<Vec<FoundServer>> {
    let mut filter = Conditions::default();
    let escaped = |text: String| text.replace('!', "!!").replace('%', "!%").replace('_', "!_");
    filter.add("s.name = ?", wanted.name.map(str::to_owned));
    filter.add(
        "LOWER(s.name) LIKE ? ESCAPE '!'",
        wanted.name_contains.map(|text| format!("%{}%", escaped(text))),
    );
    filter.add("s.version = ?", wanted.version.map(str::to_owned));
    if wanted.only_latest {
        filter.sql += &format!(" AND {IS_LATEST}");
    }
    if !wanted.with_deleted {
        filter.sql += " AND s.is_deleted = 0";
    }
    let select = AssertSqlSafe(format!(
        "SELECT s.name, s.version, s.updated_at, s.document,
             CAST(CASE WHEN {IS_LATEST} THEN 1 ELSE 0 END AS BIGINT)
         FROM published_servers s WHERE (s.name, s.version) > ($1, $2) AND s.updated_at >= $3{}
         ORDER BY s.name, s.version LIMIT $4",
        filter.sql
    ));
    type Row = (String, String, i64, String, i64);
    let ServerFilter { after, updated_since_ms, most, .. } = wanted;
    let select = rows!(Row, select, after.0, after.1, updated_since_ms, most);
    let select = filter.values.into_iter().fold(select, |select, value| select.bind(value));
    let read = |(name, version, updated_at, row, is_latest): Row| {
        let row = ServerRow { is_latest: is_latest == 1, ..decode(row)? };
        Ok(FoundServer { name, version, updated_at: from_stored(updated_at), row })
    };
    select.fetch_all(db).await?.into_iter().map(read).collect()
}

pub async fn servers_of(db: impl AnyExecutor<'_>, entry: Uuid) -> Result<ServerRows> {
    let stored = rows!(
        (String, String, String),
        "SELECT name, version, document FROM published_servers WHERE entry_id = $1",
        entry.to_string()
    );
    let stored = stored.fetch_all(db).await?.into_iter();
    stored.map(|(name, version, row)| Ok(((name, version), decode(row)?))).collect()
}

pub async fn save_server(
    tx: &mut Tx,
    entry: Uuid,
    (name, version): &(String, String),
    row: &ServerRow,
) -> Result<()> {
    let upsert = sql!(
        "INSERT INTO published_servers (name, version, entry_id, is_latest, is_deleted, updated_at, document)
         VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (name, version) DO UPDATE
         SET entry_id = $3, is_latest = $4, is_deleted = $5, updated_at = $6, document = $7",
        name,
        version,
        entry.to_string(),
        i64::from(row.is_latest),
        i64::from(row.status == Status::Deleted),
        tx.now_ms(),
        encode(row)?
    );
    upsert.execute(tx.db()).await?;
    Ok(())
}

/// For a change that is laid over an entry's rows as they are read.
pub async fn mark_updated(tx: &mut Tx, entry: Uuid) -> Result<()> {
    let update = sql!(
        "UPDATE published_servers SET updated_at = $2 WHERE entry_id = $1 AND is_deleted = 0",
        entry.to_string(),
        tx.now_ms()
    );
    update.execute(tx.db()).await?;
    Ok(())
}

/// Conditions whose values follow the four that every query has.
#[derive(Default)]
struct Conditions {
    sql: String,
    values: Vec<String>,
}

impl Conditions {
    fn add(&mut self, condition: &'static str, value: Option<String>) {
        if let Some(value) = value {
            self.values.push(value);
            let mark = format!("${}", 4 + self.values.len());
            self.sql += &format!(" AND {}", condition.replace('?', &mark));
        }
    }
}
