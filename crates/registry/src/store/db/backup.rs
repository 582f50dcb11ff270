//! Backups. One is an SQLite file whichever database it came from, and restores into either.

use std::fs::File;
use std::path::Path;

use futures_util::TryStreamExt;
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, AssertSqlSafe, Connection, Row};

use super::connection::{Backend, sqlite_url};
use super::schema;
use crate::store::{Store, private_folder};
use crate::{Error, Result};

const BATCH_ROWS: usize = 200;
const BATCH_BYTES: usize = 4 << 20;

/// Writes the registry as it is at one moment to a new file, while it goes on working.
pub async fn backup(store: &Store, path: &Path) -> Result<()> {
    if path.exists() {
        return Err(Error::Invalid(format!("{} exists already", path.display())));
    }
    let path = &std::path::absolute(path).map_err(Error::file(path))?;
    let folder = path.parent().unwrap_or(path);
    let draft = tempfile::NamedTempFile::new_in(folder).map_err(|error| {
        Error::Invalid(format!("cannot write in {}: {error}", folder.display()))
    })?;

    if store.backend == Backend::Sqlite {
        let name = draft.path().to_string_lossy();
        sql!("VACUUM INTO $1", name.as_ref()).execute(&store.readers).await?;
    } else {
        let file = Store::connect(&sqlite_url(draft.path(), "rw")?).await?;
        schema::migrate(&file).await?;
        let tables = tables(&file).await?;
        file.readers.close().await;
        copy(&tables, store, &file).await?;
        sql!("PRAGMA wal_checkpoint(TRUNCATE)").execute(&file.writer).await?;
        file.close().await;
    }
    draft.as_file().sync_all().map_err(Error::file(path))?;
    draft.persist_noclobber(path).map_err(|error| Error::file(path)(error.error))?;
    File::open(folder).and_then(|folder| folder.sync_all()).map_err(Error::file(folder))
}

/// Fills an empty registry from a backup, wholly or not at all. `data` is a folder to work in.
pub async fn restore(store: &Store, data: &Path, path: &Path) -> Result<()> {
    let unusable = |cause: &dyn std::fmt::Display| {
        Error::Invalid(format!("{} is not a usable backup: {cause}", path.display()))
    };
    // An older backup needs migrating, and the original must stay as it is.

    private_folder(data)?;
    let scratch = tempfile::tempdir_in(data).map_err(Error::file(data))?;
    let working = scratch.path().join("backup.db");
    tokio::fs::copy(path, &working).await.map_err(|error| unusable(&error))?;
    let file = open_backup(&working).await.map_err(|error| unusable(&error))?;
    let copied = copy(&tables(&file).await?, &file, store).await;
    file.close().await;
    copied
}

async fn open_backup(path: &Path) -> Result<Store> {
    let mut plain = AnyConnection::connect(&sqlite_url(path, "rw")?).await?;
    sql!("SELECT 1 FROM published_entries LIMIT 1").fetch_all(&mut plain).await?;
    let health = column!(String, "PRAGMA quick_check(1)").fetch_one(&mut plain).await?;
    plain.close().await?;
    if health != "ok" {
        return Err(Error::Invalid(health));
    }
    let file = Store::connect(&sqlite_url(path, "rw")?).await?;
    schema::migrate(&file).await?;
    Ok(file)
}

pub(super) struct Table {
    pub name: String,
    /// Each name, and whether it holds text. The others hold integers.
    columns: Vec<(String, bool)>,
}

/// Read from the schema itself, in order of creation, so that no new table is ever left out.
pub(super) async fn tables(sqlite: &Store) -> Result<Vec<Table>> {
    let columns = rows!(
        (String, String, String),
        "SELECT t.name, c.name, c.type FROM sqlite_master t, pragma_table_info(t.name) c
         WHERE t.type = 'table' AND t.name NOT GLOB '_sqlx*' AND t.name NOT GLOB 'sqlite_*'
         ORDER BY t.rowid, c.cid"
    );
    let columns = columns.fetch_all(&sqlite.readers).await?;
    let is_plain = |name: &str| name.chars().all(|c| c.is_ascii_lowercase() || c == '_');
    if !columns.iter().all(|(table, column, _)| is_plain(table) && is_plain(column)) {
        return Err(Error::invalid("the backup holds a table that is not the registry's"));
    }
    let tables = columns.chunk_by(|a, b| a.0 == b.0).map(|columns| Table {
        name: columns[0].0.clone(),
        columns: columns.iter().map(|(_, name, kind)| (name.clone(), kind == "TEXT")).collect(),
    });
    Ok(tables.collect())
}

pub(super) async fn copy(tables: &[Table], from: &Store, to: &Store) -> Result<()> {
    let (mut source, mut target) = (from.snapshot().await?, to.write().await?);
    for table in tables {
        let any = AssertSqlSafe(format!("SELECT 1 FROM {} LIMIT 1", table.name));
        if sql!(any).fetch_optional(&mut *target).await?.is_some() {
            return Err(Error::conflict("the registry is not empty, so nothing was copied"));
        }
        let all = AssertSqlSafe(format!("SELECT {} FROM {}", table.column_list(), table.name));
        let mut rows = sql!(all).fetch(&mut *source);
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while let Some(row) = rows.try_next().await? {
            bytes +=
                (0..row.len()).flat_map(|n| row.try_get::<&str, _>(n)).map(str::len).sum::<usize>();
            batch.push(row);
            if batch.len() == BATCH_ROWS || bytes > BATCH_BYTES {
                table.insert(&mut target, std::mem::take(&mut batch)).await?;
                bytes = 0;
            }
        }
        table.insert(&mut target, batch).await?;
    }
    Ok(target.commit().await?)
}

impl Table {
    fn column_list(&self) -> String {
        self.columns.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", ")
    }

    async fn insert(&self, db: &mut AnyConnection, rows: Vec<AnyRow>) -> Result<()> {
        if rows.is_empty() {
            return Ok(());
        }
        let marks: Vec<_> =
            (1..=rows.len() * self.columns.len()).map(|n| format!("${n}")).collect();
        let tuples: Vec<_> = marks.chunks(self.columns.len()).map(|row| row.join(", ")).collect();
        let (name, columns, values) = (&self.name, self.column_list(), tuples.join("), ("));
        let mut insert =
            sql!(AssertSqlSafe(format!("INSERT INTO {name} ({columns}) VALUES ({values})")));
        for row in &rows {
            for (index, (_, is_text)) in self.columns.iter().enumerate() {
                insert = match is_text {
                    true => insert.bind(row.try_get::<Option<String>, _>(index)?),
                    false => insert.bind(row.try_get::<Option<i64>, _>(index)?),
                };
            }
        }
        insert.execute(db).await?;
        Ok(())
    }
}
