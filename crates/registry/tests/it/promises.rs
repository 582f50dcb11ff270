//! What a maintainer was told stays true, whatever happens to the case afterwards.

use jiff::SignedDuration;
use serde_json::json;
use sqlx::{AnyConnection, Connection};
use verdict_registry::disclosure::Stage;
use verdict_registry::mail::MailState;
use verdict_registry::wire::Decision;
use verdict_registry::{Error, Link, Reviewer, Uuid};
use verdict_report::Grade;

use crate::evidence::{dangerous, does_not_start, flag, good, with};
use crate::harness::{App, days, mailbox, unique};
use crate::site::{assert_shows, get_as, post};

on_both_databases!(
    after_a_fix_a_changed_verdict_or_an_upheld_dispute_needs_a_new_notice,
    a_flag_in_another_tool_needs_a_new_notice,
    a_promised_date_outlives_a_void_and_cannot_be_edited,
    a_notice_that_may_have_been_read_keeps_its_days,
    resolving_a_fixed_flag_keeps_the_window_and_the_advice_to_upgrade,
    a_flag_resolved_with_no_fix_is_disclosed_and_says_so,
    reversing_a_dismissal_takes_down_the_score_and_its_verdict,
    voiding_the_fix_reopens_the_flag,
    a_wrong_recipient_s_reply_is_dropped,
    a_reply_can_be_withdrawn_or_removed_even_while_held,
    the_fix_of_a_functional_fail_shows_its_grade,
    a_link_to_a_second_address_leaves_the_notice_on_its_way,
    mail_in_the_outbox_is_listed_marked_and_withdrawn,
    mail_names_no_date_that_has_passed,
    a_verdict_that_was_set_aside_stays_aside,
    a_verdict_changed_after_publication_is_sent_to_the_maintainer,
);

const SECOND: SignedDuration = SignedDuration::from_secs(1);
const V1: &str = "1.0.0";
const CHECK: &str = "command-execution";

/// A high flag whose window has just begun.
async fn notified(app: &App, name: &str) -> (Reviewer, Uuid, Link) {
    let by = app.reviewer().await;
    let id = app.evaluated(&format!("npm:{name}@{V1}"), dangerous()).await;
    let link = app.notify(&by, id, V1).await;
    (by, id, link)
}

/// Has 1.0.1 tested, which passes. Gives that evaluation.
async fn fix(app: &App, link: &Link) -> Uuid {
    app.registry.ask_for_rerun(link, "v1.0.1").await.unwrap();
    app.work(good()).await
}

async fn stage(app: &App, link: &Link) -> Stage {
    app.registry.case_file(link).await.unwrap().disclosure.stage
}

async fn assert_published_after(app: &App, id: Uuid, time: SignedDuration) {
    app.pass(time - SECOND).await;
    assert!(app.registry.score(id, Some(V1)).await.is_err(), "it is public early");
    app.pass(SECOND).await;
    app.registry.score(id, Some(V1)).await.unwrap();
}

async fn rule(app: &App, by: &Reviewer, id: Uuid, decision: Decision) {
    app.registry.rule_on_flag(by, id, V1, CHECK, decision, "A reason.").await.unwrap();
}

async fn after_a_fix_a_changed_verdict_or_an_upheld_dispute_needs_a_new_notice(app: App) {
    let registry = &app.registry;
    for name in ["reworded", "upheld"] {
        let (by, id, link) = notified(&app, name).await;
        fix(&app, &link).await;
        if name == "reworded" {
            registry.write_verdict(&by, id, V1, "Words that were never sent.").await.unwrap();
        } else {
            registry.dispute(&link, "It never ran.").await.unwrap();
            registry.rule_on_dispute(&by, id, V1, true, "Upheld.").await.unwrap();
        }
        app.pass(days(15)).await;
        assert_eq!(stage(&app, &link).await, Stage::AwaitingApproval);
        app.notify(&by, id, V1).await;
        assert_published_after(&app, id, days(14)).await;
    }
}

async fn a_flag_in_another_tool_needs_a_new_notice(app: App) {
    let (_, _, link) = notified(&app, "notes").await;
    let wider = with(good(), "flags", json!([flag(CHECK, "high", &["read_note"])]));
    app.evaluated("npm:notes@1.0.0", wider).await;
    assert_eq!(stage(&app, &link).await, Stage::AwaitingApproval);
}

async fn a_promised_date_outlives_a_void_and_cannot_be_edited(app: App) {
    let (by, id, link) = notified(&app, "notes").await;
    let registry = &app.registry;
    registry.extend_window(&by, id, V1, 30, "Granted.").await.unwrap();
    let run = registry.case_file(&link).await.unwrap().release.evaluations[0].evaluation_id;
    registry.void(&by, run, "The machine was overloaded.").await.unwrap();
    app.evaluated("npm:notes@1.0.0", dangerous()).await;
    app.notify(&by, id, V1).await;
    assert_published_after(&app, id, days(44)).await;

    let settings = registry.settings();
    let file = format!("sqlite://{}", settings.sqlite_file().display());
    let mut db = AnyConnection::connect(settings.database.as_ref().unwrap_or(&file)).await.unwrap();
    for change in ["DELETE FROM promises", "UPDATE promises SET not_before = not_before - 1"] {
        let refusal = sqlx::query(change).execute(&mut db).await.unwrap_err();
        assert!(refusal.to_string().contains("append-only"), "{refusal}");
    }
}

