//! The DSSE envelope.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use super::{KeySet, Rejection, SecretKey};

const PAYLOAD_TYPE: &str = "application/vnd.in-toto+json";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Envelope {
    payload_type: String,
    payload: String,
    signatures: Vec<Signature>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Signature {
    keyid: String,
    sig: String,
}

impl Envelope {
    pub(super) fn seal(payload: &[u8], key: &SecretKey) -> Self {
        let sig = key.sign(&signed_bytes(PAYLOAD_TYPE, payload));
        Self {
            payload_type: PAYLOAD_TYPE.to_owned(),
            payload: BASE64_STANDARD.encode(payload),
            signatures: vec![Signature { keyid: key.id(), sig }],
        }
    }

    /// The payload, and the id of a trusted key that signed it.
    pub(super) fn open(&self, trusted: &KeySet) -> Result<(Vec<u8>, &str), Rejection> {
        if self.payload_type != PAYLOAD_TYPE {
            return Err(Rejection::malformed("its payload is not an in-toto statement"));
        }
        let payload = BASE64_STANDARD.decode(&self.payload).map_err(|_| Rejection::BadSignature)?;
        let message = signed_bytes(&self.payload_type, &payload);
        let mut rejection = Rejection::malformed("it has no signature");
        for Signature { keyid, sig } in &self.signatures {
            match trusted.check(keyid, &message, sig) {
                Ok(()) => return Ok((payload, keyid)),
                Err(why) => rejection = why,
            }
        }
        Err(rejection)
    }
}

/// DSSE's pre-authentication encoding.
fn signed_bytes(kind: &str, payload: &[u8]) -> Vec<u8> {
    [format!("DSSEv1 {} {kind} {} ", kind.len(), payload.len()).as_bytes(), payload].concat()
}

#[test]
fn the_signed_bytes_are_those_of_the_specification() {
    assert_eq!(
        signed_bytes("http://example.com/HelloWorld", b"hello world"),
        b"DSSEv1 29 http://example.com/HelloWorld 11 hello world"
    );
}
