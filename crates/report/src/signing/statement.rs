//! The in-toto statement, whose predicate is a score.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256, Sha384, Sha512};
use uuid::Uuid;
use verdict_method::Score;

use super::{Envelope, Rejection, SecretKey};
use crate::{Adjustment, Coverage};

const STATEMENT_TYPE: &str = "https://in-toto.io/Statement/v1";
const PREDICATE_TYPE: &str = "urn:mcp-verdict:score:v1";

/// What a registry puts its name to.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub entry_id: Uuid,
    pub version: String,
    /// Null for a remote server, as is the digest.
    pub purl: Option<String>,
    /// Of the package's archive, in Subresource Integrity form.
    pub digest: Option<String>,
    pub score: Score,
    pub coverage: Coverage,
    pub computed_at: Timestamp,
    pub rulings: Vec<Adjustment>,
    /// Oldest first.
    pub evidence: Vec<RunDigest>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunDigest {
    pub evaluation_id: Uuid,
    pub sha256: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Statement<P> {
    #[serde(rename = "_type")]
    kind: String,
    subject: Vec<Resource>,
    predicate_type: String,
    predicate: P,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Resource {
    name: String,
    digest: BTreeMap<String, String>,
}

impl Claim {
    /// The same claim and key always give the same envelope.
    pub fn sign(&self, key: &SecretKey) -> serde_json::Result<Envelope> {
        let statement = Statement {
            kind: STATEMENT_TYPE.to_owned(),
            subject: self.subjects(),
            predicate_type: PREDICATE_TYPE.to_owned(),
            predicate: self,
        };
        Ok(Envelope::seal(&serde_json::to_vec(&statement)?, key))
    }

    pub(super) fn read(payload: &[u8]) -> Result<Self, Rejection> {
        let statement: Statement<Self> =
            serde_json::from_slice(payload).map_err(Rejection::malformed)?;
        if statement.kind != STATEMENT_TYPE || statement.predicate_type != PREDICATE_TYPE {
            return Err(Rejection::malformed("its statement is of another type"));
        }
        if statement.subject != statement.predicate.subjects() {
            return Err(Rejection::Unfounded("subject"));
        }
        Ok(statement.predicate)
    }

    /// Checks that `archive` is the very file that was scored.
    pub fn covers(&self, archive: &[u8]) -> Result<(), Rejection> {
        let digests = self.package_digests();
        let matches = |(algorithm, signed): (&String, &String)| match algorithm.as_str() {
            "sha256" => Some(hex::encode(Sha256::digest(archive)) == *signed),
            "sha384" => Some(hex::encode(Sha384::digest(archive)) == *signed),
            "sha512" => Some(hex::encode(Sha512::digest(archive)) == *signed),
            _ => None,
        };
        match digests.iter().find_map(matches) {
            Some(true) => Ok(()),
            Some(false) => Err(Rejection::OtherPackage),
            None => Err(Rejection::NoPackageDigest),
        }
    }

    /// The package, if it has a digest, and then each run.
    fn subjects(&self) -> Vec<Resource> {
        let package =
            self.purl.clone().map(|name| Resource { name, digest: self.package_digests() });
        let runs = self.evidence.iter().map(|run| Resource {
            name: run.evaluation_id.urn().to_string(),
            digest: [("sha256".to_owned(), run.sha256.clone())].into(),
        });
        package.into_iter().filter(|package| !package.digest.is_empty()).chain(runs).collect()
    }

    /// In hex, by algorithm, as in-toto writes them.
    fn package_digests(&self) -> BTreeMap<String, String> {
        let in_hex = |integrity: &str| {
            let (algorithm, value) = integrity.split_once('-')?;
            Some((algorithm.to_owned(), hex::encode(BASE64_STANDARD.decode(value).ok()?)))
        };
        self.digest.iter().flat_map(|all| all.split_whitespace()).filter_map(in_hex).collect()
    }
}
