//! Signed scores: an in-toto statement in a DSSE envelope, with the evidence that it names.
//! `docs/signatures.md` describes the format.

mod bundle;
mod envelope;
mod keys;
mod statement;

pub use bundle::{BUNDLE_FORMAT, Bundle, Run, Verified};
pub use envelope::Envelope;
pub use keys::{KeySet, KeyStatus, PublicKey, SecretKey};
pub use statement::{Claim, RunDigest};

use crate::visible;

const ID_CHARS: usize = 80;

/// Why a signed score is not to be believed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    #[error("it is signed by the key {}, which is not among those that you trust", visible(.0, ID_CHARS))]
    UnknownKey(String),
    #[error("it is signed by the key {}, which was revoked", visible(.0, ID_CHARS))]
    RevokedKey(String),
    #[error("its signature does not match its statement")]
    BadSignature,
    #[error("it is not a signed score that this version knows: {}", visible(.0, 300))]
    Malformed(String),
    #[error("its evidence is not what was signed")]
    OtherEvidence,
    #[error("the signed {0} does not follow from the evidence")]
    Unfounded(&'static str),
    #[error("the package is not the one that was scored")]
    OtherPackage,
    #[error("it names no digest of a kind that a package can be checked against")]
    NoPackageDigest,
}

impl Rejection {
    fn malformed(cause: impl ToString) -> Self {
        Self::Malformed(cause.to_string())
    }
}

fn sha256(bytes: &[u8]) -> String {
    hex::encode(<sha2::Sha256 as sha2::Digest>::digest(bytes))
}
