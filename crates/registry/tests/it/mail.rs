//! Notices, sent to a real SMTP server.

use jiff::SignedDuration;
use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpStream};
use verdict_registry::disclosure::Stage;
use verdict_registry::mail::MailState;
use verdict_registry::wire::Decision;
use verdict_registry::{Reviewer, Uuid};

use crate::evidence::dangerous;
use crate::harness::{App, Database, days, mailbox, service, unique};

on_both_databases!(
    the_notice_has_the_whole_evaluation_and_starts_the_window,
    a_notice_is_tried_again_and_the_window_waits_for_it,
    a_notice_that_is_refused_for_good_goes_to_the_outbox,
);

const VERDICT: &str = "It runs <b>any</b> text.\n.\nBcc: other@example.org\nÜbel.";

async fn approved(app: &App, reviewer: &Reviewer, stem: &str) -> (Uuid, String) {
    let mut evaluation = dangerous();
    evaluation["flags"][0]["summary"] = json!("It ran \u{1b}[2J\0 this.");
    let id = app.evaluated("npm:notes@1.0.0", evaluation).await;
    let address = format!("{}@example.org", unique(stem));
    app.registry.write_verdict(reviewer, id, "1.0.0", VERDICT).await.unwrap();
    app.registry.approve(reviewer, id, "1.0.0", &address).await.unwrap();
    (id, address)
}

async fn the_notice_has_the_whole_evaluation_and_starts_the_window(app: App) {
    let (app, other, reviewer) =
        (&app.with_smtp().await, app.with_smtp().await, app.reviewer().await);
    let (id, address) = approved(app, &reviewer, "keeper").await;
    tokio::try_join!(app.registry.tick(), other.registry.tick()).unwrap();

    let [notice] = &mailbox(&address)[..] else { panic!("not sent exactly once") };
    assert_eq!(notice["headers"]["subject"], "Before we publish: our evaluation of notes 1.0.0");
    assert_eq!(notice["headers"]["bcc"], Value::Null);
    let text = notice["text"].as_str().unwrap();
    assert!(VERDICT.lines().chain(["14 days", "F 40.0"]).all(|line| text.contains(line)), "{text}");
    assert!(!text.contains(['\u{1b}', '\0']) && !text.contains(":00Z"), "{text}");
    let report: Value =
        serde_json::from_str(notice["attachments"]["report.json"].as_str().unwrap()).unwrap();
    assert_eq!(report["evaluations"][0]["calls"], dangerous()["calls"]);

    let file = app.registry.case_file(&app.link_in(text).await.unwrap()).await.unwrap();
    assert_eq!(file.disclosure.stage, Stage::Window { ends_at: app.registry.now() + days(14) });

    app.registry.extend_window(&reviewer, id, "1.0.0", 2, "A fix is near.").await.unwrap();
    app.registry.tick().await.unwrap();
    assert!(
        mailbox(&address)[1]["text"]
            .as_str()
            .unwrap()
            .contains("not be published before 17 March 2026, 12:00 UTC.")
    );
}

async fn a_notice_is_tried_again_and_the_window_waits_for_it(app: App) {
    let (first, reviewer) = (app.with_smtp().await, app.reviewer().await);
    let (id, address) = approved(&first, &reviewer, "busy").await;
    first.registry.tick().await.unwrap();
    first.registry.close().await;
    let file = app.registry.review_file(&reviewer, id, None).await.unwrap();
    assert!(file.mail[0].trouble.as_ref().unwrap().contains("451"));
    assert!(app.registry.record_delivery(&reviewer, id, "1.0.0", "I hope so.").await.is_err());

    app.with_smtp().await.pass(SignedDuration::from_mins(1)).await;
    assert_eq!(mailbox(&address).len(), 1);
    let file = app.registry.review_file(&reviewer, id, None).await.unwrap();
    assert_eq!(file.case.disclosure.due_at(), Some(app.registry.now() + days(14)));
}

