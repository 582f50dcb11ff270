//! The pages over plain HTTP: what a browser would not send, and what it would not show.

use reqwest::Method;
use serde_json::json;
use verdict_registry::queue::Trouble;
use verdict_registry::{Category, Limits, Reviewer, Uuid, limits};

use crate::evidence::{dangerous, good, needs_a_key, with};
use crate::harness::{App, Database, PASSWORD, Reply, days, send};

const MARKUP: &str = "</textarea><script>alert(1)</script>\"'\u{202e}";

async fn app() -> App {
    App::new(Database::Sqlite).await
}

pub async fn post(app: &App, by: Option<&Reviewer>, path: &str, fields: &[(&str, &str)]) -> Reply {
    let mut form = url::form_urlencoded::Serializer::new(String::new());
    form.extend_pairs(fields).extend_pairs(by.map(|by| ("csrf", by.csrf_token())));
    let request = match by {
        Some(by) => app.request_as(by, Method::POST, path),
        None => app.request(Method::POST, path),
    };
    send(request.header("content-type", "application/x-www-form-urlencoded").body(form.finish()))
        .await
}

pub async fn get_as(app: &App, by: &Reviewer, path: &str) -> Reply {
    send(app.request_as(by, Method::GET, path)).await
}

/// Posts a form of version 1.0.0's page, and gives the page that it leads to.
pub async fn review(app: &App, by: &Reviewer, entry: Uuid, fields: &[(&str, &str)]) -> Reply {
    let fields = [fields, &[("version", "1.0.0")]].concat();
    let reply = post(app, Some(by), &format!("/review/entries/{entry}"), &fields).await;
    assert_eq!(reply.status, 303, "{fields:?}: {}", reply.text);
    get_as(app, by, reply.header("location")).await
}

#[track_caller]
pub fn assert_shows(reply: &Reply, status: u16, words: &str) {
    assert!(reply.status == status && reply.text.contains(words), "no {words:?}: {reply:#?}");
}

#[tokio::test]
async fn text_from_anyone_stays_text_on_every_page() {
    let app = app().await;
    let by = app.reviewer().await;
    let tools =
        json!([{"name": MARKUP, "outcome": "worked"}, {"name": "run", "outcome": "worked"}]);
    let entry = app.evaluated("npm:notes@1.0.0", with(dangerous(), "tools", tools)).await;
    let link = app.notify(&by, entry, "1.0.0").await;
    app.registry.reply(&link, MARKUP).await.unwrap();
    app.registry.dispute(&link, MARKUP).await.unwrap();
    app.registry.rule_on_dispute(&by, entry, "1.0.0", false, MARKUP).await.unwrap();
    app.registry.relabel(&by, entry, MARKUP, MARKUP, Category::Files).await.unwrap();
    app.pass(days(15)).await;
    app.registry.write_verdict(&by, entry, "1.0.0", MARKUP).await.unwrap();
    post(&app, None, "/submit", &[("act", "problem"), ("note", MARKUP)]).await;

    let by = app.reviewer().await;
    let (id, typed) = (entry.to_string(), "%22%3E%3Cscript%3Ealert(1)");
    let paths = ["/", "/entries/ID", "/compare", "/compare?id=ID", "/review", "/review/entries/ID"];
    let echoes =
        ["/?q=", "/compare?q=", "/submit?kind=problem&note="].map(|path| format!("{path}{typed}"));
    for path in paths
        .map(|path| path.replace("ID", &id))
        .into_iter()
        .chain(echoes)
        .chain([link.path().into()])
    {
        let page = get_as(&app, &by, &path).await;
        assert_shows(&page, 200, "&#60;script&#62;alert(1)");
        for forbidden in ["<script", "<style", " style="] {
            assert!(!page.text.contains(forbidden), "{forbidden} in {path}");
        }
        // Only a field that gives back what was typed may hold a hidden character.
        assert!(page.text.contains("<textarea") || !page.text.contains('\u{202e}'), "{path}");
    }
}

#[tokio::test]
async fn the_list_pages_in_order_of_score_and_keeps_its_filter() {
    let app = app().await;
    for n in 0..=limits::PAGE_ENTRIES {
        app.evaluated(&format!("npm:notes-{n}@1.0.0"), with(good(), "reliability", json!(100 - n)))
            .await;
    }
    let keyed = app.evaluated("npm:keyed@1.0.0", needs_a_key()).await;

    let first = app.get("/?q=&category=&min_grade=A").await;
    let places: Vec<_> = (0..limits::PAGE_ENTRIES)
        .map(|n| first.text.find(&format!(">notes-{n}<")).unwrap())
        .collect();
    assert!(places.is_sorted());
    let next = first.text.split("rel=\"next\" href=\"").nth(1).unwrap().split('"').next().unwrap();
    let second = app.get(&next.replace("&#38;", "&")).await;
    assert_shows(&second, 200, &format!(">notes-{}<", limits::PAGE_ENTRIES));
    assert!(!second.text.contains("keyed") && !second.text.contains("Next page"));

    let compared = app.get(&format!("/compare?id={keyed}")).await;
    assert_shows(&compared, 200, "None was raised, but not all of it could be tested");
    assert_shows(&app.get("/?q=keyed").await, 200, "No grade");
    assert_shows(&app.get("/?category=web").await, 200, "No server is listed under Web yet");
    assert_shows(&app.get("/?category=toys").await, 400, "A category is one of");
    assert_shows(&app.get("/nowhere").await, 404, "<h1>Not Found</h1>");
}

