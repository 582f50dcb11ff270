//! The append-only log.

use sqlx::AnyExecutor;
use uuid::Uuid;

use super::Tx;
use crate::Result;
use crate::model::case::Case;
use crate::model::json::{decode, encode};
use crate::model::wire::Act;

/// An act that is about to be logged.
pub struct LogEntry {
    by: String,
    did: String,
    reason: Option<String>,
    confidential: Option<String>,
}

impl LogEntry {
    pub fn new(by: &str, did: impl Into<String>) -> Self {
        Self { by: by.to_owned(), did: did.into(), reason: None, confidential: None }
    }

    pub fn because(self, reason: String) -> Self {
        Self { reason: Some(reason), ..self }
    }

    /// Adds what only reviewers may read.
    pub fn confidential(self, text: String) -> Self {
        Self { confidential: Some(text), ..self }
    }

    /// It becomes public with that version.
    pub async fn record_on(self, tx: &mut Tx, case: &Case) -> Result<()> {
        self.insert(tx, Some(case.entry), Some(&case.version)).await
    }

    /// It becomes public with the entry, or never if there is none.
    pub async fn record(self, tx: &mut Tx, entry: Option<Uuid>) -> Result<()> {
        self.insert(tx, entry, None).await
    }

    async fn insert(self, tx: &mut Tx, entry: Option<Uuid>, version: Option<&str>) -> Result<()> {
        let Self { by, did, reason, confidential } = self;
        let act = Act { at: tx.now, by, version: version.map(str::to_owned), did, reason };
        let insert = sql!(
            "INSERT INTO acts (seq, entry_id, version, document, confidential)
             VALUES ($1, $2, $3, $4, $5)",
            tx.next("acts", "seq").await?,
            entry.map(|id| id.to_string()),
            act.version.clone(),
            encode(&act)?,
            confidential
        );
        insert.execute(tx.db()).await?;
        Ok(())
    }
}

/// The acts on a version, oldest first, each with what only reviewers may read.
pub async fn of_case(db: impl AnyExecutor<'_>, case: &Case) -> Result<Vec<(Act, Option<String>)>> {
    let logged = rows!(
        (String, Option<String>),
        "SELECT document, confidential FROM acts WHERE entry_id = $1 AND version = $2 ORDER BY seq",
        case.entry.to_string(),
        &case.version
    );
    let logged = logged.fetch_all(db).await?.into_iter();
    logged.map(|(act, confidential)| Ok((decode(act)?, confidential))).collect()
}
