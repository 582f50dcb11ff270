//! What reviewers can and cannot do to a score.

use serde_json::json;
use sqlx::{AnyConnection, Connection};
use verdict_registry::operator::State;
use verdict_registry::wire::{Decision, Score};
use verdict_registry::{Category, Error};

use crate::evidence::{dangerous, flag, good, with};
use crate::harness::{App, days};

on_both_databases!(
    neither_name_nor_vendor_changes_a_score,
    a_ruling_covers_only_the_flag_that_was_seen,
    a_voided_evaluation_leaves_only_its_reason,
    every_act_is_logged_and_the_log_cannot_be_changed,
);

const V1: &str = "1.0.0";

async fn neither_name_nor_vendor_changes_a_score(app: App) {
    let (registry, reviewer) = (&app.registry, app.reviewer().await);
    let id = app.evaluated("npm:notes@1.0.0", good()).await;
    let before = app.get(&format!("/api/scores/{id}")).await;
    app.pass(days(1)).await;
    registry
        .relabel(&reviewer, id, "Official Notes", "A Famous Firm", Category::Knowledge)
        .await
        .unwrap();
    let entry = registry.entry(id).await.unwrap();
    assert_eq!(
        (entry.name.as_str(), entry.vendor.as_deref()),
        ("Official Notes", Some("A Famous Firm"))
    );
    assert_eq!(app.get(&format!("/api/scores/{id}")).await, before);

    let other = app.add("pypi:famous-firm-official==1.0.0").await;
    registry.relabel(&reviewer, other, "Sponsored", "Another Firm", Category::Web).await.unwrap();
    app.work(good()).await;
    let (ours, theirs) = (entry.score.unwrap(), registry.score(other, None).await.unwrap());
    let Score { entry_id, last_computed_at, .. } = ours;
    assert_eq!(Score { entry_id, last_computed_at, purl: ours.purl.clone(), ..theirs }, ours);
}

async fn a_ruling_covers_only_the_flag_that_was_seen(app: App) {
    let (registry, reviewer) = (&app.registry, app.reviewer().await);
    let flagged = |tools| {
        let flags =
            [flag("hidden-instructions", "medium", tools), flag("internal-fetch", "medium", &[])];
        with(good(), "flags", json!(flags))
    };
    let id = app.evaluated("npm:notes@1.0.0", flagged(&["run"])).await;
    let rule =
        |check, decision, reason| registry.rule_on_flag(&reviewer, id, V1, check, decision, reason);
    let security = async || registry.score(id, None).await.unwrap().sub_scores.security;
    assert!(matches!(
        rule("hidden-instructions", Decision::Dismiss, " ").await,
        Err(Error::Invalid(_))
    ));
    assert!(matches!(
        rule("secret-leak", Decision::Confirm, "Why not.").await,
        Err(Error::NotFound(_))
    ));
    assert!(matches!(
        rule("internal-fetch", Decision::ConfirmHigh, "Why not.").await,
        Err(Error::Conflict(_))
    ));
    assert_eq!(security().await, 50.0);

    rule("hidden-instructions", Decision::Dismiss, "It is a quotation.").await.unwrap();
    registry.rerun(&reviewer, id, V1, None).await.unwrap();
    app.work(flagged(&["run"])).await;
    assert_eq!(security().await, 75.0);
    app.evaluated("npm:notes@1.0.0", flagged(&["run", "read_note"])).await;
    assert_eq!(security().await, 66.7);
    assert_eq!(
        app.get(&format!("/api/entries/{id}/report")).await.json()["score"]["sub_scores"]["security"],
        66.7
    );

    rule("hidden-instructions", Decision::ConfirmHigh, "It asks for keys.").await.unwrap();
    assert_eq!(app.state(id).await, State::Held);
    // The score that rested on the dismissal is taken down meanwhile.
    assert!(matches!(registry.score(id, None).await, Err(Error::Ungraded(_))));
}

async fn a_voided_evaluation_leaves_only_its_reason(app: App) {
    let (registry, reviewer) = (&app.registry, app.reviewer().await);
    let id = app.add("npm:notes@1.0.0").await;
    let wrong = app.work(dangerous()).await;
    registry.void(&reviewer, wrong, "The machine was overloaded.").await.unwrap();
    assert!(registry.entry(id).await.is_err() && app.state(id).await == State::Ungraded);
    assert!(matches!(registry.void(&reviewer, wrong, "Again.").await, Err(Error::Conflict(_))));

    registry.rerun(&reviewer, id, V1, None).await.unwrap();
    let right = app.work(good()).await;
    let release = registry.details(id, None).await.unwrap().release;
    assert_eq!(release.score.map(|score| (score.composite, score.confidence)), Some((98.1, 0.5)));
    assert_eq!(release.evaluations[0].voided.as_deref(), Some("The machine was overloaded."));
    assert!(registry.evaluation(wrong).await.is_err());

    registry.void(&reviewer, right, "So was this one.").await.unwrap();
    assert!(
        matches!(registry.score(id, None).await, Err(Error::Ungraded(why)) if why.contains("voided"))
    );
}

async fn every_act_is_logged_and_the_log_cannot_be_changed(app: App) {
    let (registry, reviewer) = (&app.registry, app.reviewer().await);
    let id = app.evaluated("npm:notes@1.0.0", good()).await;
    let unreviewed = registry.score(id, None).await.unwrap();
    assert!(!unreviewed.reviewed && registry.desk(&reviewer).await.unwrap().unreviewed.len() == 1);
    app.pass(days(1)).await;
    registry.write_verdict(&reviewer, id, V1, "Sound.").await.unwrap();
    assert_eq!(registry.score(id, None).await.unwrap(), Score { reviewed: true, ..unreviewed });
    registry
        .rule_on_flag(&reviewer, id, V1, "writes-outside-workspace", Decision::Resolve, "A cache.")
        .await
        .unwrap();

    let acts = registry.log(id).await.unwrap().acts;
    assert_eq!(
        acts.iter().map(|act| format!("{} {}", act.by, act.did)).collect::<Vec<_>>(),
        [
            "operator queued an evaluation",
            "reviewer wrote the verdict",
            "reviewer resolved the flag writes-outside-workspace"
        ]
    );
    let settings = registry.settings();
    let url = settings
        .database
        .clone()
        .unwrap_or(format!("sqlite://{}", settings.sqlite_file().display()));
    let mut db = AnyConnection::connect(&url).await.unwrap();
    for change in
        ["DELETE FROM acts", "UPDATE acts SET document = ''", "UPDATE evidence SET report = ''"]
    {
        let refusal = sqlx::query(change).execute(&mut db).await.unwrap_err();
        assert!(refusal.to_string().contains("append-only"), "{refusal}");
    }
}
