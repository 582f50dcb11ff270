//! What the public has sent in.

use sqlx::AnyExecutor;
use uuid::Uuid;

use super::Tx;
use crate::model::json::{decode, decode_all, encode};
use crate::model::submission::Submission;
use crate::{Error, Result};

/// The open one that a duplicate would join.
pub async fn open_like(tx: &mut Tx, fingerprint: &str) -> Result<Option<Submission>> {
    let open = column!(
        String,
        "SELECT document FROM submissions WHERE fingerprint = $1 AND state = 'open'",
        fingerprint
    );
    open.fetch_optional(tx.db()).await?.map(decode).transpose()
}

/// Oldest first.
pub async fn open(db: impl AnyExecutor<'_>, most: u32) -> Result<Vec<Submission>> {
    let open = column!(
        String,
        "SELECT document FROM submissions WHERE state = 'open' ORDER BY seq LIMIT $1",
        i64::from(most)
    );
    decode_all(open.fetch_all(db).await?)
}

pub async fn save(tx: &mut Tx, fingerprint: &str, submission: &Submission) -> Result<()> {
    let upsert = sql!(
        "INSERT INTO submissions (id, seq, fingerprint, state, document) VALUES ($1, $2, $3, 'open', $4)
         ON CONFLICT (id) DO UPDATE SET document = $4",
        submission.id.to_string(),
        tx.next("submissions", "seq").await?,
        fingerprint,
        encode(submission)?
    );
    upsert.execute(tx.db()).await?;
    Ok(())
}

pub async fn take(tx: &mut Tx, id: Uuid, state: &str) -> Result<Submission> {
    let open = column!(
        String,
        "SELECT document FROM submissions WHERE id = $1 AND state = 'open'",
        id.to_string()
    );
    let submission =
        open.fetch_optional(tx.db()).await?.ok_or(Error::no_such("open submission"))?;
    sql!("UPDATE submissions SET state = $2 WHERE id = $1", id.to_string(), state)
        .execute(tx.db())
        .await?;
    decode(submission)
}
