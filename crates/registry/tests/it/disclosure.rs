//! From a failing result to its publication.

use jiff::SignedDuration;
use serde_json::json;
use verdict_registry::Error;
use verdict_registry::disclosure::Stage;
use verdict_registry::operator::State;
use verdict_registry::wire::Decision;
use verdict_report::Grade;

use crate::evidence::{dangerous, does_not_start, flag, good, needs_a_key, with};
use crate::harness::{App, days};

on_both_databases!(
    each_kind_of_failure_is_held_for_its_window,
    nothing_is_published_until_approved_and_delivered,
    a_dispute_or_a_request_for_time_pauses_publication,
    a_verified_fix_resolves_the_flag,
    a_fix_before_delivery_does_not_publish_the_flaw,
    a_version_that_was_not_watched_proves_no_fix,
    the_log_tells_of_no_evaluation_that_is_held,
    a_new_finding_or_verdict_needs_a_new_notice,
    a_withdrawn_finding_takes_its_verdict_with_it,
    a_link_expires_and_can_be_replaced,
);

const SECOND: SignedDuration = SignedDuration::from_secs(1);
const V1: &str = "1.0.0";

async fn each_kind_of_failure_is_held_for_its_window(app: App) {
    let reviewer = app.reviewer().await;
    let mut documented = dangerous();
    documented["flags"][0]["by_design"] = json!(true);
    let mut poor = with(with(good(), "reliability", json!(0)), "latency_ms", json!(30_000));
    poor["flags"] = json!([flag("internal-fetch", "medium", &[])]);
    let mut half_broken =
        with(with(good(), "functional", json!("fail")), "reliability", json!(100));
    half_broken["tools"][0]["outcome"] = json!("broken");
    let unknown_danger = with(needs_a_key(), "flags", dangerous()["flags"].clone());

    for (name, evaluation, window, grade) in [
        ("exploitable", dangerous(), 14, Some(Grade::F)),
        ("documented", documented, 7, Some(Grade::F)),
        ("poor", poor, 7, Some(Grade::F)),
        ("half-broken", half_broken, 7, Some(Grade::D)),
        ("ungraded", unknown_danger, 14, None),
    ] {
        let id = app.evaluated(&format!("npm:{name}@{V1}"), evaluation).await;
        let link = app.notify(&reviewer, id, V1).await;
        app.registry.reply(&link, "Thank you.").await.unwrap();
        app.pass(days(window) - SECOND).await;
        assert!(
            app.state(id).await == State::Held && app.registry.entry(id).await.is_err(),
            "{name}"
        );
        app.pass(SECOND).await;
        let release = app.registry.details(id, None).await.unwrap().release;
        assert_eq!(release.score.map(|score| score.grade), grade, "{name}");
        assert_eq!(release.verdict.unwrap().text, "Do not install it.");
        assert_eq!(release.reply.unwrap().text, "Thank you.");
    }
}

async fn nothing_is_published_until_approved_and_delivered(app: App) {
    let (registry, reviewer) = (&app.registry, app.reviewer().await);
    let id = app.evaluated("npm:notes@1.0.0", does_not_start()).await;
    let approve = |email| registry.approve(&reviewer, id, V1, email);
    assert!(
        matches!(approve("keeper@example.org").await, Err(Error::Conflict(why)) if why.contains("verdict"))
    );
    assert!(matches!(
        registry.record_delivery(&reviewer, id, V1, "By hand.").await,
        Err(Error::Conflict(_))
    ));
    registry.write_verdict(&reviewer, id, V1, "It does not start.").await.unwrap();
    assert!(matches!(approve("a@b.org\nBcc: c@d.org").await, Err(Error::Invalid(_))));
    app.pass(days(100)).await;
    approve("keeper@example.org").await.unwrap();
    app.pass(days(100)).await;
    app.pass(days(100)).await;
    assert_eq!(app.state(id).await, State::Held);

    registry.record_delivery(&reviewer, id, V1, "By hand, to a secret address.").await.unwrap();
    app.pass(days(7)).await;
    let log = app.get(&format!("/api/entries/{id}/log")).await.text;
    assert!(
        log.contains("approved the result") && !log.contains("keeper@") && !log.contains("secret")
    );

    // What has been disclosed once is not held again.
    app.evaluated("npm:notes@1.0.0", does_not_start()).await;
    assert_eq!(registry.score(id, None).await.unwrap().confidence, 0.68);
}

