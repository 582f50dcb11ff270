//! Builders' accounts and notes, over HTTP.

use reqwest::Method;
use reqwest::header::{CONTENT_TYPE, COOKIE};
use verdict_registry::ratings::{self, Answer, Builder, Rating, SIGN_IN_PATH, limits};
use verdict_registry::{Limits, http};

use crate::camps::{VERSION, client, link_in_outbox, publish, rating, sign_up};
use crate::harness::{App, Database, Reply, mailbox, send, unique};
use crate::ratings::with_ratings;

on_both_databases!(
    a_link_signs_in_once_and_expires,
    a_note_is_text_and_can_be_hidden_or_deleted,
    a_known_maintainer_s_note_is_not_shown_as_a_builder_s
);

async fn post(app: &App, by: Option<&Builder>, path: &str, form: &str) -> Reply {
    let cookie = app.registry.builder_cookie(by);
    let request = app.request(Method::POST, path).header(COOKIE, cookie.split(';').next().unwrap());
    send(request.header(CONTENT_TYPE, "application/x-www-form-urlencoded").body(form.to_owned()))
        .await
}

async fn a_link_signs_in_once_and_expires(app: App) {
    let app = with_ratings(&app).await;
    let link_to = async |next: &str| {
        let asked =
            post(&app, None, &format!("{SIGN_IN_PATH}?next={next}"), "email=a@example.org").await;
        assert_eq!(asked.status, 303);
        link_in_outbox(app.registry.settings()).replace(&app.base, "")
    };
    let link = link_to("/community/entries/x").await;
    assert_eq!(app.get(&link).await.status, 200, "opening it does not spend it");
    let signed_in = post(&app, None, &link, "").await;
    assert_eq!(signed_in.header("location"), "/community/entries/x");
    let cookie = signed_in.header("set-cookie");
    assert!(cookie.contains("HttpOnly; SameSite=Lax"));
    for used in [app.get(&link).await, post(&app, None, &link, "").await] {
        assert!(used.status == 404 && !used.text.contains("<button>"), "{used:?}");
    }

    let elsewhere = link_to("//example.org/community/").await;
    assert_eq!(post(&app, None, &elsewhere, "").await.header("location"), "/community");
    let late = link_to("").await;
    app.registry.settings().clock.advance(limits::LINK);
    assert!(post(&app, None, &late, "").await.text.contains("has been used or has expired"));

    for _ in 3..Limits::DEFAULT.links_per_hour {
        link_to("").await;
    }
    assert_eq!(post(&app, None, SIGN_IN_PATH, "email=A%2Btag@example.org").await.status, 429);
    assert_eq!(post(&app, None, SIGN_IN_PATH, "email=nobody").await.status, 400);

    let builder = app.registry.builder(cookie).await.unwrap().unwrap();
    assert_eq!(post(&app, Some(&builder), "/community", "act=delete&csrf=other").await.status, 403);
    app.registry.settings().clock.advance(limits::SESSION);
    assert!(app.registry.builder(cookie).await.unwrap().is_none());
}

async fn a_note_is_text_and_can_be_hidden_or_deleted(app: App) {
    let app = with_ratings(&app).await;
    let (registry, reviewer) = (&app.registry, app.reviewer().await);
    let (entry, builder) =
        (publish(registry, "one").await, sign_up(registry, "a@example.org").await);
    let write = async |note| {
        registry.rate(client("a"), &builder, &Rating { note, ..rating(entry, Answer::No) }).await
    };
    let page = async || app.get(&format!("/entries/{entry}")).await.text;
    let before = page().await;
    write("").await.unwrap();
    assert_eq!(page().await, before, "a rating leaves no public trace");
    write("<b>slow</b> at noon").await.unwrap();
    assert!(page().await.contains("at noon") && !page().await.contains("<b>slow"));

    let note = registry.notes(&reviewer, None).await.unwrap()[0].id;
    registry.hide_note(&reviewer, note, true, "Abuse.").await.unwrap();
    registry.withdraw_rating(&builder, entry, VERSION).await.unwrap();
    write("reworded").await.unwrap();
    assert_eq!(page().await, before);
    registry.hide_note(&reviewer, note, false, "It is civil now.").await.unwrap();
    assert!(page().await.contains("reworded"));

    let delete = format!("act=delete&csrf={}", builder.csrf_token());
    assert_eq!(post(&app, Some(&builder), "/community", &delete).await.status, 303);
    assert_eq!(page().await, before);
    let successor = sign_up(registry, "a@example.org").await;
    assert!(write("from the old session").await.is_err());
    assert_eq!(registry.ratings_by(&successor, None).await.unwrap(), []);
}

async fn a_known_maintainer_s_note_is_not_shown_as_a_builder_s(app: App) {
    let app = with_ratings(&app).await;
    let (registry, entry) = (&app.registry, publish(&app.registry, "one").await);
    for (address, is_maintainer) in
        [("user@example.org", false), ("named+tag@example.org", false), ("own@example.org", true)]
    {
        let rating = Rating { note: address, is_maintainer, ..rating(entry, Answer::Yes) };
        registry.rate(client(address), &sign_up(registry, address).await, &rating).await.unwrap();
    }
    registry.name_maintainer(&app.reviewer().await, entry, "named@example.org").await.unwrap();
    assert_eq!(registry.public_notes(entry, VERSION).await.unwrap(), ["user@example.org"]);
}

#[tokio::test]
async fn the_link_goes_through_the_mail_server() {
    let app = with_ratings(&App::new(Database::Sqlite).await).await.with_smtp().await;
    let address = format!("{}@example.org", unique("builder"));
    post(&app, None, SIGN_IN_PATH, &format!("email={address}")).await;
    let text = mailbox(&address)[0]["text"].as_str().unwrap().to_owned();
    let link = text.split_whitespace().find_map(|word| word.strip_prefix(&app.base)).unwrap();
    assert_eq!(post(&app, None, link, "").await.header("location"), "/community");
}

#[tokio::test]
async fn a_mail_server_that_hangs_leaves_the_form_and_its_address() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let first = with_ratings(&App::new(Database::Sqlite).await).await;
    let app = first.beside(|settings| {
        settings.smtp = Some(format!("smtp://{}", silent.local_addr().unwrap()));
        settings.limits.request_time = jiff::SignedDuration::from_secs(6);
    });
    let reply = post(&app.await, None, SIGN_IN_PATH, "act=send&email=a@example.org").await;
    crate::site::assert_shows(&reply, 500, "send the form again later");
    crate::site::assert_shows(&reply, 500, "value=\"a@example.org\"");
}

#[tokio::test]
async fn by_default_the_routes_are_absent() {
    let app = App::new(Database::Sqlite).await;
    let entry = publish(&app.registry, "one").await;
    let routes = http::routes();
    let community: Vec<_> = routes.table().filter(|route| ratings::owns(&route.path)).collect();
    assert_eq!(community.len(), 10);
    for route in community {
        let path = route.path.replace("{id}", &entry.to_string()).replace("{token}", "guess");
        assert_eq!(send(app.request(route.method.clone(), &path)).await.status, 404, "{path}");
    }
    assert!(!app.get(&format!("/entries/{entry}")).await.text.contains("/community"));
    assert!(app.get("/method").await.text.contains("takes no ratings, so its scores are rung1.v1"));
}
