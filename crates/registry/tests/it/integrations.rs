//! The batch look-up, the export, the feed and the subregistry.

use reqwest::Method;
use serde_json::{Value, json};
use verdict_registry::directory::Directory;

use crate::evidence::{dangerous, good, needs_a_key, with};
use crate::harness::{App, Database, Reply, days, send};

on_both_databases!(
    a_batch_answers_each_purl_for_its_own_version,
    the_export_holds_every_published_version,
    the_feed_tells_only_of_changed_letters,
    the_subregistry_pages_and_filters,
);

pub const VERDICT: &str = "io.mcp-verdict/verdict";
pub const OFFICIAL: &str = "io.modelcontextprotocol.registry/official";

/// C 76.1.
fn middling() -> Value {
    with(with(good(), "reliability", json!(55)), "latency_ms", json!(3150))
}

async fn look_up(app: &App, purls: Value) -> Reply {
    send(app.request(Method::POST, "/api/lookup").json(&json!({"purls": purls}))).await
}

/// Each server on a page, as `name version`.
pub async fn listed(app: &App, query: &str) -> Vec<String> {
    let page = app.get(&format!("/v0.1/servers{query}")).await.json();
    let line = |row: &Value| format!("{} {}", row["server"]["name"], row["server"]["version"]);
    page["servers"].as_array().unwrap().iter().map(|row| line(row).replace('"', "")).collect()
}

async fn a_batch_answers_each_purl_for_its_own_version(app: App) {
    app.evaluated("npm:@scope/notes@1.0.0", middling()).await;
    app.evaluated("npm:@scope/notes@2.0.0", good()).await;
    app.evaluated("npm:@scope/notes@3.0.0", dangerous()).await;
    app.evaluated("pypi:keyed==1.0", needs_a_key()).await;
    let cases = [
        ("pkg:npm/%40scope/notes", "graded", json!("A")),
        ("pkg:npm/@scope/notes@1.0.0", "graded", json!("C")),
        ("pkg:npm/%40scope/notes@1.5.0", "unknown", Value::Null),
        ("pkg:npm/%40scope/notes@3.0.0", "unknown", Value::Null),
        ("pkg:pypi/Keyed@1.0", "ungraded", Value::Null),
        ("pkg:npm/%40scope/notes@1", "invalid", Value::Null),
        ("pkg:cargo/notes", "invalid", Value::Null),
        ("\0", "invalid", Value::Null),
    ];
    let reply = look_up(&app, cases.iter().map(|case| case.0).collect()).await.json();
    for (at, (purl, status, grade)) in cases.iter().enumerate() {
        let answer = &reply["results"][at];
        let got = json!([answer["purl"], answer["status"], answer["score"]["grade"]]);
        assert_eq!(got, json!([purl, status, grade]));
    }
    let refused = look_up(&app, json!(vec!["npm:a"; 501])).await;
    assert_eq!(refused.status, 400);
    assert_eq!(refused.json()["message"], "`purls` is over the limit of 500");
}

async fn the_export_holds_every_published_version(app: App) {
    assert_eq!(app.get("/api/export").await.text, "");
    app.evaluated("npm:notes@1.0.0", middling()).await;
    let id = app.evaluated("npm:notes@2.0.0", good()).await;
    app.add("npm:notes@3.0.0").await;
    let export = app.get("/api/export").await;
    assert_eq!(export.header("transfer-encoding"), "chunked");
    let lines: Vec<Value> = export.text.lines().map(|l| serde_json::from_str(l).unwrap()).collect();
    let of = async |version| app.get(&format!("/api/entries/{id}?version={version}")).await.json();
    assert_eq!(lines, [of("1.0.0").await, of("2.0.0").await]);

    let again = || {
        send(app.request(Method::GET, "/api/export").header("if-none-match", export.header("etag")))
    };
    app.work(dangerous()).await;
    assert_eq!(again().await.status, 304);
    app.evaluated("npm:other@1.0.0", good()).await;
    assert_eq!(again().await.text.lines().count(), 3);
}

