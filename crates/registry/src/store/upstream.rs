//! What other registries say: the official one's records, and each package's newest release.

use sqlx::AnyExecutor;
use uuid::Uuid;

use super::Tx;
use crate::model::json::{decode, decode_all, encode};
use crate::model::record::Record;
use crate::{Result, Target};

pub async fn record(db: impl AnyExecutor<'_>, name: &str, version: &str) -> Result<Option<Record>> {
    let record = column!(
        String,
        "SELECT document FROM upstream_records WHERE name = $1 AND version = $2",
        name,
        version
    );
    record.fetch_optional(db).await?.map(decode).transpose()
}

/// Those that speak for it. Anyone can publish a record that names another's URL.
pub async fn of_entry(db: impl AnyExecutor<'_>, entry: Uuid) -> Result<Vec<Record>> {
    let records = column!(
        String,
        "SELECT document FROM upstream_records WHERE entry_id = $1 ORDER BY name, version",
        entry.to_string()
    );
    let records: Vec<Record> = decode_all(records.fetch_all(db).await?)?;
    Ok(records.into_iter().filter(Record::speaks_for_its_entry).collect())
}

pub async fn save(tx: &mut Tx, record: &Record) -> Result<()> {
    let upsert = sql!(
        "INSERT INTO upstream_records (name, version, entry_id, document) VALUES ($1, $2, $3, $4)
         ON CONFLICT (name, version) DO UPDATE SET entry_id = $3, document = $4",
        &record.name,
        &record.version,
        record.launch.target.entry_id().to_string(),
        encode(record)?
    );
    upsert.execute(tx.db()).await?;
    Ok(())
}

pub async fn newest(db: impl AnyExecutor<'_>, target: &Target) -> Result<Option<String>> {
    let entry = target.entry_id().to_string();
    let known = column!(String, "SELECT version FROM newest_versions WHERE entry_id = $1", entry);
    Ok(known.fetch_optional(db).await?)
}

pub async fn set_newest(tx: &mut Tx, target: &Target, version: &str) -> Result<()> {
    let upsert = sql!(
        "INSERT INTO newest_versions (entry_id, version) VALUES ($1, $2)
         ON CONFLICT (entry_id) DO UPDATE SET version = $2",
        target.entry_id().to_string(),
        version
    );
    upsert.execute(tx.db()).await?;
    Ok(())
}
