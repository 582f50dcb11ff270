//! The sync, new versions, reruns and stale marks.

use jiff::SignedDuration;
use serde_json::{Value, json};
use verdict_registry::current::{Synced, Upkeep};
use verdict_registry::{Launch, Limits, Uuid, limits};

use crate::evidence::{self, dangerous, good};
use crate::harness::{App, Database, days};
use crate::integrations::{OFFICIAL, VERDICT, listed};
use crate::upstream::{Upstream, record};

on_both_databases!(
    a_sync_takes_what_it_can_and_follows_changes,
    a_new_version_is_started_as_its_own_record_declares,
    a_sync_retries_and_goes_on_where_it_stopped,
    a_new_release_is_evaluated_and_makes_the_score_stale,
    reruns_raise_confidence_and_an_old_score_goes_stale,
    a_rerun_is_put_off_only_while_the_score_stays_fresh,
);

const JANUARY: &str = "2026-01-10T00:10:00Z";

/// Does every waiting job well, and gives what each was asked to check.
async fn work_all(app: &App) -> Vec<String> {
    let mut done = Vec::new();
    while let Some(job) = app.registry.claim_next().await.unwrap() {
        let report = evidence::report(&job.launch.target, good());
        app.registry.complete(job.id, &job.lease, report).await.unwrap();
        done.push(job.launch.check_args().join(" "));
    }
    done
}

fn changed(mut record: Value, pointer: &str, value: Value) -> Value {
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    record.pointer_mut(parent).unwrap()[key] = value;
    record
}

async fn freshness(app: &App, id: Uuid) -> Value {
    let score = app.get(&format!("/api/scores/{id}")).await.json();
    json!([score["stale"], score["newer_version"]])
}

async fn a_sync_takes_what_it_can_and_follows_changes(app: App) {
    let other = |name, pointer, value| changed(record(name, "1.0.0", JANUARY), pointer, value);
    let mut notes = other("notes", "/server/_meta", json!({VERDICT: {"score": "forged"}}));
    notes["server"]["remotes"] = json!([{"type": "sse", "url": "https://notes.example/sse"}]);
    notes["server"]["packages"][0]["packageArguments"] = json!([
        {"type": "positional", "value": "serve"},
        {"type": "named", "name": "--key", "isRequired": true, "isSecret": true, "default": "k"},
    ]);
    let mut earlier = record("notes", "0.9.0", JANUARY);
    earlier["_meta"][OFFICIAL]["isLatest"] = json!(false);
    let mut hosted = other("hosted", "/server/packages", Value::Null);
    hosted["server"]["remotes"] = json!([{"type": "sse", "url": "https://hosted.example/sse"}]);
    let upstream = Upstream::start(vec![
        json!(7),
        earlier,
        other("nul", "/server/version", json!("1\0")),
        other("typed", "/server/packages", json!("npm")),
        other("impostor", "/server/name", json!("mcp-verdict.npm/notes")),
        other("image", "/server/packages/0/registryType", json!("oci")),
        other("option", "/server/packages/0/identifier", json!("--registry=x")),
        other("private", "/server/packages/0/registryBaseUrl", json!("https://npm.example")),
        hosted,
        notes,
    ])
    .await;
    let sync = async || app.registry.sync(&upstream.service).await.unwrap();
    assert_eq!(
        sync().await,
        Synced { stored: 3, unsupported: 3, malformed: 4, ..Synced::default() }
    );
    assert!(listed(&app, "").await.is_empty(), "nothing is listed before it is published");
    // What is left open is for `check` to fill in, and a secret's default is dropped.
    let [launch] = &work_all(&app).await[..] else { panic!("one job is due") };
    assert!(
        launch.starts_with("npm:notes@1.0.0 --declared={")
            && launch.contains("--key")
            && !launch.contains("default"),
        "{launch}"
    );
    let shown = app.get("/v0.1/servers/io.example%2Fnotes/versions/latest").await.json();
    assert_eq!(shown["_meta"][VERDICT]["score"]["grade"], "A");
    assert_eq!(json!([shown["server"]["remotes"], shown["server"]["_meta"]]), json!([null, null]));

    assert_eq!((sync().await.unchanged, work_all(&app).await.len()), (3, 0));
    assert_eq!(upstream.contents().asked.last().unwrap()["updated_since"], "2026-01-10T00:00:00Z");

    upstream.contents().records = vec![record("notes", "1.1.0", "2026-02-01T00:00:00Z")];
    sync().await;
    let id = app.registry.list().await.unwrap()[0].entry_id;
    assert_eq!(freshness(&app, id).await, json!([true, "1.1.0"]));
    assert_eq!(work_all(&app).await, [launch.replace("1.0.0", "1.1.0")]);
    assert_eq!(listed(&app, "?version=latest").await, ["io.example/notes 1.1.0"]);

    let mut deleted =
        changed(record("notes", "1.1.0", "2026-02-02T00:00:00Z"), "/server/packages", Value::Null);
    deleted["_meta"][OFFICIAL]["status"] = json!("deleted");
    upstream.contents().records = vec![deleted];
    app.pass(days(30)).await;
    assert_eq!(sync().await, Synced { deleted: 1, ..Synced::default() });
    assert_eq!(listed(&app, "").await, ["io.example/notes 1.0.0"]);
    let since =
        app.get("/v0.1/servers?version=1.1.0&updated_since=2026-03-30T00:00:00Z").await.json();
    assert_eq!(since["servers"][0]["_meta"][OFFICIAL]["status"], "deleted");
    app.registry.follow_schedule(&Upkeep { reruns: true, ..Upkeep::default() }).await.unwrap();
    assert!(work_all(&app).await.is_empty(), "a deleted version is not run again");
    assert_eq!(app.get(&format!("/api/scores/{id}")).await.json()["version"], "1.1.0");
}