async fn the_feed_tells_only_of_changed_letters(app: App) {
    let titles = async |query: &str| {
        let feed = app.get(&format!("/api/feed{query}")).await.text;
        let titles = feed.split("<title>").skip(2).map(|rest| rest.split_once('<').unwrap().0);
        titles.map(|title| title.replace(" (2 of 2 judged)", "")).collect::<Vec<_>>()
    };
    let id = app.evaluated("npm:notes@1.0.0", good()).await;
    app.evaluated("npm:notes@1.0.0", good()).await;
    app.evaluated("npm:notes@1.1.0", good()).await;
    app.evaluated("npm:keyed@1.0.0", needs_a_key()).await;
    app.evaluated("npm:notes@2.0.0", middling()).await;
    let mut hostile = dangerous();
    hostile["flags"][0]["summary"] = json!("</summary><x>&\u{1b}\u{ffff}");
    let held = app.evaluated("npm:shell@1.0.0", hostile).await;
    let of_notes = ["notes 2.0.0: C 76.1, was A 98.1", "notes 1.0.0: A 98.1"];
    assert_eq!(titles("").await, of_notes);

    app.notify(&app.reviewer().await, held, "1.0.0").await;
    app.pass(days(14)).await;
    assert_eq!(titles("").await[0], "shell 1.0.0: F 40.0 (high flag, 2 of 2 judged)");
    assert_eq!(titles(&format!("?entry={id}")).await, of_notes);
    assert_eq!(titles("?before=2").await, of_notes[1..]);
    let feed = app.get("/api/feed").await;
    assert!(feed.header("content-type").starts_with("application/atom+xml"));
    assert!(
        !feed.text.contains("<x>") && !feed.text.contains(['\u{1b}', '\u{ffff}']),
        "{}",
        feed.text
    );
}

async fn the_subregistry_pages_and_filters(app: App) {
    for target in ["npm:@scope/notes@2.0.0", "npm:@scope/notes@1.0.0", "pypi:git-tools==0.3"] {
        app.evaluated(target, good()).await;
    }
    app.evaluated("npm:@scope/notes@3.0.0", dangerous()).await;
    let all = [
        "mcp-verdict.npm.scope/notes 1.0.0",
        "mcp-verdict.npm.scope/notes 2.0.0",
        "mcp-verdict.pypi/git-tools 0.3",
    ];
    assert_eq!(listed(&app, "").await, all);
    assert_eq!(listed(&app, "?version=latest").await, all[1..]);
    assert_eq!(listed(&app, "?search=NOTE&version=1.0.0").await, all[..1]);
    assert!(listed(&app, "?search=git_%25").await.is_empty());
    let metadata = app.get("/v0.1/servers?limit=2").await.json()["metadata"].take();
    assert_eq!(metadata["count"], 2);
    let rest = format!("?limit=2&cursor={}", metadata["nextCursor"].as_str().unwrap());
    assert_eq!(listed(&app, &rest).await, all[2..]);
    assert_eq!(
        app.get(&format!("/v0.1/servers{rest}")).await.json()["metadata"],
        json!({"count": 1})
    );

    let versions = "/mcp-verdict.npm.scope%2Fnotes/versions";
    assert_eq!(listed(&app, versions).await, [all[1], all[0]]);
    let latest = app.get(&format!("/v0.1/servers{versions}/latest")).await;
    assert_eq!(latest.header("access-control-allow-origin"), "*");
    let latest = latest.json();
    assert_eq!(latest["server"]["packages"][0]["identifier"], "@scope/notes");
    assert_eq!(latest["_meta"][OFFICIAL]["isLatest"], true);
    assert_eq!(
        latest["_meta"][VERDICT]["score"],
        app.get("/api/scores?purl=npm:@scope/notes").await.json()
    );
    assert_eq!(
        app.get(&format!("/v0.1/servers{versions}/3.0.0")).await.json()["error"],
        "not_found"
    );

    app.pass(days(1)).await;
    app.evaluated("npm:@scope/notes@1.0.0", middling()).await;
    assert_eq!(listed(&app, "?updated_since=2026-03-02T12:00:00.5Z").await, all[..1]);
    for query in ["limit=101", "cursor=x", "updated_since=yesterday"] {
        assert_eq!(app.get(&format!("/v0.1/servers?{query}")).await.json()["error"], "bad_request");
    }
}

#[tokio::test]
async fn a_wrong_address_is_not_taken_for_an_unknown_server() {
    let app = App::new(Database::Sqlite).await;
    let at = |path: &str| Directory::Registry(format!("{}{path}", app.base).parse().unwrap());
    let target = "npm:notes".parse().unwrap();
    assert!(at("").find(&target).await.unwrap().is_none());
    let fault = at("/api").find(&target).await.unwrap_err();
    assert!(fault.to_string().ends_with("it answered 404 Not Found"), "{fault}");
}
