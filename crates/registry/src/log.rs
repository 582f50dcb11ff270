//! Writes the append-only log.

use uuid::Uuid;

use crate::Result;
use crate::docket::Case;
use crate::store::{Tx, encode};
use crate::wire::Act;

/// Those who act without an account. No reviewer can take their names.
pub const MAINTAINER: &str = "maintainer";
pub const OPERATOR: &str = "operator";
pub const REGISTRY: &str = "registry";

/// An act that is about to be logged.
pub struct Deed {
    by: String,
    did: String,
    reason: Option<String>,
    confidential: Option<String>,
}

impl Deed {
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
