//! Each entry's test set-up.

use sqlx::AnyExecutor;
use uuid::Uuid;

use super::Tx;
use crate::Result;
use crate::model::json::{decode, decode_id, encode};
use crate::model::setup::TestSetup;

#[derive(Default)]
pub struct Stored {
    pub setup: TestSetup,
    pub sealed: Option<String>,
    /// The maintainer's profile, until a reviewer saves a set-up.
    pub proposal: Option<String>,
}

pub async fn load(db: impl AnyExecutor<'_>, entry: Uuid) -> Result<Stored> {
    let row = rows!(
        (Option<String>, Option<String>, Option<String>),
        "SELECT document, sealed, proposal FROM setups WHERE entry_id = $1",
        entry.to_string()
    );
    let (document, sealed, proposal) = row.fetch_optional(db).await?.unwrap_or_default();
    Ok(Stored { setup: document.map(decode).transpose()?.unwrap_or_default(), sealed, proposal })
}

pub async fn save(tx: &mut Tx, entry: Uuid, stored: &Stored) -> Result<()> {
    let upsert = sql!(
        "INSERT INTO setups (entry_id, document, sealed, proposal) VALUES ($1, $2, $3, $4)
         ON CONFLICT (entry_id) DO UPDATE SET document = $2, sealed = $3, proposal = $4",
        entry.to_string(),
        encode(&stored.setup)?,
        stored.sealed.clone(),
        stored.proposal.clone()
    );
    upsert.execute(tx.db()).await?;
    Ok(())
}

/// The id and the name of each entry with a proposal.
pub async fn proposed(db: impl AnyExecutor<'_>, most: u32) -> Result<Vec<(Uuid, String)>> {
    let rows = rows!(
        (String, String),
        "SELECT e.id, e.name FROM setups s JOIN entries e ON e.id = s.entry_id
         WHERE s.proposal IS NOT NULL ORDER BY e.seq LIMIT $1",
        i64::from(most)
    );
    rows.fetch_all(db).await?.into_iter().map(|(id, name)| Ok((decode_id(&id)?, name))).collect()
}