async fn a_new_version_is_started_as_its_own_record_declares(app: App) {
    app.evaluated("npm:notes@1.0.0", good()).await;
    let needed = json!([{"type": "named", "name": "--root", "isRequired": true}]);
    let newer =
        changed(record("notes", "1.1.0", JANUARY), "/server/packages/0/packageArguments", needed);
    let upstream = Upstream::start(vec![newer]).await;
    app.registry.sync(&upstream.service).await.unwrap();
    let [launch] = &work_all(&app).await[..] else { panic!("one job is due") };
    assert!(launch.starts_with("npm:notes@1.1.0 --declared={"), "{launch}");
}

async fn a_sync_retries_and_goes_on_where_it_stopped(app: App) {
    app.evaluated("npm:a@1.0.0", good()).await;
    let upstream =
        Upstream::start(["a", "b", "c"].map(|n| record(n, "1.0.0", JANUARY)).into()).await;
    let upkeep = Upkeep { sync_from: Some(upstream.service.clone()), ..Upkeep::default() };
    let other = app.beside(|_| {}).await;
    let asked = || std::mem::take(&mut upstream.contents().asked);
    app.registry.sync_if_due(&Upkeep::default()).await.unwrap();
    assert!(asked().is_empty());

    upstream.contents().statuses = [429, 503, 200, 500, 500, 500].into();
    let failure = app.registry.sync_if_due(&upkeep).await.unwrap_err().to_string();
    assert!(failure.ends_with("/base: it answered 500 Internal Server Error"), "{failure}");
    assert_eq!(asked().len(), 6);

    app.pass(SignedDuration::from_mins(5)).await;
    let both = tokio::join!(app.registry.sync_if_due(&upkeep), other.registry.sync_if_due(&upkeep));
    assert!(both.0.is_ok() && both.1.is_ok());
    assert_eq!(asked().iter().map(|query| &query["cursor"]).collect::<Vec<_>>(), ["a/b:&2"]);
    other.registry.follow_schedule(&upkeep).await.unwrap();
    assert_eq!(work_all(&app).await, ["npm:b@1.0.0", "npm:c@1.0.0"]);
    assert_eq!(
        listed(&app, "?search=/a").await,
        ["io.example/a 1.0.0"],
        "it has its official name"
    );

    app.pass(limits::SYNC_EVERY).await;
    upstream.contents().repeats_its_cursor = true;
    let failure = other.registry.sync_if_due(&upkeep).await.unwrap_err().to_string();
    assert!(failure.ends_with("its pages do not end"), "{failure}");
}

#[tokio::test]
async fn a_large_sync_joins_the_queue_as_there_is_room() {
    let (app, room) =
        (App::new(Database::Sqlite).await, Limits::DEFAULT.scheduled_waiting as usize);
    let records = (0..room + 2).map(|n| record(&format!("p{n}"), "1.0.0", JANUARY));
    let upstream = Upstream::start(records.collect()).await;
    app.registry.sync(&upstream.service).await.unwrap();
    assert_eq!(app.registry.list().await.unwrap().len(), room);
    app.work(good()).await;
    app.registry.follow_schedule(&Upkeep::default()).await.unwrap();
    assert_eq!(app.registry.list().await.unwrap().len(), room + 1);
}