async fn a_notice_that_may_have_been_read_keeps_its_days(app: App) {
    let by = app.reviewer().await;
    let id = app.evaluated("npm:notes@1.0.0", dangerous()).await;
    app.registry.write_verdict(&by, id, V1, "A verdict.").await.unwrap();
    app.registry.approve(&by, id, V1, "keeper@example.org").await.unwrap();
    app.pass(days(3)).await;
    rule(&app, &by, id, Decision::Dismiss).await;
    assert_published_after(&app, id, days(14)).await;
    assert_eq!(app.outbox(), []);
}

async fn resolving_a_fixed_flag_keeps_the_window_and_the_advice_to_upgrade(app: App) {
    let (by, id, link) = notified(&app, "notes").await;
    fix(&app, &link).await;
    rule(&app, &by, id, Decision::Resolve).await;
    assert_published_after(&app, id, days(14)).await;
    assert_shows(&app.get(&format!("/entries/{id}?version={V1}")).await, 200, "<b>Upgrade</b>");
}

async fn a_flag_resolved_with_no_fix_is_disclosed_and_says_so(app: App) {
    let by = app.reviewer().await;
    let id = app.evaluated("npm:notes@1.0.0", dangerous()).await;
    let form = get_as(&app, &by, &format!("/review/entries/{id}")).await;
    assert_shows(&form, 200, "lifts the cap and the warning");
    rule(&app, &by, id, Decision::Resolve).await;
    app.notify(&by, id, V1).await;
    assert_published_after(&app, id, days(14)).await;
    assert_shows(&app.get(&format!("/entries/{id}")).await, 200, "Resolved, not fixed");
}

async fn reversing_a_dismissal_takes_down_the_score_and_its_verdict(app: App) {
    let (registry, by) = (&app.registry, app.reviewer().await);
    let id = app.add("npm:notes@1.0.0").await;
    let run = app.work(dangerous()).await;
    rule(&app, &by, id, Decision::Dismiss).await;
    registry.write_verdict(&by, id, V1, "A false alarm.").await.unwrap();
    assert_eq!(app.get(&format!("/api/scores/{id}")).await.json()["grade"], "A");

    rule(&app, &by, id, Decision::Confirm).await;
    assert_eq!(app.get(&format!("/api/scores/{id}")).await.json()["error"], "ungraded");
    let page = app.get(&format!("/entries/{id}")).await;
    assert_shows(&page, 200, "We withdrew this result");
    assert!(!page.text.contains("A false alarm.") && registry.evaluation(run).await.is_err());
    assert!(registry.approve(&by, id, V1, "keeper@example.org").await.is_err());

    app.notify(&by, id, V1).await;
    assert_published_after(&app, id, days(14)).await;
    assert_eq!(registry.score(id, None).await.unwrap().grade, Grade::F);
}

async fn voiding_the_fix_reopens_the_flag(app: App) {
    for (name, wait) in [("held", 0), ("public", 14)] {
        let (by, id, link) = notified(&app, name).await;
        let run = fix(&app, &link).await;
        app.pass(days(wait)).await;
        app.registry.void(&by, run, "It tested the wrong archive.").await.unwrap();
        app.pass(days(14 - wait)).await;
        let score = app.registry.score(id, Some(V1)).await.unwrap();
        assert_eq!((score.grade, score.fixed_in, score.reviewed), (Grade::F, None, true), "{name}");
    }
}

async fn a_wrong_recipient_s_reply_is_dropped(app: App) {
    let (by, id, wrong) = notified(&app, "notes").await;
    let registry = &app.registry;
    registry.reply(&wrong, "Who is this?").await.unwrap();
    registry.approve(&by, id, V1, "right@example.org").await.unwrap();
    assert!(matches!(registry.reply(&wrong, "Again.").await, Err(Error::NotFound(_))));
    registry.tick().await.unwrap();
    registry.record_delivery(&by, id, V1, "By hand.").await.unwrap();
    app.pass(days(14)).await;
    assert_eq!(registry.details(id, None).await.unwrap().release.reply, None);
}

async fn a_reply_can_be_withdrawn_or_removed_even_while_held(app: App) {
    let (_, id, link) = notified(&app, "notes").await;
    app.pass(days(14)).await;
    let by = app.reviewer().await;
    let is_public = async || app.get(&format!("/entries/{id}")).await.text.contains("Rash words.");

    app.registry.reply(&link, "Rash words.").await.unwrap();
    assert!(is_public().await);
    assert_eq!(post(&app, None, link.path(), &[("act", "withdraw")]).await.status, 303);
    assert!(!is_public().await);

    app.registry.reply(&link, "Rash words.").await.unwrap();
    app.registry.dispute(&link, "Look again.").await.unwrap();
    crate::site::review(&app, &by, id, &[("act", "remove-reply"), ("reason", "Not theirs.")]).await;
    assert!(!is_public().await);
}

