//! Finds the database that the settings name, and prepares it.

use std::fs::File;
use std::path::Path;
use std::str::FromStr;

use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{Connection, PgConnection};

use super::connection::{Backend, sqlite_url};
use super::schema;
use crate::store::{Store, is_postgres, private_folder};
use crate::{Error, Result, Settings};

impl Store {
    /// Connects, creating and migrating what is missing.
    pub async fn open(settings: &Settings) -> Result<Self> {
        let url = url_of(settings)?;
        // SQLite's migrations take no lock of their own, and two commands may start together.
        let _lock = match Backend::of(&url)? {
            Backend::Sqlite => Some(lock_folder(&settings.data).await?),
            Backend::Postgres => None,
        };
        let store = Self::connect(&url).await?;
        schema::migrate(&store).await?;
        Ok(store)
    }

    /// Whether a registry has been made there. It changes nothing.
    pub async fn exists(settings: &Settings) -> Result<bool> {
        let url = url_of(settings)?;
        if Backend::of(&url)? == Backend::Sqlite {
            return Ok(SqliteConnectOptions::from_str(&url)?.get_filename().is_file());
        }
        let mut db = PgConnection::connect(&url).await?;
        let found = sqlx::query_scalar("SELECT to_regclass('published_entries') IS NOT NULL");
        let found = found.fetch_one(&mut db).await?;
        db.close().await?;
        Ok(found)
    }
}

async fn lock_folder(folder: &Path) -> Result<File> {
    private_folder(folder)?;
    let path = folder.join("open.lock");
    let lock = File::create(&path).map_err(Error::file(&path))?;
    let locking = tokio::task::spawn_blocking(move || lock.lock().map(|()| lock));
    locking.await.map_err(Error::internal)?.map_err(Error::file(&path))
}

fn url_of(settings: &Settings) -> Result<String> {
    match &settings.database {
        None => sqlite_url(&settings.sqlite_file(), "rwc"),
        Some(url) if is_postgres(url) || url.contains('?') => Ok(url.clone()),
        Some(url) => Ok(format!("{url}?mode=rwc")),
    }
}