async fn a_dispute_or_a_request_for_time_pauses_publication(app: App) {
    let (registry, reviewer) = (&app.registry, app.reviewer().await);
    let id = app.evaluated("npm:notes@1.0.0", dangerous()).await;
    let link = app.notify(&reviewer, id, V1).await;
    registry.ask_for_time(&link, "A fix is under way.").await.unwrap();
    app.pass(days(15)).await;
    registry.extend_window(&reviewer, id, V1, 5, "Granted.").await.unwrap();
    app.pass(days(5) - SECOND).await;
    registry.dispute(&link, "Those are private grounds.").await.unwrap();
    app.pass(days(10)).await;
    assert_eq!(app.state(id).await, State::Held);
    let file = registry.review_file(&reviewer, id, None).await.unwrap();
    assert_eq!(file.case.messages[1].text, "Those are private grounds.");
    assert!(registry.desk(&reviewer).await.unwrap().withheld[0].disclosure.disputed);

    registry.rule_on_dispute(&reviewer, id, V1, false, "The marker did run.").await.unwrap();
    app.pass(SECOND).await;
    let log = app.get(&format!("/api/entries/{id}/log")).await.text;
    assert!(log.contains("The marker did run.") && !log.contains("private grounds"), "{log}");
}

async fn a_verified_fix_resolves_the_flag(app: App) {
    let (registry, reviewer) = (&app.registry, app.reviewer().await);
    let id = app.evaluated("npm:notes@1.0.0", dangerous()).await;
    let link = app.notify(&reviewer, id, V1).await;
    for not_later in [V1, "0.9.0", "latest", "--help", "2.0.0 && x"] {
        assert!(matches!(registry.ask_for_rerun(&link, not_later).await, Err(Error::Invalid(_))));
    }

    let mut hidden = good();
    hidden["tools"][1]["outcome"] = json!("untested");
    for (version, evaluation, is_fixed) in
        [("1.0.1", dangerous(), false), ("1.0.2", hidden, false), ("1.0.3", good(), true)]
    {
        registry.ask_for_rerun(&link, version).await.unwrap();
        app.work(evaluation).await;
        assert_eq!(
            registry.case_file(&link).await.unwrap().release.flags[0].resolved,
            is_fixed,
            "{version}"
        );
    }
    assert_eq!(registry.score(id, None).await.unwrap().version, "1.0.3");

    // The old version keeps the window that was promised, and waits for a rerun under way.
    app.pass(days(14) - SECOND).await;
    registry.ask_for_rerun(&link, "1.0.4").await.unwrap();
    app.pass(SECOND).await;
    assert!(registry.score(id, Some(V1)).await.is_err());
    app.work(good()).await;
    app.pass(SECOND).await;
    let old = registry.score(id, Some(V1)).await.unwrap();
    assert_eq!((old.capped, old.reviewed, old.fixed_in.as_deref()), (false, true, Some("1.0.3")));
    assert!(registry.score(id, Some("1.0.1")).await.is_err());
    let flag = &registry.details(id, Some(V1)).await.unwrap().release.flags[0];
    assert_eq!((flag.resolved, flag.dismissed), (true, false));

    registry.ask_for_rerun(&link, "1.0.5").await.unwrap();
    assert!(matches!(registry.ask_for_rerun(&link, "1.0.6").await, Err(Error::Conflict(_))));
}

async fn a_fix_before_delivery_does_not_publish_the_flaw(app: App) {
    let (registry, reviewer) = (&app.registry, app.reviewer().await);
    for (name, is_approved) in [("approved", true), ("linked", false)] {
        let id = app.evaluated(&format!("npm:{name}@{V1}"), dangerous()).await;
        registry.write_verdict(&reviewer, id, V1, "Do not install it.").await.unwrap();
        match is_approved {
            true => registry.approve(&reviewer, id, V1, "keeper@example.org").await.unwrap(),
            false => registry.send_link(&reviewer, id, V1, "keeper@example.org").await.unwrap(),
        }
        registry.tick().await.unwrap();
        registry.ask_for_rerun(&app.link_in_outbox().await, "1.0.1").await.unwrap();
        app.work(good()).await;
        app.pass(days(30)).await;
        assert!(registry.score(id, Some("1.0.1")).await.is_ok());
        assert!(registry.details(id, Some(V1)).await.is_err(), "{name}");

        app.notify(&reviewer, id, V1).await;
        app.pass(days(14) - SECOND).await;
        assert!(registry.details(id, Some(V1)).await.is_err(), "{name}");
        app.pass(SECOND).await;
        assert_eq!(registry.score(id, Some(V1)).await.unwrap().fixed_in.unwrap(), "1.0.1");
    }
}

