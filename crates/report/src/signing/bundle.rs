//! A signed score together with its evidence, which is all that `verify` needs but the keys.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use uuid::Uuid;

use super::{Claim, Envelope, KeySet, Rejection, sha256};
use crate::{Evaluation, Report, Setup, Subject, parse_json};

pub const BUNDLE_FORMAT: &str = "mcp-verdict.bundle.v1";

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(expecting = "a bundle: an object with `format`, `envelope` and `evidence`")]
pub struct Bundle {
    pub format: String,
    pub envelope: Envelope,
    pub evidence: Vec<Run>,
}

/// What one run observed, byte for byte as it was stored.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Run(Box<RawValue>);

/// The part of a report that is not derived.
#[derive(Serialize, Deserialize)]
struct Observed<Time, Subject, Setup, Evaluations> {
    created_at: Time,
    subject: Subject,
    setup: Setup,
    evaluations: Evaluations,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Verified {
    pub keyid: String,
    pub claim: Claim,
    /// Made afresh from the evidence and the rulings.
    pub report: Report,
}

impl Run {
    /// Leaves out the report's own score and warning, which a ruling may have overturned.
    pub fn of(report_json: &str) -> serde_json::Result<Self> {
        let observed: Observed<&RawValue, &RawValue, &RawValue, &RawValue> =
            serde_json::from_str(report_json)?;
        to_raw_value(&observed).map(Self)
    }

    pub fn sha256(&self) -> String {
        sha256(self.0.get().as_bytes())
    }

    fn report(&self) -> Result<Report, Rejection> {
        let run: Observed<Timestamp, Subject, Setup, Vec<Evaluation>> =
            parse_json("its evidence", self.0.get()).map_err(Rejection::malformed)?;
        Ok(Report::new(run.subject, run.setup, run.evaluations, run.created_at))
    }
}

impl Bundle {
    /// Checks the signature, that the evidence is what was signed, and that it gives the score.
    pub fn verify(&self, trusted: &KeySet) -> Result<Verified, Rejection> {
        if self.format != BUNDLE_FORMAT {
            return Err(Rejection::Malformed(format!("its format is not `{BUNDLE_FORMAT}`")));
        }
        let (payload, keyid) = self.envelope.open(trusted)?;
        let claim = Claim::read(&payload)?;
        let signed = claim.evidence.iter().map(|run| run.sha256.clone());
        if !signed.eq(self.evidence.iter().map(Run::sha256)) {
            return Err(Rejection::OtherEvidence);
        }
        let method = &claim.score.methodology_version;
        if method != verdict_method::rules::METHODOLOGY_VERSION {
            return Err(Rejection::Malformed(format!("it was scored by the method `{method}`")));
        }
        let runs = self.evidence.iter().map(Run::report).collect::<Result<_, _>>()?;
        let report = Report::combine(runs, &claim.rulings);
        let subject = &report.subject;
        let entry = Uuid::new_v5(&Uuid::NAMESPACE_URL, subject.identity().as_bytes());
        let is_of_version = subject.version.as_deref().map(str::trim) == Some(&claim.version);
        let facts = [
            ("score", report.score.as_ref() == Some(&claim.score)),
            ("coverage", report.coverage == claim.coverage),
            ("package", subject.purl == claim.purl && subject.digest == claim.digest),
            // A remote server's URL and version are the registry's own spelling of them.
            ("entry", claim.purl.is_none() || (entry == claim.entry_id && is_of_version)),
        ];
        match facts.into_iter().find(|(_, holds)| !holds) {
            Some((fact, _)) => Err(Rejection::Unfounded(fact)),
            None => Ok(Verified { keyid: keyid.to_owned(), claim, report }),
        }
    }
}
