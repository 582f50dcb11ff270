//! Connections and transactions, alike on SQLite and PostgreSQL.

/// A statement with its values bound.
macro_rules! sql {
    ($sql:expr $(, $value:expr)* $(,)?) => { sqlx::query::<sqlx::Any>($sql)$(.bind($value))* };
}

/// A query whose rows are read as a tuple or a struct.
macro_rules! rows {
    ($row:ty, $sql:expr $(, $value:expr)* $(,)?) => {
        sqlx::query_as::<sqlx::Any, $row>($sql)$(.bind($value))*
    };
}

/// A query of one column.
macro_rules! column {
    ($kind:ty, $sql:expr $(, $value:expr)* $(,)?) => {
        sqlx::query_scalar::<sqlx::Any, $kind>($sql)$(.bind($value))*
    };
}

mod backup;
mod moving;
mod schema;

use std::fs::{DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::any::AnyPoolOptions;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{Any, AnyConnection, AnyPool, AssertSqlSafe, Connection, PgConnection, Transaction};
use uuid::Uuid;

use crate::{Error, Result, Settings};

const READERS: u32 = 8;
const CONNECT_TIME: Duration = Duration::from_secs(15);
const SQLITE_SETUP: &str =
    "PRAGMA busy_timeout = 30000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL";
/// The number is arbitrary, and the same in every process.
const POSTGRES_WRITE_LOCK: &str = "DO $$ BEGIN PERFORM pg_advisory_xact_lock(7307484); END $$";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Backend {
    Sqlite,
    Postgres,
}

impl Backend {
    fn of(url: &str) -> Result<Self> {
        match url.split_once(':') {
            Some(("postgres" | "postgresql", _)) => Ok(Self::Postgres),
            Some(("sqlite", _)) => Ok(Self::Sqlite),
            _ => Err(Error::invalid("a database URL begins postgres:// or sqlite://")),
        }
    }
}

pub fn is_postgres(url: &str) -> bool {
    matches!(Backend::of(url), Ok(Backend::Postgres))
}

pub struct Store {
    backend: Backend,
    pub readers: AnyPool,
    writer: AnyPool,
}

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

    async fn connect(url: &str) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let backend = Backend::of(url)?;
        let pool = |size| {
            AnyPoolOptions::new()
                .max_connections(size)
                .acquire_timeout(CONNECT_TIME)
                .test_before_acquire(backend == Backend::Postgres)
                .after_connect(move |connection, _| {
                    Box::pin(async move {
                        if backend == Backend::Sqlite {
                            sqlx::Executor::execute(connection, SQLITE_SETUP).await?;
                        }
                        Ok(())
                    })
                })
        };
        // A pool retries and then says only that it timed out, so one plain attempt names the cause.
        AnyConnection::connect(url).await?.close().await?;
        let (readers, writer) = (pool(READERS).connect_lazy(url)?, pool(1).connect_lazy(url)?);
        Ok(Self { backend, readers, writer })
    }

    /// Writers take turns across all processes, on both databases. So a transaction never sees
    /// its facts change, and sequence numbers are committed in order.
    pub async fn write(&self) -> Result<Transaction<'static, Any>> {
        if self.backend == Backend::Sqlite {
            return Ok(self.writer.begin_with("BEGIN IMMEDIATE").await?);
        }
        let mut transaction = self.writer.begin().await?;
        sql!(POSTGRES_WRITE_LOCK).execute(&mut *transaction).await?;
        Ok(transaction)
    }

    /// Reads that all see one moment.
    pub async fn snapshot(&self) -> Result<Transaction<'static, Any>> {
        let begin = match self.backend {
            Backend::Sqlite => "BEGIN",
            Backend::Postgres => "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
        };
        Ok(self.readers.begin_with(begin).await?)
    }

    pub async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }
}

/// A write transaction. `Registry::commit` ends it; dropping it undoes it.
pub struct Tx {
    pub inner: Transaction<'static, Any>,
    pub now: Timestamp,
    /// The entries whose public face it changed.
    pub published: Vec<Uuid>,
}

impl Tx {
    pub fn db(&mut self) -> &mut AnyConnection {
        &mut self.inner
    }

    pub fn now_ms(&self) -> i64 {
        self.now.as_millisecond()
    }

    pub async fn next(&mut self, table: &'static str, column: &'static str) -> Result<i64> {
        let query = format!("SELECT COALESCE(MAX({column}), 0) + 1 FROM {table}");
        Ok(column!(i64, AssertSqlSafe(query)).fetch_one(self.db()).await?)
    }
}

pub fn private_folder(path: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path).map_err(Error::file(path))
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

fn sqlite_url(path: &Path, mode: &str) -> Result<String> {
    let path = std::path::absolute(path).map_err(Error::file(path))?;
    let url = url::Url::from_file_path(&path)
        .map_err(|()| Error::Invalid(format!("{} cannot hold a database", path.display())))?;
    Ok(format!("sqlite://{}?mode={mode}", url.path()))
}

/// JSON escapes NUL, so any text can be stored this way on both databases.
pub fn encode(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Error::internal)
}

pub fn decode<T: DeserializeOwned>(json: impl AsRef<str>) -> Result<T> {
    // A report nests deeper than the default limit, and what we stored was bounded on its way in.
    let mut parser = serde_json::Deserializer::from_str(json.as_ref());
    parser.disable_recursion_limit();
    T::deserialize(&mut parser)
        .map_err(|error| Error::Internal(format!("a stored record is damaged: {error}")))
}

pub fn decode_all<T: DeserializeOwned>(rows: Vec<String>) -> Result<Vec<T>> {
    rows.into_iter().map(decode).collect()
}

pub fn decode_id(text: &str) -> Result<Uuid> {
    text.parse().map_err(|error| Error::Internal(format!("a stored id is damaged: {error}")))
}