async fn a_notice_that_is_refused_for_good_goes_to_the_outbox(app: App) {
    let (app, reviewer) = (&app.with_smtp().await, app.reviewer().await);
    let (id, address) = approved(app, &reviewer, "unknown").await;
    app.registry.tick().await.unwrap();
    let file = app.registry.review_file(&reviewer, id, None).await.unwrap();
    assert_eq!(file.case.disclosure.stage, Stage::AwaitingDelivery { window_days: 14 });
    let MailState::InOutbox(path) = &file.mail[0].state else { panic!("{:?}", file.mail) };
    assert!(std::fs::read_to_string(path).unwrap().contains(&format!("To: {address}")));
}

#[tokio::test]
async fn no_password_is_sent_without_tls_that_we_can_check() {
    for (server, query) in [("SMTP", ""), ("SMTP", "?tls=opportunistic"), ("STARTTLS", "")] {
        let (first, user) = (App::new(Database::Sqlite).await, unique("user"));
        let url = service(server).replace("://", &format!("://{user}:right@")) + query;
        let (app, reviewer) =
            (first.beside(|settings| settings.smtp = Some(url)).await, first.reviewer().await);
        let (id, address) = approved(&app, &reviewer, "keeper").await;
        app.registry.tick().await.unwrap();

        let mail = app.registry.review_file(&reviewer, id, None).await.unwrap().mail.remove(0);
        let cause = if server == "SMTP" { "STARTTLS" } else { "certificate" };
        assert!(
            mail.state == MailState::Waiting && mail.trouble.as_ref().unwrap().contains(cause),
            "{mail:?}"
        );
        assert!(mailbox(&address).is_empty());
        assert!(!std::path::Path::new(&service("MAILBOX")).join(user + ".password").exists());
    }
}

#[tokio::test]
async fn we_greet_by_name_and_use_the_tls_that_is_offered() {
    for (path, greeting) in [("", "example.org"), ("/relay.example.org", "relay.example.org")] {
        let first = App::new(Database::Sqlite).await;
        let app = first.beside(|settings| {
            settings.smtp = Some(service("STARTTLS") + path);
            settings.mail_from = "registry@example.org".to_owned();
        });
        let app = app.await;
        let (_, address) = approved(&app, &first.reviewer().await, "keeper").await;
        app.registry.tick().await.unwrap();
        let notice = &mailbox(&address)[0];
        assert_eq!(json!([notice["greeting"], notice["tls"]]), json!([greeting, true]));
    }
}

#[tokio::test]
async fn a_notice_that_is_withdrawn_as_it_leaves_keeps_its_days() {
    let first = App::new(Database::Sqlite).await;
    let (relay, reviewer) =
        (TcpListener::bind("127.0.0.1:0").await.unwrap(), first.reviewer().await);
    let url = format!("smtp://{}", relay.local_addr().unwrap());
    let app = first.beside(|settings| settings.smtp = Some(url)).await;
    let (id, address) = approved(&app, &reviewer, "keeper").await;
    let slow_relay = async {
        let (mut ours, _) = relay.accept().await.unwrap();
        let (check, decision) = ("command-execution", Decision::Dismiss);
        app.registry.rule_on_flag(&reviewer, id, "1.0.0", check, decision, "Wrong.").await.unwrap();
        app.registry.settings().clock.advance(SignedDuration::from_secs(30));
        let mut theirs = TcpStream::connect(service("SMTP").replace("smtp://", "")).await.unwrap();
        let _ = tokio::io::copy_bidirectional(&mut ours, &mut theirs).await;
    };
    tokio::join!(app.registry.tick(), slow_relay).0.unwrap();

    assert_eq!(mailbox(&address).len(), 1);
    let file = app.registry.review_file(&reviewer, id, None).await.unwrap();
    assert_eq!(file.case.disclosure.due_at(), Some(app.registry.now() + days(14)));
}
