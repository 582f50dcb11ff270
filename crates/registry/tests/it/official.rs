//! What the official registry's records do to an entry: its name, its settings and its removal.

use reqwest::Method;
use serde_json::{Value, json};
use verdict_registry::current::Upkeep;
use verdict_registry::limits;

use crate::evidence::{dangerous, good, needs_a_key, with};
use crate::harness::{App, Database, days, send};
use crate::integrations::{OFFICIAL, VERDICT, listed};
use crate::upstream::{Upstream, record};

on_both_databases!(
    a_removal_is_said_everywhere_and_leaves_the_number,
    a_url_takes_only_its_owner_s_name_with_its_variables_filled,
    a_version_found_by_watching_keeps_the_official_settings,
);

const JANUARY: &str = "2026-01-10T00:10:00Z";
const REMOVED: &str =
    "This server was removed from the official MCP Registry, with the message “Malware”.";

fn in_state(mut record: Value, status: &str, message: &str) -> Value {
    record["_meta"][OFFICIAL]["status"] = json!(status);
    record["_meta"][OFFICIAL]["statusMessage"] = json!(message);
    record
}

fn remote(name: &str, remotes: Value) -> Value {
    let mut record = record("any", "unversioned", JANUARY);
    record["server"] = json!({"name": name, "description": "Hosted", "version": "unversioned", "remotes": remotes});
    record
}

async fn sync(app: &App, upstream: &Upstream, records: Vec<Value>) {
    upstream.contents().records = records;
    app.registry.sync(&upstream.service).await.unwrap();
}

/// Has the watch find this as the latest release of `notes`.
async fn watch(app: &App, upstream: &Upstream, latest: &str) {
    upstream.contents().documents =
        [("/base/notes", json!({"dist-tags": {"latest": latest}}))].into();
    let upkeep = Upkeep { npm_registry: Some(upstream.service.clone()), ..Upkeep::default() };
    app.pass(limits::WATCH_EVERY).await;
    app.registry.watch_releases(&upkeep).await.unwrap();
    app.registry.follow_schedule(&upkeep).await.unwrap();
}

async fn a_removal_is_said_everywhere_and_leaves_the_number(app: App) {
    let (upstream, notes) = (Upstream::start(Vec::new()).await, record("notes", "1.0.0", JANUARY));
    let id = app.evaluated("npm:notes@1.0.0", good()).await;
    app.evaluated("npm:keyed@1.0.0", needs_a_key()).await;
    sync(&app, &upstream, vec![notes.clone()]).await;
    watch(&app, &upstream, "1.1.0").await;
    app.work(good()).await;
    let before = app.get(&format!("/api/scores/{id}")).await.json();
    sync(&app, &upstream, vec![in_state(notes.clone(), "deleted", "Malware")]).await;

    for version in ["", "?version=1.0.0"] {
        let score = app.get(&format!("/api/scores/{id}{version}")).await.json();
        assert_eq!(
            json!([score["warning"], score["composite"]]),
            json!([REMOVED, before["composite"]])
        );
        let badge = app.get(&format!("/api/entries/{id}/badge.json{version}")).await.json();
        assert_eq!(badge["color"], "#c62828");
        assert!(badge["message"].as_str().unwrap().ends_with("removed from the official registry"));
        assert_eq!(app.get(&format!("/api/entries/{id}/bundle{version}")).await.status, 409);
    }
    for path in [
        format!("/entries/{id}"),
        format!("/compare?id={id}"),
        "/api/export".into(),
        "/api/feed".into(),
    ] {
        assert!(app.get(&path).await.text.contains(REMOVED), "{path}");
    }
    let list = app.get("/").await.text;
    assert!(list.find(">keyed<") < list.find(">removed from the official registry<"));
    assert!(!list.contains("security warning"));
    assert_eq!(app.get("/api/entries?min_grade=F").await.json()["entries"], json!([]));
    let asked = app.request(Method::POST, "/api/lookup").json(&json!({"purls": ["npm:notes"]}));
    assert_eq!(send(asked).await.json()["results"][0]["removed"], true);
    assert!(listed(&app, "?search=notes").await.is_empty());
    let path = "/v0.1/servers/io.example%2Fnotes/versions/1.1.0?include_deleted=true";
    let meta = app.get(path).await.json()["_meta"].take();
    assert_eq!(
        json!([meta[OFFICIAL]["status"], meta[OFFICIAL]["statusMessage"]]),
        json!(["deleted", "Malware"])
    );
    assert_eq!(meta[VERDICT]["removed"], true);

    watch(&app, &upstream, "1.2.0").await;
    assert!(app.registry.claim_next().await.unwrap().is_none(), "a removed server is not run");
    app.evaluated("npm:notes@1.1.0", good()).await;
    assert_eq!(app.get(&format!("/api/scores/{id}")).await.json()["warning"], REMOVED);
    assert_eq!(app.get("/api/feed").await.text.matches("(removed, ").count(), 1);

    sync(&app, &upstream, vec![in_state(notes, "deprecated", "Use another")]).await;
    assert_eq!(app.get(&format!("/api/scores/{id}")).await.json()["warning"], Value::Null);
    assert!(
        app.get(&format!("/entries/{id}?version=1.0.0")).await.text.contains("<q>Use another</q>")
    );
}

