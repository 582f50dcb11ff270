//! The registry's keys, and its signature on what it has published.
//!
//! A statement follows from the published release alone, and Ed25519 is deterministic. So it is
//! signed when it is asked for: every process gives the same bytes, and none can be out of date.

use uuid::Uuid;
use verdict_report::signing::{
    BUNDLE_FORMAT, Bundle, Claim, KeySet, KeyStatus, Run, RunDigest, SecretKey,
};
use verdict_report::{Coverage, Score};

use super::read::{measured_details, published_evidence};
use crate::context::Context;
use crate::model::actors::OPERATOR;
use crate::model::assessment::adjustments;
use crate::model::wire;
use crate::store::LogEntry;
use crate::{Error, Result, store};

/// Every key that it has had, oldest first.
pub async fn keys(cx: &Context) -> Result<KeySet> {
    secret_key(cx).await?;
    Ok(KeySet { keys: store::keys::all(cx.db()).await? })
}

/// Signs with a new key from now on, and gives its id. What the old one signed stands.
pub async fn rotate_key(cx: &Context) -> Result<String> {
    let mut tx = cx.begin().await?;
    if let Some(old) = store::keys::active(tx.db()).await? {
        store::keys::withdraw(&mut tx, &old.id(), KeyStatus::Retired).await?;
    }
    let id = store::keys::create(&mut tx).await?.id();
    LogEntry::new(OPERATOR, format!("made the signing key {id}")).record(&mut tx, None).await?;
    cx.commit(tx).await.map(|()| id)
}

/// Disowns all that a key has signed. If it was the active one, a new one takes its place.
pub async fn revoke_key(cx: &Context, id: &str) -> Result<()> {
    let mut tx = cx.begin().await?;
    store::keys::withdraw(&mut tx, id, KeyStatus::Revoked).await?;
    LogEntry::new(OPERATOR, format!("revoked the signing key {id}")).record(&mut tx, None).await?;
    cx.commit(tx).await
}

/// The signed score of a published version, with its evidence.
pub async fn bundle(cx: &Context, id: Uuid, version: Option<&str>) -> Result<Bundle> {
    let release = measured_details(cx, id, version).await?.release;
    // `verify` reads only what is signed, so it would pass its gate.
    if let Some(removal) = release.removal() {
        return Err(Error::Conflict(format!("its score is no longer signed. {removal}")));
    }
    let score = release.score.clone().ok_or_else(|| Error::Ungraded(release.reason.clone()))?;
    let (mut evidence, mut digests) = (Vec::new(), Vec::new());
    for run in release.counted() {
        let stored = published_evidence(cx, run.evaluation_id).await?.2;
        let observed = Run::of(&stored).map_err(Error::internal)?;
        digests.push(RunDigest { evaluation_id: run.evaluation_id, sha256: observed.sha256() });
        evidence.push(observed);
    }
    let wire::Coverage { judged, total, provisional, verified } = score.coverage;
    let claim = Claim {
        entry_id: id,
        version: release.version,
        purl: release.purl,
        digest: release.digest,
        coverage: Coverage { judged, total, provisional, verified },
        computed_at: score.last_computed_at,
        score: measured(score),
        rulings: adjustments(&release.rulings),
        evidence: digests,
    };
    let envelope = claim.sign(&secret_key(cx).await?).map_err(Error::internal)?;
    Ok(Bundle { format: BUNDLE_FORMAT.to_owned(), envelope, evidence })
}

/// The first key is made on first use. Writers take turns, so all processes get the same one.
async fn secret_key(cx: &Context) -> Result<SecretKey> {
    if let Some(key) = store::keys::active(cx.db()).await? {
        return Ok(key);
    }
    let mut tx = cx.begin().await?;
    let key = match store::keys::active(tx.db()).await? {
        Some(key) => key,
        None => store::keys::create(&mut tx).await?,
    };
    cx.commit(tx).await.map(|()| key)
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
