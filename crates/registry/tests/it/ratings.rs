//! What ratings do to a score, and what they cannot.

use serde_json::{Value, json};
use verdict_registry::ratings::{Answer, Rating, Settings, limits};
use verdict_registry::{Error, Limits, Uuid};

use crate::camps::{CAMP, Camps, VERSION, all_rate, client, publish, rating, sign_up};
use crate::evidence::{good, with};
use crate::harness::{App, days};
use crate::integrations::VERDICT;

on_both_databases!(
    agreement_across_camps_raises_confidence_until_ratings_are_off,
    a_rejected_score_is_run_and_reviewed_again_once,
    maintainers_and_second_addresses_are_not_heard,
    a_rating_is_checked_and_limited,
    a_named_founder_is_heard_before_older_accounts,
);

pub async fn with_ratings(app: &App) -> App {
    app.beside(|settings| settings.ratings = Some(Default::default())).await
}

async fn refit(app: &App) {
    app.pass(limits::FIT_EVERY).await;
    app.registry.fit_ratings().await.unwrap();
}

async fn score(app: &App, entry: Uuid) -> Value {
    app.get(&format!("/api/scores/{entry}")).await.json()
}

async fn confidence(app: &App, entry: Uuid) -> Value {
    refit(app).await;
    score(app, entry).await["confidence"].take()
}

