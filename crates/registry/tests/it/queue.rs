//! Claims, leases and results.

use jiff::SignedDuration;
use serde_json::json;
use verdict_registry::operator::{STARTER_LIST, Starter, State};
use verdict_registry::queue::Trouble;
use verdict_registry::{Error, Limits};

use crate::evidence::{dangerous, good, needs_a_key, report, with};
use crate::harness::{App, days};

on_both_databases!(
    a_silent_worker_s_job_is_done_again_and_counted_once,
    competing_workers_never_share_a_job,
    a_worker_s_trouble_never_becomes_a_score,
    only_the_evidence_of_a_report_is_believed,
    the_starter_list_is_added_once,
);

async fn a_silent_worker_s_job_is_done_again_and_counted_once(app: App) {
    let registry = &app.registry;
    let id = app.add("npm:notes@1.0.0").await;
    assert_eq!((app.add("pkg:npm/notes@1.0.0").await, app.state(id).await), (id, State::Queued));
    let first = registry.claim_next().await.unwrap().unwrap();
    let almost = Limits::DEFAULT.lease - SignedDuration::from_secs(1);
    app.pass(almost).await;
    registry.renew(first.id, &first.lease).await.unwrap();
    app.pass(almost).await;
    assert_eq!((registry.claim_next().await.unwrap(), app.state(id).await), (None, State::Running));

    app.pass(Limits::DEFAULT.lease).await;
    let second = registry.claim(first.id, None).await.unwrap().unwrap();
    let complete = |lease| registry.complete(first.id, lease, report(&first.launch.target, good()));
    assert!(matches!(complete(&first.lease).await, Err(Error::Conflict(_))));
    complete(&second.lease).await.unwrap();
    assert!(matches!(complete(&second.lease).await, Err(Error::Conflict(_))));
    assert_eq!(registry.claim(first.id, None).await.unwrap(), None);
    assert_eq!(
        (registry.score(id, None).await.unwrap().confidence, app.state(id).await),
        (0.5, State::Published)
    );
}

async fn competing_workers_never_share_a_job(app: App) {
    for _ in 0..2 {
        app.add("npm:notes@1.0.0").await;
    }
    for n in 1..12 {
        app.add(&format!("npm:notes@1.0.{n}")).await;
    }
    let drain = async || {
        let (registry, mut done) = (app.beside(|_| {}).await.registry, 0);
        while let Some(job) = registry.claim_next().await.unwrap() {
            registry
                .complete(job.id, &job.lease, report(&job.launch.target, good()))
                .await
                .unwrap();
            done += 1;
        }
        done
    };
    let (a, b, c) = tokio::join!(drain(), drain(), drain());
    assert_eq!(a + b + c, 12);
    assert_eq!(app.get("/api/scores?purl=npm:notes").await.json()["version"], "1.0.11");
}

async fn a_worker_s_trouble_never_becomes_a_score(app: App) {
    let (registry, reviewer) = (&app.registry, app.reviewer().await);
    let passing = Trouble::Passing("no sandbox\0".into());
    for (name, trouble, attempts) in [
        ("outage", Some(passing), Limits::DEFAULT.evaluation_attempts),
        ("deadly", None, Limits::DEFAULT.evaluation_attempts),
        ("absent", Some(Trouble::Lasting("no such package".into())), 1),
    ] {
        let id = app.add(&format!("npm:{name}@1.0.0")).await;
        let job = registry.claim_next().await.unwrap().unwrap();
        registry.abandon(job.id, &job.lease, &Trouble::Interrupted).await.unwrap();
        let mut made = 0;
        while let Some(job) = registry.claim_next().await.unwrap() {
            made += 1;
            if let Some(trouble) = &trouble {
                registry.abandon(job.id, &job.lease, trouble).await.unwrap();
            }
            assert_eq!(registry.claim_next().await.unwrap(), None);
            app.pass(days(1)).await;
        }
        assert_eq!((made, app.state(id).await), (attempts, State::Ungraded), "{name}");
        assert!(matches!(registry.entry(id).await, Err(Error::NotFound(_))));
    }
    let given_up = registry.desk(&reviewer).await.unwrap().given_up;
    let reason = given_up[1].trouble.as_deref();
    assert_eq!(
        reason,
        Some("the limit of 5 attempts is reached; in the last, the worker vanished")
    );
    assert!(given_up[0].trouble.as_ref().unwrap().starts_with("the limit of 5 attempts"));
    assert_eq!(given_up[2].trouble.as_deref(), Some("no such package"));
    registry.retry(&reviewer, given_up[0].evaluation_id).await.unwrap();
    app.work(needs_a_key()).await;
    assert_eq!(registry.list().await.unwrap()[0].reason.as_deref(), Some("It needs a key."));
}

async fn only_the_evidence_of_a_report_is_believed(app: App) {
    let registry = &app.registry;
    let id = app.add("npm:notes@1.0.0").await;
    let job = registry.claim_next().await.unwrap().unwrap();
    let of = |evaluation| report(&job.launch.target, evaluation);
    let mut excused = dangerous();
    excused["flags"][0]["resolved"] = json!(true);
    let mut doubled = of(good());
    doubled.evaluations.push(doubled.evaluations[0].clone());
    for false_report in [
        report(&"npm:other@1.0.0".parse().unwrap(), good()),
        report(&"npm:notes@2.0.0".parse().unwrap(), good()),
        of(with(good(), "reliability", json!(101))),
        of(with(good(), "tools", json!([{"name": "run", "outcome": "broken"}]))),
        of(with(needs_a_key(), "functional", json!("fail"))),
        of(excused),
        doubled,
    ] {
        assert!(matches!(
            registry.complete(job.id, &job.lease, false_report).await,
            Err(Error::Invalid(_))
        ));
    }
    let mut flattering = of(with(good(), "reliability", json!(50)));
    flattering.score = of(good()).score;
    registry.complete(job.id, &job.lease, flattering).await.unwrap();
    assert_eq!(registry.score(id, None).await.unwrap().composite, 84.6);
}

async fn the_starter_list_is_added_once(app: App) {
    let servers: Vec<Starter> = serde_json::from_str(STARTER_LIST).unwrap();
    assert_eq!(app.registry.add_new(&servers).await.unwrap().len(), servers.len());
    assert!(app.registry.add_new(&servers).await.unwrap().is_empty());
    assert_eq!(app.registry.claim_next().await.unwrap().unwrap().launch, servers[0].launch);
}