#[tokio::test]
async fn a_removed_version_leaves_the_others_alone_and_keeps_its_flag() {
    let app = App::new(Database::Sqlite).await;
    app.evaluated("npm:notes@1.0.0", good()).await;
    let id = app.evaluated("npm:notes@2.0.0", dangerous()).await;
    app.notify(&app.reviewer().await, id, "2.0.0").await;
    app.pass(days(14)).await;
    // It was deleted before the first sync.
    let deleted = in_state(record("notes", "2.0.0", JANUARY), "deleted", "");
    let upstream = Upstream::start(vec![record("notes", "1.0.0", JANUARY), deleted]).await;
    app.registry.sync(&upstream.service).await.unwrap();

    let warning = async |version| app.registry.score(id, Some(version)).await.unwrap().warning;
    assert_eq!(warning("1.0.0").await, None);
    assert_eq!(
        warning("2.0.0").await.unwrap(),
        "This version was removed from the official MCP Registry. It was seen to do command-execution."
    );
    assert!(app.registry.details(id, None).await.unwrap().release.has_high_flag());
}

async fn a_url_takes_only_its_owner_s_name_with_its_variables_filled(app: App) {
    const URL: &str = "https://eu.notes.example/mcp";
    let id = app.evaluated(URL, with(good(), "flags", json!([]))).await;
    let own = listed(&app, "").await;
    let upstream = Upstream::start(Vec::new()).await;
    let claim = |name| remote(name, json!([{"type": "streamable-http", "url": URL}]));
    let strangers = ["io.github.stranger/notes", "example.otes/notes", "example/notes"].map(claim);
    sync(&app, &upstream, strangers.to_vec()).await;
    assert_eq!(listed(&app, "").await, own);
    sync(&app, &upstream, strangers.map(|r| in_state(r, "deleted", "Malware")).to_vec()).await;
    assert_eq!(app.registry.score(id, None).await.unwrap().warning, None);

    let remotes = json!([
        {"type": "sse", "url": "https://eu.notes.example/sse"},
        {"type": "streamable-http", "url": "https://notes.example/{tenant}/mcp", "variables": {"tenant": {}}},
        {"type": "streamable-http", "url": "https://{region}.notes.example/mcp",
         "variables": {"region": {"default": "eu", "choices": ["us", "eu"]}}},
    ]);
    sync(&app, &upstream, vec![remote("example.notes/hosted", remotes)]).await;
    assert_eq!(listed(&app, "").await, ["example.notes/hosted unversioned"]);
    let shown = app.get("/v0.1/servers").await.json();
    assert_eq!(
        shown["servers"][0]["server"]["remotes"],
        json!([{"type": "streamable-http", "url": URL}])
    );
}

async fn a_version_found_by_watching_keeps_the_official_settings(app: App) {
    let with_settings = |version, argument| {
        let mut record = record("notes", version, JANUARY);
        let package = &mut record["server"]["packages"][0];
        package["packageArguments"] = json!([{"type": "positional", "value": argument}]);
        package["environmentVariables"] = json!([{"name": "KEY", "isSecret": true}]);
        record
    };
    let mut earlier = with_settings("1.9.0", "start");
    earlier["_meta"][OFFICIAL]["isLatest"] = json!(false);
    let upstream = Upstream::start(Vec::new()).await;
    sync(&app, &upstream, vec![earlier, with_settings("1.10.0", "serve")]).await;
    app.work(good()).await;
    watch(&app, &upstream, "1.11.0").await;
    app.work(good()).await;
    let latest = app.get("/v0.1/servers/io.example%2Fnotes/versions/latest").await.json();
    assert_eq!(latest["server"], with_settings("1.11.0", "serve")["server"]);
}

#[tokio::test]
async fn the_subregistry_names_the_headers_that_a_browser_may_send() {
    let app = App::new(Database::Sqlite).await;
    let preflight = app.request(Method::OPTIONS, "/v0.1/servers");
    let preflight = send(preflight.header("access-control-request-method", "GET")).await;
    for reply in [preflight, app.get("/v0.1/servers").await] {
        assert!(
            reply.header("access-control-allow-headers").starts_with("Authorization, Content-Type")
        );
        assert_eq!(reply.header("access-control-allow-methods"), "GET, HEAD, OPTIONS");
    }
}