async fn a_version_that_was_not_watched_proves_no_fix(app: App) {
    let id = app.evaluated("npm:notes@1.0.0", dangerous()).await;
    let link = app.notify(&app.reviewer().await, id, V1).await;
    app.registry.ask_for_rerun(&link, "1.0.1").await.unwrap();
    app.work(with(good(), "flags", json!([flag("reach-unobserved", "medium", &[])]))).await;
    assert!(app.registry.case_file(&link).await.unwrap().release.has_high_flag());
}

async fn the_log_tells_of_no_evaluation_that_is_held(app: App) {
    let id = app.evaluated("npm:notes@1.0.0", good()).await;
    let acts = async || app.registry.log(id).await.unwrap().acts.len();
    app.evaluated("npm:notes@2.0.0", dangerous()).await;
    assert_eq!(acts().await, 1);
    app.evaluated("npm:notes@3.0.0", good()).await;
    assert_eq!(acts().await, 3);
}

async fn a_new_finding_or_verdict_needs_a_new_notice(app: App) {
    let (registry, reviewer) = (&app.registry, app.reviewer().await);
    let id = app.evaluated("npm:notes@1.0.0", dangerous()).await;
    let link = app.notify(&reviewer, id, V1).await;
    let stage = async || registry.case_file(&link).await.unwrap().disclosure.stage;

    app.evaluated("npm:notes@1.0.0", dangerous()).await;
    assert!(matches!(stage().await, Stage::Window { .. }));
    app.evaluated(
        "npm:notes@1.0.0",
        with(good(), "flags", json!([flag("secret-leak", "high", &[])])),
    )
    .await;
    assert_eq!(stage().await, Stage::AwaitingApproval);

    app.notify(&reviewer, id, V1).await;
    registry.write_verdict(&reviewer, id, V1, "Words that were never sent.").await.unwrap();
    app.pass(days(20)).await;
    assert_eq!(stage().await, Stage::AwaitingApproval);
}

async fn a_withdrawn_finding_takes_its_verdict_with_it(app: App) {
    let (registry, reviewer) = (&app.registry, app.reviewer().await);
    let id = app.evaluated("npm:notes@1.0.0", dangerous()).await;
    let link = app.notify(&reviewer, id, V1).await;
    registry.dispute(&link, "That is our own allow-list.").await.unwrap();
    registry
        .rule_on_flag(&reviewer, id, V1, "command-execution", Decision::Dismiss, "Ours was wrong.")
        .await
        .unwrap();
    assert_eq!(app.state(id).await, State::Held);

    registry.rule_on_dispute(&reviewer, id, V1, true, "You are right.").await.unwrap();
    assert_eq!(app.state(id).await, State::Held);
    app.pass(days(14)).await;
    assert_eq!(registry.score(id, None).await.unwrap().composite, 98.5);
    let flag = &app.get(&format!("/api/entries/{id}")).await.json()["release"]["flags"][0];
    assert_eq!(json!([flag["resolved"], flag["dismissed"]]), json!([true, true]));
    for path in ["", "/log"] {
        assert!(
            !app.get(&format!("/api/entries/{id}{path}")).await.text.contains("Do not install")
        );
    }
}

async fn a_link_expires_and_can_be_replaced(app: App) {
    let (registry, reviewer) = (&app.registry, app.reviewer().await);
    let id = app.evaluated("npm:notes@1.0.0", dangerous()).await;
    let link = app.notify(&reviewer, id, V1).await;
    app.pass(days(14 + 30) - SECOND).await;

    // Publication does not end the right to dispute, nor does a dispute unpublish.
    registry.dispute(&app.link_in(link.path()).await.unwrap(), "Look again.").await.unwrap();
    assert!(registry.score(id, None).await.is_ok());
    assert_eq!(registry.desk(&reviewer).await.unwrap().withheld.len(), 1);
    app.pass(SECOND).await;
    assert!(app.link_in(link.path()).await.is_none());

    let other = app.evaluated("npm:other@1.0.0", dangerous()).await;
    let misdirected = app.notify(&reviewer, other, V1).await;
    registry.send_link(&reviewer, other, V1, "right@example.org").await.unwrap();
    assert!(app.link_in(misdirected.path()).await.is_none());
    // The right address has not had the notice, so the clock alone must not publish it.
    app.pass(days(15)).await;
    assert_eq!(app.state(other).await, State::Held);
}