#[tokio::test]
async fn a_held_entry_and_an_unknown_one_give_the_same_pages() {
    let app = app().await;
    let held = app.evaluated("npm:notes@1.0.0", dangerous()).await;
    for (path, status) in [("/entries/", 404), ("/compare?id=", 200)] {
        let unknown = app.get(&format!("{path}{}", Uuid::nil())).await;
        assert_eq!(unknown.status, status);
        assert_eq!(app.get(&format!("{path}{held}")).await, unknown);
    }
}

#[tokio::test]
async fn an_earlier_version_and_a_voided_one_say_so() {
    let app = app().await;
    let by = app.reviewer().await;
    let entry = app.add("npm:notes@1.0.0").await;
    let evaluation = app.work(good()).await.to_string();
    app.evaluated("npm:notes@2.0.0", good()).await;
    let earlier = format!("/entries/{entry}?version=1.0.0");
    assert_shows(&app.get(&earlier).await, 200, "An earlier version");

    let void = [("act", "void"), ("about", &evaluation), ("reason", "Our disk was full.")];
    review(&app, &by, entry, &void).await;
    let page = app.get(&earlier).await;
    assert_shows(&page, 200, "<h1>notes 1.0.0</h1>");
    assert_shows(&page, 200, "Our disk was full.");
    assert_shows(&review(&app, &by, entry, &[("act", "rerun")]).await, 200, "The rerun is queued");
}

#[tokio::test]
async fn a_notice_from_the_outbox_is_recorded_extended_and_dismissed_by_forms() {
    let app = app().await;
    let by = app.reviewer().await;
    let entry = app.evaluated("npm:notes@1.0.0", dangerous()).await;
    review(&app, &by, entry, &[("act", "verdict"), ("text", "It runs any command.")]).await;
    review(&app, &by, entry, &[("act", "approve"), ("email", "keeper@example.org")]).await;
    app.registry.tick().await.unwrap();
    assert_shows(&get_as(&app, &by, "/review").await, 200, "<h2>Notices to deliver</h2>");
    let case = format!("/review/entries/{entry}");
    assert_shows(&get_as(&app, &by, &case).await, 200, "Record the delivery");

    let page = review(&app, &by, entry, &[("act", "delivered"), ("how", "By hand.")]).await;
    assert_shows(&page, 200, "Held until 15 Mar 2026");
    let extend =
        [("act", "extend"), ("version", "1.0.0"), ("days", "91"), ("reason", "A fix is near.")];
    let refused = post(&app, Some(&by), &case, &extend).await;
    assert_shows(&refused, 400, "An extension is of 1 to 90 days");
    assert_shows(&refused, 400, "A fix is near.</textarea>");
    let page =
        review(&app, &by, entry, &[("act", "extend"), ("days", "3"), ("reason", "Asked.")]).await;
    assert_shows(&page, 200, "Held until 18 Mar 2026");

    let dismiss = [
        ("act", "flag"),
        ("about", "command-execution"),
        ("decision", "dismiss"),
        ("reason", "An echo."),
    ];
    assert_shows(&review(&app, &by, entry, &dismiss).await, 200, "<b>Set aside</b>");
    app.pass(days(17)).await;
    let public = app.get(&format!("/entries/{entry}")).await;
    assert_shows(&public, 200, "A 98.5");
    assert_shows(&public, 200, ">dismissed as wrong<");
    assert!(!public.text.contains("It runs any command."));
    assert_shows(&app.get(&format!("/compare?id={entry}")).await, 200, ">dismissed<");
}

#[tokio::test]
async fn the_private_page_is_kept_from_caches_referrers_and_indexes_until_it_expires() {
    let app = app().await;
    let entry = app.evaluated("npm:notes@1.0.0", dangerous()).await;
    let link = app.notify(&app.reviewer().await, entry, "1.0.0").await;
    let page = app.get(link.path()).await;
    let headers =
        ["cache-control", "referrer-policy", "x-robots-tag"].map(|name| page.header(name));
    assert_eq!(headers, ["no-store", "no-referrer", "noindex"]);
    assert_eq!(
        app.get(&format!("{}/report.json", link.path())).await.json()["score"]["grade"],
        "F"
    );

    // Under that policy a browser hides the origin, and over plain HTTP it sends no other proof.
    let form = app.request(Method::POST, link.path()).header("origin", "null");
    let form = form.header("content-type", "application/x-www-form-urlencoded");
    assert_eq!(send(form.body("act=time&text=A+week")).await.status, 303);
    assert_shows(&app.get(link.path()).await, 200, "More time was asked for");
    let earlier = post(&app, None, link.path(), &[("act", "rerun"), ("fixed", "0.9.0")]).await;
    assert_shows(&earlier, 400, "value=\"0.9.0\"");

    app.pass(days(45)).await;
    assert_shows(&app.get(link.path()).await, 404, "unknown or has expired");
}

