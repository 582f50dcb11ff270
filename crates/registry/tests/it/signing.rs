//! Signed scores and keys, over HTTP.

use serde_json::json;
use verdict_registry::Uuid;
use verdict_registry::wire::Decision;
use verdict_report::signing::{Bundle, KeySet, KeyStatus, Rejection};

use crate::evidence::{dangerous, good, needs_a_key, with};
use crate::harness::App;

on_both_databases!(the_signature_follows_the_published_score, keys_are_shared_rotated_and_revoked);

async fn bundle(app: &App, id: Uuid) -> Bundle {
    serde_json::from_str(&app.get(&format!("/api/entries/{id}/bundle")).await.text).unwrap()
}

async fn keys(app: &App) -> KeySet {
    serde_json::from_str(&app.get("/api/keys").await.text).unwrap()
}

async fn the_signature_follows_the_published_score(app: App) {
    let id = app.evaluated("npm:@scope/notes@1.0.0", good()).await;
    let signed = async || {
        let claim = bundle(&app, id).await.verify(&keys(&app).await).unwrap().claim;
        (claim.score.composite, claim.evidence.len())
    };
    assert_eq!(signed().await, (98.1, 1));
    app.evaluated("npm:@scope/notes@1.0.0", with(good(), "reliability", json!(75))).await;
    assert_eq!(signed().await, (95.1, 2));

    let before = json!(bundle(&app, id).await);
    app.evaluated("npm:@scope/notes@1.0.0", dangerous()).await;
    assert_eq!(json!(bundle(&app, id).await), before, "a held run changes nothing");
    let envelope = app.get(&format!("/api/entries/{id}/attestation")).await.json();
    assert_eq!(envelope, before["envelope"]);

    let (by, check) = (app.reviewer().await, "command-execution");
    app.registry.rule_on_flag(&by, id, "1.0.0", check, Decision::Dismiss, "Wrong.").await.unwrap();
    assert_eq!(signed().await, (96.2, 3));
    assert!(!json!(bundle(&app, id).await).to_string().contains(r#""grade":"F""#));

    let ungraded = app.evaluated("npm:keyed@1.0.0", needs_a_key()).await;
    let reply = app.get(&format!("/api/entries/{ungraded}/bundle")).await;
    assert_eq!((reply.status, &reply.json()["error"]), (404, &json!("ungraded")));
}

async fn keys_are_shared_rotated_and_revoked(app: App) {
    let other = app.beside(|_| {}).await;
    let (first, second) = tokio::join!(keys(&app), keys(&other));
    assert_eq!((first.keys.len(), &first), (1, &second));
    let (old_id, id) = (&first.keys[0].keyid, app.evaluated("npm:notes@1.0.0", good()).await);
    let old = bundle(&app, id).await;

    let new_id = app.registry.rotate_key().await.unwrap();
    let rotated = keys(&other).await;
    assert_eq!(&old.verify(&rotated).unwrap().keyid, old_id);
    assert_eq!(bundle(&other, id).await.verify(&rotated).unwrap().keyid, new_id);

    for keyid in [old_id, &new_id] {
        app.registry.revoke_key(keyid).await.unwrap();
    }
    let revoked = keys(&other).await;
    let statuses: Vec<_> = revoked.keys.iter().map(|key| key.status).collect();
    assert_eq!(statuses, [KeyStatus::Revoked, KeyStatus::Revoked, KeyStatus::Active]);
    assert_eq!(old.verify(&revoked), Err(Rejection::RevokedKey(old_id.clone())));
    assert_eq!(bundle(&other, id).await.verify(&revoked).unwrap().keyid, revoked.keys[2].keyid);
    assert_eq!(app.registry.revoke_key("0").await.unwrap_err().to_string(), "there is no such key");
}