async fn agreement_across_camps_raises_confidence_until_ratings_are_off(off: App) {
    let (app, other) = (with_ratings(&off).await, with_ratings(&off).await);
    let registry = &app.registry;
    let (camps, entry) = (Camps::form(registry).await, publish(registry, "liked").await);
    let paths = [
        "/api/scores/ID",
        "/api/entries/ID",
        "/api/entries/ID/history",
        "/api/entries",
        "/api/export",
    ]
    .map(|path| path.replace("ID", &entry.to_string()));
    let read_all = async |app: &App| {
        let mut texts = Vec::new();
        for path in &paths {
            texts.push(app.get(path).await.text);
        }
        texts
    };
    let (untouched, measured) = (read_all(&off).await, score(&off, entry).await);
    assert_eq!(score(&other, entry).await["methodology_version"], "rung3.v1");

    all_rate(registry, &camps.builders, entry, Answer::Yes).await;
    assert_eq!(confidence(&app, entry).await, 0.5, "the accounts are new");
    app.pass(days(14)).await;
    refit(&app).await;
    let mut expected = measured;
    expected["confidence"] = json!(0.73);
    expected["methodology_version"] = json!("rung3.v1");
    expected["last_computed_at"] = json!(registry.now());
    expected["community"] = json!({"consensus": "agreed", "camps": 2, "camps_agreeing": 2,
        "camps_rejecting": 0, "measured_confidence": 0.5});
    assert_eq!(score(&app, entry).await, expected);
    assert_eq!(app.get("/api/entries?q=liked").await.json()["entries"][0]["score"], expected);
    assert_eq!(app.get(&paths[1]).await.json()["release"]["score"], expected);
    assert!(app.get("/api/export").await.text.contains(r#""confidence":0.73"#));
    let since = format!("/v0.1/servers?search=liked&updated_since={}", registry.now());
    assert_eq!(app.get(&since).await.json()["servers"][0]["_meta"][VERDICT]["score"], expected);
    other.registry.tick().await.unwrap();
    assert_eq!(score(&other, entry).await, expected, "another process drops its cached reply");
    let split = score(&app, camps.divisive[0]).await;
    assert_eq!(
        (&split["confidence"], &split["community"]["camps_agreeing"]),
        (&json!(0.5), &json!(1))
    );

    assert_eq!(read_all(&app.beside(|settings| settings.ratings = None).await).await, untouched);

    let bundle = registry.bundle(entry, None).await.unwrap();
    let signed = bundle.verify(&registry.keys().await.unwrap()).unwrap().claim.score;
    assert_eq!((signed.confidence, signed.methodology_version.as_str()), (0.5, "rung1.v1"));

    let last = camps.builders.last().unwrap();
    registry.withdraw_rating(last, entry, VERSION).await.unwrap();
    other.registry.fit_ratings().await.unwrap();
    assert_eq!(score(&other, entry).await, expected, "the next fit is not due, in any process");
    assert_eq!(confidence(&app, entry).await, 0.5);
    for (answer, expected) in [(Answer::No, 0.5), (Answer::Yes, 0.73)] {
        registry.rate(client("last"), last, &rating(entry, answer)).await.unwrap();
        assert_eq!(confidence(&app, entry).await, expected);
    }

    // Their agreement was with an A.
    app.evaluated("npm:liked@1.0.0", with(good(), "reliability", json!(0))).await;
    let changed = score(&app, entry).await;
    assert_eq!((&changed["grade"], &changed["confidence"]), (&json!("B"), &json!(0.68)));
    let stale = registry.rate(client("last"), last, &rating(entry, Answer::Yes)).await;
    assert!(matches!(stale, Err(Error::Conflict(_))));
}

async fn a_rejected_score_is_run_and_reviewed_again_once(app: App) {
    let app = with_ratings(&app).await;
    let (registry, reviewer) = (&app.registry, app.reviewer().await);
    let (camps, entry) = (Camps::form(registry).await, publish(registry, "doubted").await);
    all_rate(registry, &camps.builders, entry, Answer::No).await;
    app.pass(days(14)).await;
    assert_eq!(confidence(&app, entry).await, 0.4);
    assert_eq!(score(&app, entry).await["composite"], 98.1);
    let log = registry.log(entry).await.unwrap();
    assert!(log.acts.last().unwrap().did.contains("run and reviewed again"));
    app.work(good()).await;
    assert_eq!(score(&app, entry).await["confidence"], 0.54);

    for (answer, expected) in [(Answer::Yes, 0.82), (Answer::No, 0.54)] {
        all_rate(registry, &camps.builders, entry, answer).await;
        assert_eq!(confidence(&app, entry).await, expected);
    }
    assert_eq!(registry.claim_next().await.unwrap(), None);
    let [problem] = &registry.submissions(&reviewer).await.unwrap()[..] else { panic!("not one") };
    assert!(problem.notes[0].text.contains("reject the A of doubted 1.0.0"));

    registry.delete_builder(&camps.builders[0]).await.unwrap();
    assert_eq!(confidence(&app, entry).await, 0.68);
}

async fn maintainers_and_second_addresses_are_not_heard(app: App) {
    let app = with_ratings(&app).await;
    let (registry, reviewer) = (&app.registry, app.reviewer().await);
    let camps = Camps::form(registry).await;
    let twin = camps.recruit(registry, "Builder0+twin@example.org", 0).await;
    let mut entries = Vec::new();
    for name in ["control", "declared", "named", "linked"] {
        let entry = publish(registry, name).await;
        all_rate(registry, &camps.builders, entry, Answer::Yes).await;
        entries.push(entry);
    }
    let own = Rating { is_maintainer: true, ..rating(entries[1], Answer::Yes) };
    registry.rate(client("own"), &camps.builders[0], &own).await.unwrap();
    registry.name_maintainer(&reviewer, entries[2], "builder1+work@example.org").await.unwrap();
    registry.send_link(&reviewer, entries[3], VERSION, "builder2@example.org").await.unwrap();
    entries.push(publish(registry, "twinned").await);
    all_rate(registry, &[&camps.builders[1..], &[twin]].concat(), entries[4], Answer::Yes).await;

    app.pass(days(14)).await;
    for (entry, expected) in entries.into_iter().zip([0.73, 0.5, 0.5, 0.5, 0.5]) {
        assert_eq!(confidence(&app, entry).await, expected);
    }
}

async fn a_named_founder_is_heard_before_older_accounts(app: App) {
    let unnamed = with_ratings(&app).await;
    let registry = &unnamed.registry;
    let (camps, entry) = (Camps::form(registry).await, publish(registry, "doubted").await);
    let founders: Vec<_> = (0..2 * CAMP).map(|n| format!("founder{n}@example.org")).collect();
    let mut later = Vec::new();
    for (n, email) in founders.iter().enumerate() {
        later.push(camps.recruit(registry, email, n % 2).await);
    }
    all_rate(registry, &camps.builders, entry, Answer::Yes).await;
    all_rate(registry, &later, entry, Answer::No).await;
    app.pass(days(14)).await;
    assert_eq!(confidence(&unnamed, entry).await, 0.5);

    let founders = founders.iter().map(|email| email.to_uppercase()).collect();
    let ratings = Some(Settings { founders, ..Settings::default() });
    assert_eq!(
        confidence(&app.beside(|settings| settings.ratings = ratings).await, entry).await,
        0.4
    );
}

async fn a_rating_is_checked_and_limited(app: App) {
    let app = with_ratings(&app).await;
    let registry = &app.registry;
    let (entry, builder) =
        (publish(registry, "one").await, sign_up(registry, "a@example.org").await);
    let rate = async |rating: Rating<'_>| registry.rate(client("a"), &builder, &rating).await;
    let refusal = async |rating: Rating<'_>| rate(rating).await.unwrap_err().to_string();

    let (yes, long) = (rating(entry, Answer::Yes), "é".repeat(limits::NOTE_CHARS + 1));
    assert!(refusal(Rating { note: &long, ..yes }).await.contains("limit of 280 characters"));
    assert!(refusal(Rating { note: "a\0", ..yes }).await.contains("control character"));
    let held = app.evaluated("npm:held@1.0.0", crate::evidence::dangerous()).await;
    assert_eq!(
        refusal(Rating { entry: held, ..yes }).await,
        refusal(Rating { version: "9.0.0", ..yes }).await
    );
    for _ in 0..Limits::DEFAULT.ratings_per_hour {
        rate(yes.clone()).await.unwrap();
    }
    assert!(refusal(yes).await.contains("limit of 60 ratings"));
    assert_eq!(registry.ratings_by(&builder, None).await.unwrap().len(), 1);
    registry.withdraw_rating(&builder, entry, VERSION).await.unwrap();
    assert_eq!(registry.ratings_by(&builder, Some(entry)).await.unwrap(), []);
}