async fn the_fix_of_a_functional_fail_shows_its_grade(app: App) {
    let id = app.evaluated("npm:notes@1.0.0", does_not_start()).await;
    let link = app.notify(&app.reviewer().await, id, V1).await;
    let asked = post(&app, None, link.path(), &[("act", "rerun"), ("fixed", "v1.0.2")]).await;
    assert_shows(&app.get(asked.header("location")).await, 200, "The rerun is queued");
    app.work(good()).await;
    let page = app.get(asked.header("location")).await;
    assert_shows(&page, 200, "?version=1.0.2\">1.0.2 is published</a> with <b>A 98.1</b>");
    assert!(!page.text.contains("The rerun is queued"));

    app.registry.ask_for_rerun(&link, "1.0.3").await.unwrap();
    app.work(dangerous()).await;
    let page = app.get(link.path()).await;
    assert_shows(&page, 200, "Its result is with the reviewers");
    assert!(!page.text.contains(CHECK));
}

async fn a_link_to_a_second_address_leaves_the_notice_on_its_way(app: App) {
    let (app, by) = (app.with_smtp().await, app.reviewer().await);
    let [first, second] = ["busy", "second"].map(|stem| format!("{}@example.org", unique(stem)));
    let id = app.evaluated("npm:notes@1.0.0", dangerous()).await;
    app.registry.write_verdict(&by, id, V1, "A verdict.").await.unwrap();
    app.registry.approve(&by, id, V1, &first).await.unwrap();
    app.registry.tick().await.unwrap();
    app.registry.send_link(&by, id, V1, &second).await.unwrap();
    app.pass(SignedDuration::from_mins(1)).await;
    for address in [first, second] {
        let link = app.link_in(mailbox(&address)[0]["text"].as_str().unwrap()).await.unwrap();
        assert_eq!(
            stage(&app, &link).await,
            Stage::Window { ends_at: app.registry.now() + days(14) }
        );
    }
}

async fn mail_in_the_outbox_is_listed_marked_and_withdrawn(app: App) {
    let (by, id, _) = notified(&app, "notes").await;
    let extend = [("act", "extend"), ("days", "3"), ("reason", "Granted.")];
    let page = crate::site::review(&app, &by, id, &extend).await;
    assert_shows(&page, 200, "in the outbox");
    assert!(!page.text.contains("on its way."));
    assert_shows(&get_as(&app, &by, "/review").await, 200, "<b>1</b> Mail to send");

    let [(file, _)] = &app.outbox()[..] else { panic!("not one message") };
    let (mail, entry) = (file.file_stem().unwrap().to_str().unwrap(), id.to_string());
    let sent = [("act", "sent"), ("about", mail), ("entry", &entry), ("version", V1)];
    assert_eq!(post(&app, Some(&by), "/review", &sent).await.status, 303);
    assert_shows(&get_as(&app, &by, "/review").await, 200, "<b>0</b> Mail to send");
    std::fs::remove_file(file).unwrap();

    for address in ["typo@example.org", "right@example.org"] {
        app.registry.approve(&by, id, V1, address).await.unwrap();
        app.registry.tick().await.unwrap();
    }
    let mut unsent = app.registry.review_file(&by, id, None).await.unwrap().mail;
    unsent.retain(|mail| mail.state != MailState::Delivered);
    assert_eq!(Vec::from_iter(unsent.iter().map(|mail| &mail.recipient)), ["right@example.org"]);
    assert_eq!(app.outbox().len(), 1);
}

async fn mail_names_no_date_that_has_passed(app: App) {
    let (by, id, link) = notified(&app, "notes").await;
    app.registry.dispute(&link, "It never ran.").await.unwrap();
    app.pass(days(20)).await;
    app.registry.rule_on_dispute(&by, id, V1, false, "It ran.").await.unwrap();
    app.registry.tick().await.unwrap();
    let text = &app.outbox()[0].1;
    assert!(text.contains("The window has ended") && !text.contains("published before"), "{text}");
}

async fn a_verdict_that_was_set_aside_stays_aside(app: App) {
    let (by, id, _) = notified(&app, "notes").await;
    rule(&app, &by, id, Decision::Dismiss).await;
    rule(&app, &by, id, Decision::Confirm).await;
    let file = app.registry.review_file(&by, id, None).await.unwrap();
    assert!(file.verdict_set_aside.is_some() && file.case.release.verdict.is_none());
    assert_eq!(file.case.disclosure.stage, Stage::AwaitingApproval);
}

async fn a_verdict_changed_after_publication_is_sent_to_the_maintainer(app: App) {
    let (by, id, _) = notified(&app, "notes").await;
    app.pass(days(14)).await;
    app.registry.write_verdict(&by, id, V1, "Corrected words.").await.unwrap();
    app.registry.tick().await.unwrap();
    assert!(app.outbox()[0].1.contains("Corrected words."));
}
