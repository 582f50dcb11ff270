//! Signing keys. Only the active one keeps its secret.

use base64::prelude::{BASE64_STANDARD, Engine};
use rand::RngExt;
use rand::rngs::StdRng;
use sqlx::AnyExecutor;
use verdict_report::signing::{KeyStatus, PublicKey, SecretKey};

use super::Tx;
use crate::model::json::{decode, decode_all, encode};
use crate::{Error, Result};

/// Oldest first.
pub async fn all(db: impl AnyExecutor<'_>) -> Result<Vec<PublicKey>> {
    decode_all(
        column!(String, "SELECT document FROM signing_keys ORDER BY seq").fetch_all(db).await?,
    )
}

pub async fn active(db: impl AnyExecutor<'_>) -> Result<Option<SecretKey>> {
    let secret = column!(String, "SELECT secret FROM signing_keys WHERE secret IS NOT NULL");
    let Some(secret) = secret.fetch_optional(db).await? else { return Ok(None) };
    let seed = BASE64_STANDARD.decode(secret).ok().and_then(|seed| seed.try_into().ok());
    let seed = seed.ok_or_else(|| Error::internal("the signing key is damaged"))?;
    Ok(Some(SecretKey::from_seed(&seed)))
}

pub async fn create(tx: &mut Tx) -> Result<SecretKey> {
    let seed: [u8; 32] = rand::make_rng::<StdRng>().random();
    let key = SecretKey::from_seed(&seed);
    let insert = sql!(
        "INSERT INTO signing_keys (keyid, seq, document, secret) VALUES ($1, $2, $3, $4)",
        key.id(),
        tx.next("signing_keys", "seq").await?,
        encode(&key.public(tx.now))?,
        BASE64_STANDARD.encode(seed)
    );
    insert.execute(tx.db()).await?;
    Ok(key)
}

pub async fn withdraw(tx: &mut Tx, id: &str, status: KeyStatus) -> Result<()> {
    let key = column!(String, "SELECT document FROM signing_keys WHERE keyid = $1", id);
    let key: PublicKey = decode(key.fetch_optional(tx.db()).await?.ok_or(Error::no_such("key"))?)?;
    let update = sql!(
        "UPDATE signing_keys SET document = $2, secret = NULL WHERE keyid = $1",
        id,
        encode(&PublicKey { status, ..key })?
    );
    update.execute(tx.db()).await?;
    Ok(())
}
