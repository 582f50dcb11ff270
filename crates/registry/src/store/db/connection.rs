//! Connections and transactions, alike on SQLite and PostgreSQL.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use sqlx::any::AnyPoolOptions;
use sqlx::{Any, AnyConnection, AnyPool, AssertSqlSafe, Connection, Transaction};
use uuid::Uuid;

use crate::{Error, Result};

const READERS: u32 = 8;
const CONNECT_TIME: Duration = Duration::from_secs(15);
const SQLITE_SETUP: &str =
    "PRAGMA busy_timeout = 30000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL";
/// The number is arbitrary, and the same in every process.
const POSTGRES_WRITE_LOCK: &str = "DO $$ BEGIN PERFORM pg_advisory_xact_lock(7307484); END $$";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Backend {
    Sqlite,
    Postgres,
}

impl Backend {
    pub(super) fn of(url: &str) -> Result<Self> {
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
    pub(super) backend: Backend,
    pub readers: AnyPool,
    pub(super) writer: AnyPool,
}

impl Store {
    pub(super) async fn connect(url: &str) -> Result<Self> {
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

/// A write transaction. `Context::commit` ends it; dropping it undoes it.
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

    pub(in crate::store) async fn next(
        &mut self,
        table: &'static str,
        column: &'static str,
    ) -> Result<i64> {
        let query = format!("SELECT COALESCE(MAX({column}), 0) + 1 FROM {table}");
        Ok(column!(i64, AssertSqlSafe(query)).fetch_one(self.db()).await?)
    }
}

pub fn private_folder(path: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path).map_err(Error::file(path))
}

pub(super) fn sqlite_url(path: &Path, mode: &str) -> Result<String> {
    let path = std::path::absolute(path).map_err(Error::file(path))?;
    let url = url::Url::from_file_path(&path)
        .map_err(|()| Error::Invalid(format!("{} cannot hold a database", path.display())))?;
    Ok(format!("sqlite://{}?mode={mode}", url.path()))
}