async fn a_new_release_is_evaluated_and_makes_the_score_stale(app: App) {
    let launch = Launch::parse("npm:@scope/notes@1.0.0", "--root {workspace}").unwrap();
    let id = app.registry.add(&launch, None).await.unwrap();
    app.add("npm:gone@1.0.0").await;
    app.add("pypi:git-tools[all]==0.9").await;
    work_all(&app).await;
    let upstream = Upstream::start(Vec::new()).await;
    let files = json!([
        {"filename": "git_tools-0.9-py3-none-any.whl"}, {"filename": "git-tools-0.10.tar.gz", "yanked": false},
        {"filename": "git_tools-0.11-py3-none-any.whl", "yanked": "bad"}, {"filename": "git_tools-1.0rc1.tar.gz"},
    ]);
    upstream.contents().documents = [
        ("/base/@scope%2fnotes", json!({"dist-tags": {"latest": "1.1.0", "next": "2.0.0"}})),
        ("/base/git-tools/", json!({"files": files})),
    ]
    .into();
    let index = Some(upstream.service.clone());
    let upkeep = Upkeep { npm_registry: index.clone(), pypi_index: index, ..Upkeep::default() };
    let watch = async || {
        app.registry.watch_releases(&upkeep).await.unwrap();
        app.registry.follow_schedule(&upkeep).await.unwrap();
    };
    assert_eq!(freshness(&app, id).await, json!([false, null]));
    watch().await;
    watch().await;
    assert_eq!(upstream.contents().asked.len(), 3);
    assert_eq!(freshness(&app, id).await, json!([true, "1.1.0"]));

    assert!(app.get(&format!("/entries/{id}")).await.text.contains("Version 1.1.0 is out"));
    let while_waiting = app.get(&format!("/api/entries/{id}")).await;
    let held = app.work(dangerous()).await;
    assert_eq!(app.get(&format!("/api/entries/{id}")).await, while_waiting);
    assert_eq!(work_all(&app).await, ["pypi:git-tools[all]==0.10"]);
    app.pass(limits::WATCH_EVERY).await;
    watch().await;
    assert!(work_all(&app).await.is_empty());

    let reviewer = app.reviewer().await;
    app.registry.void(&reviewer, held, "Our sandbox was at fault.").await.unwrap();
    app.registry.rerun(&reviewer, id, "1.1.0", None).await.unwrap();
    assert_eq!(work_all(&app).await, ["npm:@scope/notes@1.1.0 -- --root {workspace}"]);
    assert_eq!(freshness(&app, id).await, json!([false, null]));
}

async fn reruns_raise_confidence_and_an_old_score_goes_stale(app: App) {
    let (id, other) = (app.evaluated("npm:notes@1.0.0", good()).await, app.beside(|_| {}).await);
    let upkeep = Upkeep { reruns: true, ..Upkeep::default() };
    let mut reruns = Vec::new();
    for day in 1..=7 {
        app.pass(days(1)).await;
        let both = tokio::join!(
            app.registry.follow_schedule(&upkeep),
            other.registry.follow_schedule(&upkeep)
        );
        assert!(both.0.is_ok() && both.1.is_ok());
        reruns.extend(work_all(&app).await.iter().map(|_| day));
    }
    assert_eq!(reruns, [1, 3, 7]);
    assert_eq!(app.get(&format!("/api/scores/{id}")).await.json()["confidence"], 0.85);

    for (pause, is_stale) in [(59, false), (1, true)] {
        app.pass(days(pause)).await;
        app.registry.follow_schedule(&Upkeep::default()).await.unwrap();
        assert_eq!(freshness(&app, id).await, json!([is_stale, null]));
        assert_eq!(app.get("/api/entries").await.json()["entries"][0]["score"]["stale"], is_stale);
        assert_eq!(app.get("/").await.text.contains(">stale<"), is_stale);
        assert_eq!(
            app.get(&format!("/entries/{id}")).await.text.contains("over 60 days ago"),
            is_stale
        );
    }
    assert!(work_all(&app).await.is_empty(), "reruns were off");
    app.registry.follow_schedule(&upkeep).await.unwrap();
    assert_eq!(work_all(&app).await.len(), 1);
    assert_eq!(freshness(&app, id).await, json!([false, null]));
}

async fn a_rerun_is_put_off_only_while_the_score_stays_fresh(app: App) {
    let id = app.evaluated("npm:notes@1.0.0", good()).await;
    let upkeep = Upkeep { reruns: true, late_reruns: 100, ..Upkeep::default() };
    for (pause, reruns) in [(1, 0), (28, 0), (28, 1)] {
        app.pass(days(pause)).await;
        app.registry.follow_schedule(&upkeep).await.unwrap();
        assert_eq!(freshness(&app, id).await, json!([false, null]));
        assert_eq!(work_all(&app).await.len(), reruns);
    }
}
