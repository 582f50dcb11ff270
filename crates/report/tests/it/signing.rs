//! Signed scores, without a registry.

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use serde_json::{Value, json};
use uuid::Uuid;
use verdict_report::signing::*;
use verdict_report::{Adjusted, Adjustment, Grade, Report, Subject};

/// Of the archive `abc`.
const DIGEST: &str = "sha256-ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0=";

fn key() -> SecretKey {
    SecretKey::from_seed(&[7; 32])
}

fn trusting(status: KeyStatus) -> KeySet {
    KeySet { keys: vec![PublicKey { status, ..key().public(Timestamp::UNIX_EPOCH) }] }
}

/// An F whose flag was dismissed, signed after `change`.
fn bundle(change: impl FnOnce(&mut Claim)) -> Bundle {
    let subject = Subject {
        target: "npm:notes@1.0.0".into(),
        version: Some("1.0.0".into()),
        purl: Some("pkg:npm/notes@1.0.0".into()),
        digest: Some(DIGEST.into()),
        ..Subject::default()
    };
    let flag = json!({"check": "secret-leak", "severity": "high", "resolved": false, "tools": []});
    let evaluation =
        json!({"functional": "pass", "reliability": 95, "latency_ms": 9, "flags": [flag]});
    let evaluations = vec![serde_json::from_value(evaluation).unwrap()];
    let stored = Report::new(subject, Default::default(), evaluations, Timestamp::UNIX_EPOCH);
    let run = Run::of(&serde_json::to_string(&stored).unwrap()).unwrap();
    let rulings = vec![Adjustment {
        check: "secret-leak".into(),
        tools: vec![],
        becomes: Adjusted::Resolved,
    }];
    let report = Report::combine(vec![stored], &rulings);
    let mut claim = Claim {
        entry_id: Uuid::new_v5(&Uuid::NAMESPACE_URL, b"pkg:npm/notes"),
        version: "1.0.0".into(),
        purl: report.subject.purl,
        digest: report.subject.digest,
        score: report.score.unwrap(),
        coverage: report.coverage,
        computed_at: Timestamp::UNIX_EPOCH,
        rulings,
        evidence: vec![RunDigest { evaluation_id: Uuid::nil(), sha256: run.sha256() }],
    };
    change(&mut claim);
    let envelope = claim.sign(&key()).unwrap();
    Bundle { format: BUNDLE_FORMAT.into(), envelope, evidence: vec![run] }
}

#[test]
fn the_statement_is_bound_to_the_package_and_the_evidence() {
    let bundle = bundle(|_| {});
    let Verified { claim, report, .. } = bundle.verify(&trusting(KeyStatus::Active)).unwrap();
    assert_eq!((claim.score.grade, report.score.unwrap().composite), (Grade::A, 98.5));
    assert_eq!(claim.covers(b"abc"), Ok(()));
    assert_eq!(claim.covers(b"abd"), Err(Rejection::OtherPackage));

    let payload = BASE64_STANDARD.decode(json!(bundle.envelope)["payload"].as_str().unwrap());
    let statement: Value = serde_json::from_slice(&payload.unwrap()).unwrap();
    assert_eq!(statement["_type"], "https://in-toto.io/Statement/v1");
    assert_eq!(
        statement["subject"],
        json!([
            {"name": "pkg:npm/notes@1.0.0",
             "digest": {"sha256": "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"}},
            {"name": Uuid::nil().urn().to_string(), "digest": {"sha256": bundle.evidence[0].sha256()}},
        ])
    );
    assert_eq!(json!(bundle.evidence[0]).get("score"), None, "the overturned F is not in it");
}

#[test]
fn a_change_to_any_byte_fails() {
    let (text, trusted) =
        (serde_json::to_vec(&bundle(|_| {})).unwrap(), trusting(KeyStatus::Active));
    let passes = |text: &[u8]| {
        serde_json::from_slice::<Bundle>(text).is_ok_and(|bundle| bundle.verify(&trusted).is_ok())
    };
    assert!(passes(&text));
    for at in 0..text.len() {
        let mut changed = text.clone();
        changed[at] ^= 1;
        assert!(!passes(&changed), "byte {at} of {}", String::from_utf8_lossy(&changed));
    }
}

#[test]
fn a_true_signature_on_a_false_claim_fails() {
    type Lie = fn(&mut Claim);
    let lies: [(&str, Lie); 6] = [
        ("score", |claim| claim.score.composite = 99.0),
        ("score", |claim| claim.rulings.clear()),
        ("coverage", |claim| claim.coverage.judged = 9),
        ("package", |claim| claim.digest = Some("sha512-AAAA".into())),
        ("entry", |claim| claim.entry_id = Uuid::nil()),
        ("entry", |claim| claim.version = "2.0.0".into()),
    ];
    for (fact, lie) in lies {
        assert_eq!(
            bundle(lie).verify(&trusting(KeyStatus::Active)),
            Err(Rejection::Unfounded(fact))
        );
    }
}

#[test]
fn only_a_trusted_key_that_was_never_revoked_counts() {
    let (bundle, id) = (bundle(|_| {}), key().id());
    assert_eq!(bundle.verify(&trusting(KeyStatus::Retired)).unwrap().keyid, id);

    let both = [trusting(KeyStatus::Active).keys, trusting(KeyStatus::Revoked).keys].concat();
    assert_eq!(bundle.verify(&KeySet { keys: both }), Err(Rejection::RevokedKey(id.clone())));

    let other = SecretKey::from_seed(&[8; 32]).public(Timestamp::UNIX_EPOCH);
    let mislabelled = KeySet { keys: vec![PublicKey { keyid: id.clone(), ..other }] };
    assert_eq!(bundle.verify(&mislabelled), Err(Rejection::UnknownKey(id)));
}
