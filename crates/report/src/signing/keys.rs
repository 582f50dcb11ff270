//! Ed25519 keys, and the list of them that a registry serves.

use base64::prelude::{BASE64_STANDARD, Engine};
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Rejection, sha256};

const ALGORITHM: &str = "ed25519";
const ID_DIGITS: usize = 32;

pub struct SecretKey(SigningKey);

impl SecretKey {
    pub fn from_seed(seed: &[u8; 32]) -> Self {
        Self(SigningKey::from_bytes(seed))
    }

    pub fn id(&self) -> String {
        id_of(&self.0.verifying_key())
    }

    pub fn public(&self, created_at: Timestamp) -> PublicKey {
        PublicKey {
            keyid: self.id(),
            algorithm: ALGORITHM.to_owned(),
            public_key: BASE64_STANDARD.encode(self.0.verifying_key()),
            status: KeyStatus::Active,
            created_at,
        }
    }

    pub(super) fn sign(&self, message: &[u8]) -> String {
        BASE64_STANDARD.encode(self.0.sign(message).to_bytes())
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(expecting = "an object with `keys`")]
pub struct KeySet {
    pub keys: Vec<PublicKey>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PublicKey {
    /// The first half of the SHA-256 of the key's 32 bytes, in hex.
    pub keyid: String,
    pub algorithm: String,
    /// In base64.
    pub public_key: String,
    pub status: KeyStatus,
    pub created_at: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KeyStatus {
    Active,
    /// It signs no more, and what it signed stands.
    Retired,
    /// Nothing that it signed is to be believed.
    Revoked,
}

impl PublicKey {
    fn decoded(&self) -> Option<VerifyingKey> {
        let bytes = BASE64_STANDARD.decode(&self.public_key).ok()?.try_into().ok()?;
        VerifyingKey::from_bytes(&bytes).ok().filter(|_| self.algorithm == ALGORITHM)
    }
}

impl KeySet {
    /// A key is known by its bytes and not by its label, and one mention as revoked is enough.
    pub(super) fn check(&self, keyid: &str, message: &[u8], sig: &str) -> Result<(), Rejection> {
        let usable = self.keys.iter().filter_map(|key| Some((key.decoded()?, key.status)));
        let named: Vec<_> = usable.filter(|(key, _)| id_of(key) == keyid).collect();
        let (key, _) = named.first().ok_or_else(|| Rejection::UnknownKey(keyid.to_owned()))?;
        if named.iter().any(|(_, status)| *status == KeyStatus::Revoked) {
            return Err(Rejection::RevokedKey(keyid.to_owned()));
        }
        let bytes = BASE64_STANDARD.decode(sig).map_err(|_| Rejection::BadSignature)?;
        Signature::from_slice(&bytes)
            .and_then(|signature| key.verify_strict(message, &signature))
            .map_err(|_| Rejection::BadSignature)
    }
}

fn id_of(key: &VerifyingKey) -> String {
    sha256(key.as_bytes())[..ID_DIGITS].to_owned()
}
