//! Random ids and secrets. Only a secret's hash is stored.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use rand::RngExt;
use rand::rngs::StdRng;
use sha2::{Digest, Sha256};
use uuid::Uuid;

/// Random, so that no gap in a sequence tells of something unpublished.
pub fn id() -> Uuid {
    uuid::Builder::from_random_bytes(rand::make_rng::<StdRng>().random()).into_uuid()
}

pub fn secret() -> String {
    URL_SAFE_NO_PAD.encode(rand::make_rng::<StdRng>().random::<[u8; 32]>())
}

/// True that many times in a hundred, and not to be foreseen.
pub fn chance(percent: u8) -> bool {
    rand::make_rng::<StdRng>().random_range(0..100) < percent
}

pub fn hash(data: impl AsRef<[u8]>) -> String {
    URL_SAFE_NO_PAD.encode(Sha256::digest(data))
}

/// What the forms of a session carry, to show that they came from its own pages.
pub fn csrf(session: &str) -> String {
    hash(format!("csrf {session}"))
}

/// Compares hashes, so that the time taken says nothing of the secret.
pub fn matches(given: &str, secret: &str) -> bool {
    hash(given) == hash(secret)
}
