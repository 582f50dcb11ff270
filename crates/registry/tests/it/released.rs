//! A registry that 0.1.0 left with a case in every state carries on as it would have.
//!
//! `tests/released/cases-0.1.0.db` is that release's `admin backup`, made on 27 February 2026 by its
//! clock. Each entry is named for its state. Never change the file.

use std::collections::BTreeMap;
use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;
use sqlx::{AnyConnection, Connection};
use verdict_registry::disclosure::Stage;
use verdict_registry::mail::MailState;
use verdict_registry::{Target, Uuid};

use crate::evidence::{dangerous, does_not_start, good};
use crate::harness::{App, Database, days};

on_both_databases!(its_backup_is_restored_and_no_window_ends_earlier);

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released/cases-0.1.0.db");
const V1: &str = "1.0.0";

async fn its_backup_is_restored_and_no_window_ends_earlier(app: App) {
    app.registry.restore(Path::new(FILE)).await.unwrap();
    carry_on(&app).await;
}

#[tokio::test]
async fn it_opens_in_place_and_no_window_ends_earlier() {
    let (first, folder) = (App::new(Database::Sqlite).await, tempfile::tempdir().unwrap());
    std::fs::copy(FILE, folder.path().join("registry.db")).unwrap();
    carry_on(&first.beside(|settings| settings.data = folder.path().to_owned()).await).await;
}

fn id(name: &str) -> Uuid {
    format!("npm:{name}").parse::<Target>().unwrap().entry_id()
}

/// Each case's disclosure, as 0.1.0 stored it.
async fn stored() -> BTreeMap<String, Value> {
    let mut db = AnyConnection::connect(&format!("sqlite://{FILE}?immutable=1")).await.unwrap();
    let select =
        "SELECT name, docket FROM versions JOIN entries ON id = entry_id WHERE version = '1.0.0'";
    let rows: Vec<(String, String)> = sqlx::query_as(select).fetch_all(&mut db).await.unwrap();
    let disclosure = |json: &str| serde_json::from_str::<Value>(json).unwrap()["disclosure"].take();
    rows.into_iter().map(|(name, json)| (name, disclosure(&json))).collect()
}

async fn carry_on(app: &App) {
    let (registry, by, stored) = (&app.registry, app.reviewer().await, stored().await);
    assert_eq!(stored.len(), 17);
    let file = async |name: &str| registry.review_file(&by, id(name), Some(V1)).await.unwrap();
    let is_public = async |name: &str| registry.details(id(name), Some(V1)).await.is_ok();

    // It had queued reruns of what it had disclosed.
    while !registry.desk(&by).await.unwrap().unfinished.is_empty() {
        app.work(dangerous()).await;
    }
    // A rerun that finds the same again moves no case.
    for (name, before) in stored.iter().filter(|(name, _)| *name != "voided") {
        let (was_public, result) = (
            is_public(name).await,
            match name.as_str() {
                "clear" => good(),
                "short-window" => does_not_start(),
                _ => dangerous(),
            },
        );
        app.evaluated(&format!("npm:{name}@{V1}"), result).await;
        assert_eq!(
            &serde_json::to_value(file(name).await.case.disclosure).unwrap(),
            before,
            "{name}"
        );
        assert_eq!(is_public(name).await, was_public, "{name}");
    }

    for name in ["undelivered", "readdressed"] {
        let mail = file(name).await.mail;
        assert!(
            matches!(&mail[..], [one] if one.recipient == "keeper@example.org" && one.state != MailState::Delivered)
        );
        registry.record_delivery(&by, id(name), V1, "By hand.").await.unwrap();
    }
    registry.approve(&by, id("reworded"), V1, "keeper@example.org").await.unwrap();
    registry.tick().await.unwrap();
    registry.record_delivery(&by, id("reworded"), V1, "By hand.").await.unwrap();
    for name in ["disputed", "wants-time", "overdue"] {
        registry.rule_on_dispute(&by, id(name), V1, false, "No.").await.unwrap();
    }
    registry.tick().await.unwrap();
    assert!(is_public("overdue").await);

    let mut ends: BTreeMap<Timestamp, Vec<&str>> = BTreeMap::new();
    for (name, before) in &stored {
        if let Stage::Window { ends_at } = file(name).await.case.disclosure.stage {
            let promised = before["promised"].as_str().map(|date| date.parse().unwrap());
            assert_eq!(ends_at, promised.unwrap_or(registry.now() + days(14)), "{name}");
            ends.entry(ends_at).or_default().push(name);
        }
    }
    assert_eq!(ends.values().flatten().count(), 9);
    for (end, names) in ends {
        let second = SignedDuration::from_secs(1);
        for (time, expected) in
            [(end.duration_since(registry.now()) - second, false), (second, true)]
        {
            app.pass(time).await;
            for name in &names {
                assert_eq!(is_public(name).await, expected, "{name} at {}", registry.now());
            }
        }
    }
    assert!(!is_public("unapproved").await && !is_public("voided").await);
    assert_eq!(registry.score(id("fixed"), Some(V1)).await.unwrap().fixed_in.unwrap(), "1.0.1");
    assert!(registry.details(id("window"), None).await.unwrap().release.reply.is_some());
}
