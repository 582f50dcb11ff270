//! The migrations. A released one is never edited.

use sqlx::SqlSafeStr;
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};

use super::connection::Backend;
use crate::store::Store;
use crate::{Error, Result};

pub async fn migrate(store: &Store) -> Result<()> {
    let steps = [
        ("registry", include_str!("../../../migrations/0001_registry.sql").to_owned()),
        (
            "append only",
            refusing_function(store.backend).to_owned()
                + &append_only(store.backend, &["acts", "evidence"]),
        ),
        ("fleet", include_str!("../../../migrations/0002_fleet.sql").to_owned()),
        ("ecosystem", include_str!("../../../migrations/0003_ecosystem.sql").to_owned()),
        ("ratings", include_str!("../../../migrations/0004_ratings.sql").to_owned()),
        (
            "disclosure",
            include_str!("../../../migrations/0005_disclosure.sql").to_owned()
                + &append_only(store.backend, &["promises"]),
        ),
        ("relist", include_str!("../../../migrations/0006_relist.sql").to_owned()),
        ("setups", include_str!("../../../migrations/0007_setups.sql").to_owned()),
    ];
    let migrations = (1..).zip(steps).map(|(version, (name, sql))| {
        let sql = sqlx::AssertSqlSafe(sql).into_sql_str();
        Migration::new(version, name.into(), MigrationType::Simple, sql, false)
    });
    let migrator = Migrator::with_migrations(migrations.collect());
    migrator.run(&store.writer).await.map_err(|error| match error {
        MigrateError::VersionMissing(_) => {
            Error::invalid("the database was made by a later version of mcp-verdict")
        }
        other => Error::Internal(format!("cannot prepare the database: {other}")),
    })
}

/// Triggers are the one thing that the two databases cannot say alike.
fn append_only(backend: Backend, tables: &[&str]) -> String {
    let mut sql = String::new();
    let refusal = match backend {
        Backend::Sqlite => "BEGIN SELECT RAISE(ABORT, 'this table is append-only'); END",
        Backend::Postgres => "EXECUTE FUNCTION refuse_change()",
    };
    for table in tables {
        for change in ["update", "delete"] {
            sql += &format!(
                "CREATE TRIGGER {table}_no_{change} BEFORE {change} ON {table} FOR EACH ROW {refusal};"
            );
        }
    }
    sql
}

fn refusing_function(backend: Backend) -> &'static str {
    match backend {
        Backend::Sqlite => "",
        Backend::Postgres => {
            "CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql
            AS $$ BEGIN RAISE EXCEPTION 'this table is append-only'; END $$;"
        }
    }
}
