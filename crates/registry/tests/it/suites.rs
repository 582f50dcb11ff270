//! A grade under a later suite supersedes the earlier ones.

use serde_json::{Value, json};
use verdict_registry::operator::State;
use verdict_registry::wire::Decision;
use verdict_registry::{Error, Uuid};

use crate::evidence::{dangerous, does_not_start, flag, good, needs_a_key, report, with};
use crate::harness::{App, days};

on_both_databases!(
    a_later_suite_supersedes_and_the_log_says_so,
    a_failing_grade_supersedes_only_once_it_is_disclosed,
    a_published_high_flag_outlives_its_suite,
    a_suite_that_is_not_known_is_refused,
);

const NOTES: &str = "npm:notes@1.0.0";
const V1: &str = "1.0.0";

fn today(evaluation: Value) -> Value {
    with(evaluation, "suite", json!(2))
}

fn verified() -> Value {
    let mut evaluation = today(with(good(), "reliability", json!(100)));
    evaluation["tools"][0]["verified"] = json!(true);
    evaluation
}

/// The served score, which its signed evidence must give too.
async fn score(app: &App, id: Uuid) -> Value {
    let bundle = app.registry.bundle(id, None).await.unwrap();
    let signed = json!(bundle.verify(&app.registry.keys().await.unwrap()).unwrap().report);
    let score = app.get(&format!("/api/scores/{id}")).await.json();
    for field in ["composite", "confidence", "suite"] {
        assert_eq!(score[field], signed["score"][field], "{field}");
    }
    assert_eq!(score["coverage"], signed["coverage"]);
    score
}

async fn times_logged(app: &App, id: Uuid) -> usize {
    let acts = app.registry.log(id).await.unwrap().acts;
    acts.iter().filter(|act| act.did.starts_with("superseded evaluation")).count()
}

async fn a_later_suite_supersedes_and_the_log_says_so(app: App) {
    let id = app.evaluated(NOTES, good()).await;
    let (first, page) = (score(&app, id).await, format!("/entries/{id}"));
    let signed_then = app.registry.bundle(id, None).await.unwrap();
    app.evaluated(NOTES, today(needs_a_key())).await;
    assert_eq!(score(&app, id).await["composite"], first["composite"]);
    assert_eq!(times_logged(&app, id).await, 0);
    assert!(app.get("/").await.text.contains("earlier tests"));

    app.add(NOTES).await;
    let later = app.work(verified()).await;
    let now = score(&app, id).await;
    assert_eq!(
        json!([now["composite"], now["confidence"], now["suite"], now["coverage"]["verified"]]),
        json!([99.6, 0.5, 2, 1])
    );
    for path in ["/", &page] {
        assert!(app.get(path).await.text.contains("judged · 1 verified"), "{path}");
    }
    assert!(app.get(&page).await.text.contains(">superseded<"));
    signed_then.verify(&app.registry.keys().await.unwrap()).unwrap();
    // The released type still reads it.
    assert_eq!(app.registry.score(id, None).await.unwrap().composite, 99.6);

    // A worker that has not been upgraded changes nothing.
    app.evaluated(NOTES, good()).await;
    assert_eq!(score(&app, id).await["confidence"], 0.5);
    assert_eq!(times_logged(&app, id).await, 2);

    app.registry.void(&app.reviewer().await, later, "The machine was at fault.").await.unwrap();
    let back = score(&app, id).await;
    assert_eq!((&back["composite"], &back["suite"]), (&first["composite"], &Value::Null));
}

async fn a_failing_grade_supersedes_only_once_it_is_disclosed(app: App) {
    let id = app.evaluated(NOTES, good()).await;
    let before = score(&app, id).await;
    app.evaluated(NOTES, today(does_not_start())).await;
    assert_eq!(app.state(id).await, State::Held);
    assert_eq!((score(&app, id).await, times_logged(&app, id).await), (before, 0));

    app.notify(&app.reviewer().await, id, V1).await;
    app.pass(days(15)).await;
    assert_eq!(score(&app, id).await["composite"], 42.5);
    assert_eq!(times_logged(&app, id).await, 1);
}

async fn a_published_high_flag_outlives_its_suite(app: App) {
    let reviewer = app.reviewer().await;
    let suspect = with(good(), "flags", json!([flag("hidden-instructions", "medium", &["run"])]));
    for (target, evaluation, check) in [
        (NOTES, dangerous(), "command-execution"),
        ("npm:other@1.0.0", suspect, "hidden-instructions"),
    ] {
        let id = app.evaluated(target, evaluation).await;
        let rule =
            |decision| app.registry.rule_on_flag(&reviewer, id, V1, check, decision, "Seen.");
        if target != NOTES {
            rule(Decision::ConfirmHigh).await.unwrap();
        }
        app.notify(&reviewer, id, V1).await;
        app.pass(days(15)).await;
        app.evaluated(target, verified()).await;
        let now = score(&app, id).await;
        assert_eq!(
            json!([now["composite"], now["sub_scores"]["reliability"], now["suite"]]),
            json!([40.0, 100.0, 2])
        );
        assert!(now["warning"].is_string());
        assert!(app.get(&format!("/entries/{id}")).await.text.contains(check));

        rule(Decision::Dismiss).await.unwrap();
        assert_eq!(score(&app, id).await["composite"], 99.6);
    }
}

async fn a_suite_that_is_not_known_is_refused(app: App) {
    app.add(NOTES).await;
    let job = app.registry.claim_next().await.unwrap().unwrap();
    let report = report(&NOTES.parse().unwrap(), with(good(), "suite", json!(99)));
    let refusal = app.registry.complete(job.id, &job.lease, report).await;
    assert!(matches!(refusal, Err(Error::Invalid(why)) if why.contains("suite")));
}