#[tokio::test]
async fn a_form_needs_its_session_and_a_session_ends() {
    let app = app().await;
    let (by, other) = (
        app.reviewer().await,
        app.registry.sign_in(crate::harness::CLIENT, "reviewer", PASSWORD).await.unwrap(),
    );
    let queue = format!("act=evaluate&target=npm:notes&csrf={}", other.csrf_token());
    assert_eq!(send(app.request_as(&by, Method::POST, "/review").body(queue)).await.status, 403);
    assert_eq!(app.registry.list().await.unwrap(), []);

    assert_eq!(post(&app, Some(&by), "/review/sign-out", &[]).await.status, 303);
    assert_eq!(get_as(&app, &by, "/review").await.header("location"), "/review/sign-in");
    assert_eq!(get_as(&app, &other, "/review").await.status, 200);
    app.pass(limits::SESSION).await;
    assert_eq!(get_as(&app, &other, "/review").await.status, 303);
}

#[tokio::test]
async fn wrong_passwords_are_throttled_and_never_sent_back() {
    let app = app().await;
    app.reviewer().await;
    for _ in 0..Limits::DEFAULT.failed_sign_ins {
        let wrong =
            post(&app, None, "/review/sign-in", &[("name", "reviewer"), ("password", "a slip")])
                .await;
        assert_shows(&wrong, 403, "value=\"reviewer\"");
        assert!(!wrong.text.contains("a slip"));
    }
    let late =
        post(&app, None, "/review/sign-in", &[("name", "reviewer"), ("password", PASSWORD)]).await;
    assert_shows(&late, 429, "try again in");
    assert_eq!(late.header("retry-after"), "900");
}

#[tokio::test]
async fn the_method_page_works_its_example() {
    let page = app().await.get("/method").await;
    assert_shows(&page, 200, "100 × 35% + 95 × 30% + 100 × 15% + 98 × 20% = A 98.1");
    assert_shows(&page, 200, "0.50, 0.68, 0.79");
}

#[tokio::test]
async fn the_desk_closes_a_problem_and_queues_again_what_was_given_up() {
    let app = app().await;
    let by = app.reviewer().await;
    post(&app, None, "/submit", &[("act", "problem"), ("note", "Ten repeats are too few.")]).await;
    app.add("npm:notes@1.0.0").await;
    let job = app.registry.claim_next().await.unwrap().unwrap();
    let trouble = Trouble::Lasting("there is no such package".to_owned());
    app.registry.abandon(job.id, &job.lease, &trouble).await.unwrap();
    let desk = get_as(&app, &by, "/review").await;
    assert_shows(&desk, 200, "Ten repeats are too few.");
    assert_shows(&desk, 200, "There is no such package.");

    let problem = app.registry.submissions(&by).await.unwrap()[0].id.to_string();
    let close = [("act", "close"), ("about", &problem), ("reason", "Noted.")];
    post(&app, Some(&by), "/review", &close).await;
    post(&app, Some(&by), "/review", &[("act", "retry"), ("about", &job.id.to_string())]).await;
    let desk = get_as(&app, &by, "/review").await;
    for count in ["<b>0</b> Submissions", "<b>0</b> Given up", "<b>1</b> Queued or running"] {
        assert_shows(&desk, 200, count);
    }
}

#[tokio::test]
async fn a_score_that_a_ruling_raised_is_not_called_the_machine_s_alone() {
    let app = app().await;
    let by = app.reviewer().await;
    let plain = app.evaluated("npm:plain@1.0.0", good()).await;
    assert_shows(&app.get(&format!("/entries/{plain}")).await, 200, "Everything here is");

    let entry = app.evaluated("npm:notes@1.0.0", dangerous()).await;
    let flag = [("act", "flag"), ("about", "command-execution")];
    let ruling = [flag, [("decision", "dismiss"), ("reason", "It ran nothing.")]].concat();
    review(&app, &by, entry, &ruling).await;
    assert_shows(&app.get(&format!("/entries/{entry}")).await, 200, "after the rulings");
}

#[tokio::test]
async fn an_entry_s_evidence_is_read_once_and_drawn_again_after_a_change() {
    let app = app().await;
    let path = format!("/entries/{}", app.evaluated("npm:notes@1.0.0", good()).await);
    let first = app.get(&path).await;
    let url = format!("sqlite://{}", app.registry.settings().sqlite_file().display());
    let db = sqlx::AnyPool::connect(&url).await.unwrap();
    sqlx::query("DELETE FROM published_evaluations").execute(&db).await.unwrap();
    assert_eq!(app.get(&path).await, first);

    app.evaluated("npm:notes@1.0.0", with(good(), "reliability", json!(85))).await;
    assert_shows(&app.get(&path).await, 200, "<title>notes 1.0.0: Grade A 96.6");
}
