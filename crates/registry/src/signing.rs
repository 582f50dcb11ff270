//! The registry's keys, and its signature on what it has published.
//!
//! A statement follows from the published release alone, and Ed25519 is deterministic. So it is
//! signed when it is asked for: every process gives the same bytes, and none can be out of date.

use base64::prelude::{BASE64_STANDARD, Engine};
use rand::RngExt;
use rand::rngs::StdRng;
use sqlx::AnyConnection;
use uuid::Uuid;
use verdict_report::signing::{
    BUNDLE_FORMAT, Bundle, Claim, KeySet, KeyStatus, PublicKey, Run, RunDigest, SecretKey,
};
use verdict_report::{Coverage, Score};

use crate::log::{Deed, OPERATOR};
use crate::standing::adjustments;
use crate::store::{Tx, decode, decode_all, encode};
use crate::{Error, Registry, Result, wire};

impl Registry {
    /// Every key that it has had, oldest first.
    pub async fn keys(&self) -> Result<KeySet> {
        self.secret_key().await?;
        let keys = column!(String, "SELECT document FROM signing_keys ORDER BY seq");
        Ok(KeySet { keys: decode_all(keys.fetch_all(self.db()).await?)? })
    }

    /// Signs with a new key from now on, and gives its id. What the old one signed stands.
    pub async fn rotate_key(&self) -> Result<String> {
        let mut tx = self.begin().await?;
        if let Some(old) = active_key(tx.db()).await? {
            withdraw(&mut tx, &old.id(), KeyStatus::Retired).await?;
        }
        let id = create_key(&mut tx).await?.id();
        Deed::new(OPERATOR, format!("made the signing key {id}")).record(&mut tx, None).await?;
        self.commit(tx).await.map(|()| id)
    }

    /// Disowns all that a key has signed. If it was the active one, a new one takes its place.
    pub async fn revoke_key(&self, id: &str) -> Result<()> {
        let mut tx = self.begin().await?;
        withdraw(&mut tx, id, KeyStatus::Revoked).await?;
        Deed::new(OPERATOR, format!("revoked the signing key {id}")).record(&mut tx, None).await?;
        self.commit(tx).await
    }

    /// The signed score of a published version, with its evidence.
    pub async fn bundle(&self, id: Uuid, version: Option<&str>) -> Result<Bundle> {
        let release = self.measured_details(id, version).await?.release;
        let score = release.score.clone().ok_or_else(|| Error::Ungraded(release.reason.clone()))?;
        let (mut evidence, mut digests) = (Vec::new(), Vec::new());
        for run in release.counted() {
            let stored = self.published_evidence(run.evaluation_id).await?.2;
            let observed = Run::of(&stored).map_err(Error::internal)?;
            digests.push(RunDigest { evaluation_id: run.evaluation_id, sha256: observed.sha256() });
            evidence.push(observed);
        }
        let wire::Coverage { judged, total, provisional } = score.coverage;
        let claim = Claim {
            entry_id: id,
            version: release.version,
            purl: release.purl,
            digest: release.digest,
            coverage: Coverage { judged, total, provisional },
            computed_at: score.last_computed_at,
            score: measured(score),
            rulings: adjustments(&release.rulings),
            evidence: digests,
        };
        let envelope = claim.sign(&self.secret_key().await?).map_err(Error::internal)?;
        Ok(Bundle { format: BUNDLE_FORMAT.to_owned(), envelope, evidence })
    }

    /// The first key is made on first use. Writers take turns, so all processes get the same one.
    async fn secret_key(&self) -> Result<SecretKey> {
        if let Some(key) = active_key(&mut *self.db().acquire().await?).await? {
            return Ok(key);
        }
        let mut tx = self.begin().await?;
        let key = match active_key(tx.db()).await? {
            Some(key) => key,
            None => create_key(&mut tx).await?,
        };
        self.commit(tx).await.map(|()| key)
    }
}

/// The part of a published score that follows from the evidence.
fn measured(score: wire::Score) -> Score {
    Score {
        composite: score.composite,
        grade: score.grade,
        capped: score.capped,
        confidence: score.confidence,
        sub_scores: score.sub_scores.into(),
        methodology_version: score.methodology_version,
    }
}

async fn active_key(db: &mut AnyConnection) -> Result<Option<SecretKey>> {
    let secret = column!(String, "SELECT secret FROM signing_keys WHERE secret IS NOT NULL");
    let Some(secret) = secret.fetch_optional(db).await? else { return Ok(None) };
    let seed = BASE64_STANDARD.decode(secret).ok().and_then(|seed| seed.try_into().ok());
    let seed = seed.ok_or_else(|| Error::internal("the signing key is damaged"))?;
    Ok(Some(SecretKey::from_seed(&seed)))
}

async fn create_key(tx: &mut Tx) -> Result<SecretKey> {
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

async fn withdraw(tx: &mut Tx, id: &str, status: KeyStatus) -> Result<()> {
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
