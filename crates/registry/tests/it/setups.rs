//! An entry's test set-up: who gets its secrets, and what a real service can do to its score.

use std::fs;

use reqwest::Method;
use serde_json::{Value, json};
use verdict_registry::setup::{Secrets, TestSetup};
use verdict_registry::wire::Decision;
use verdict_registry::{Error, Launch, Uuid, http};

use crate::evidence::{self, dangerous, good, needs_a_key, with};
use crate::harness::{App, send};
use crate::upstream::{Upstream, record};

on_both_databases!(
    a_live_run_follows_a_clean_one_and_its_secret_shows_nowhere,
    a_flagged_version_and_an_untrusted_worker_get_no_secret,
    a_flag_that_was_confirmed_as_high_bars_the_secret_once_resolved,
    only_a_live_run_shows_the_fix_of_what_a_live_run_found,
    trouble_at_the_service_or_a_lost_key_leaves_the_score,
    a_kept_secret_never_follows_a_new_host,
    strangers_urls_are_evaluated_on_request_and_one_at_a_time_for_each_host,
);

const KEY: &str = "planted-k3y-of-the-account";

fn setup(host: &str) -> TestSetup {
    let mut setup = TestSetup::default();
    setup.profile = Some("[launch]\nargs = ['--quiet']".to_owned());
    setup.hosts.insert(host.to_owned());
    setup.secrets.insert("NOTES_KEY".to_owned());
    setup
}

fn secrets() -> Secrets {
    [("NOTES_KEY".to_owned(), KEY.to_owned())].into()
}

async fn add(app: &App) -> Uuid {
    let mut launch = Launch::parse("npm:notes@1.0.0", "").unwrap();
    launch.setup = Some(setup("api.notes.test").into());
    app.registry.add_with_secrets(&launch, None, &secrets()).await.unwrap()
}

fn on(basis: &str) -> Value {
    with(good(), "basis", json!(basis))
}

async fn basis(app: &App, entry: Uuid) -> Value {
    app.get(&format!("/api/scores/{entry}")).await.json()["basis"].take()
}

async fn a_live_run_follows_a_clean_one_and_its_secret_shows_nowhere(app: App) {
    let (registry, entry) = (&app.registry, add(&app).await);
    let plain = registry.claim_next().await.unwrap().unwrap();
    assert_eq!(plain.launch.setup.as_ref().unwrap().flags(), ["--profile=profile.toml"]);
    assert!(registry.secrets(plain.id, &plain.lease, None).await.is_err());
    let report = |evaluation| evidence::report(&plain.launch.target, evaluation);
    registry.complete(plain.id, &plain.lease, report(on("stand-in"))).await.unwrap();
    assert_eq!(basis(&app, entry).await, "stand-in");

    let live = registry.claim_next().await.unwrap().unwrap();
    assert!(registry.secrets(live.id, "another lease", None).await.is_err());
    assert_eq!(registry.secrets(live.id, &live.lease, None).await.unwrap(), secrets());
    // As a worker with a fault would hand it in.
    let careless = on("live").to_string().replace("a note", KEY).parse().unwrap();
    registry.complete(live.id, &live.lease, report(careless)).await.unwrap();
    assert_eq!(basis(&app, entry).await, "live");
    assert!(registry.claim_next().await.unwrap().is_none());

    let (reviewer, mut seen) = (app.reviewer().await, String::new());
    let routes = http::routes();
    for route in routes.table().filter(|route| route.method == Method::GET) {
        for id in [entry, live.id] {
            let path = route.path.replace("{id}", &id.to_string()).replace("{version}", "1.0.0");
            let path = path.replace("{name}", "mcp-verdict.npm%2Fnotes");
            let reply = app.request_as(&reviewer, Method::GET, &path).send().await.unwrap();
            seen += &String::from_utf8_lossy(&reply.bytes().await.unwrap());
        }
    }
    let log = app.get(&format!("/api/entries/{entry}/log")).await.text;
    assert!(log.contains("--allow-host=api.notes.test --secret=NOTES_KEY"), "{log}");
    let runs = registry.details(entry, None).await.unwrap().release.evaluations;
    assert!(runs.iter().any(|run| run.command.contains(" --secret=NOTES_KEY ")), "{runs:?}");
    let data = &registry.settings().data;
    registry.backup(&data.join("backup.db")).await.unwrap();
    for file in fs::read_dir(data).unwrap() {
        seen += &String::from_utf8_lossy(&fs::read(file.unwrap().path()).unwrap_or_default());
    }
    assert!(seen.contains("NOTES_KEY") && seen.contains("{secret}") && !seen.contains(KEY));
    let key = fs::read_to_string(registry.settings().secrets_key_file()).unwrap();
    assert_eq!(seen.matches(key.trim()).count(), 1, "the key is only in its own file");
}

async fn a_flagged_version_and_an_untrusted_worker_get_no_secret(app: App) {
    let registry = &app.registry;
    add(&app).await;
    app.work(dangerous()).await;
    assert!(registry.claim_next().await.unwrap().is_none());

    app.add("npm:notes@1.0.1").await;
    app.work(needs_a_key()).await;
    let live = registry.desk(&app.reviewer().await).await.unwrap().unfinished[0].evaluation_id;
    registry.add_worker("plain").await.unwrap();
    let token = registry.add_trusted_worker("trusted").await.unwrap();
    assert!(registry.claim(live, Some("plain")).await.unwrap().is_none());
    app.pass(jiff::SignedDuration::from_secs(10)).await;
    let job = registry.claim(live, Some("trusted")).await.unwrap().unwrap();
    assert!(registry.secrets(live, &job.lease, Some("plain")).await.is_err());
    let request = app.request(Method::POST, &format!("/api/worker/{live}/secrets"));
    let reply = send(request.bearer_auth(token).header("x-lease", &job.lease)).await;
    assert_eq!(reply.json(), json!({"NOTES_KEY": KEY}));
}

async fn a_flag_that_was_confirmed_as_high_bars_the_secret_once_resolved(app: App) {
    let (registry, entry, reviewer) = (&app.registry, add(&app).await, app.reviewer().await);
    let check = "hidden-instructions";
    let flags = json!([evidence::flag(check, "medium", &["run"])]);
    app.work(with(on("stand-in"), "flags", flags)).await;
    for decision in [Decision::ConfirmHigh, Decision::Resolve] {
        registry.rule_on_flag(&reviewer, entry, "1.0.0", check, decision, "Seen.").await.unwrap();
    }
    let live = registry.claim_next().await.unwrap().unwrap();
    let refusal = registry.secrets(live.id, &live.lease, None).await.unwrap_err();
    assert!(matches!(refusal, Error::Invalid(why) if why.contains("high flag")));
}

async fn only_a_live_run_shows_the_fix_of_what_a_live_run_found(app: App) {
    let entry = add(&app).await;
    app.work(on("stand-in")).await;
    app.work(with(dangerous(), "basis", json!("live"))).await;
    let link = app.notify(&app.reviewer().await, entry, "1.0.0").await;
    let is_flagged = async || app.registry.case_file(&link).await.unwrap().release.has_high_flag();
    app.registry.ask_for_rerun(&link, "1.0.1").await.unwrap();
    app.work(on("stand-in")).await;
    assert!(is_flagged().await);
    app.work(on("live")).await;
    assert!(!is_flagged().await);
}

async fn trouble_at_the_service_or_a_lost_key_leaves_the_score(app: App) {
    let (registry, entry) = (&app.registry, add(&app).await);
    app.work(on("stand-in")).await;
    let before = app.get(&format!("/api/scores/{entry}")).await;
    let unmeasured = with(on("live"), "reliability", Value::Null);
    for trouble in [needs_a_key(), evidence::does_not_start(), unmeasured] {
        app.work(with(trouble, "basis", json!("live"))).await;
        assert_eq!(app.get(&format!("/api/scores/{entry}")).await, before);
        let reason = &registry.given_up().await.unwrap()[0].reason;
        assert!(reason.starts_with("the real service gave no grade"), "{reason}");
        registry.retry_given_up(None).await.unwrap();
    }
    fs::remove_file(registry.settings().secrets_key_file()).unwrap();
    let job = registry.claim_next().await.unwrap().unwrap();
    let refusal = registry.secrets(job.id, &job.lease, None).await.unwrap_err();
    assert!(matches!(refusal, Error::Invalid(why) if why.contains("give them again")));
    add(&app).await;
    assert_eq!(registry.secrets(job.id, &job.lease, None).await.unwrap(), secrets());
}

async fn a_kept_secret_never_follows_a_new_host(app: App) {
    let (registry, entry, reviewer) = (&app.registry, add(&app).await, app.reviewer().await);
    app.work(dangerous()).await;
    let set_up =
        async |host, given| registry.set_up(&reviewer, entry, "1.0.0", &setup(host), &given).await;
    set_up("api.notes.test", Secrets::new()).await.unwrap();
    assert!(set_up("elsewhere.test", Secrets::new()).await.is_err());
    assert!(set_up(KEY, secrets()).await.is_err_and(|error| !error.to_string().contains(KEY)));
    set_up("elsewhere.test", secrets()).await.unwrap();

    let link = app.notify(&reviewer, entry, "1.0.0").await;
    registry.propose_profile(&link, "# Mine <b>").await.unwrap();
    let page = async |path: String| send(app.request_as(&reviewer, Method::GET, &path)).await.text;
    assert!(page("/review".into()).await.contains("Proposed profiles"));
    assert!(page(format!("/review/entries/{entry}")).await.contains("# Mine &#60;b&#62;"));
    let job = registry.claim_next().await.unwrap().unwrap();
    assert_eq!(job.launch.setup.unwrap().profile, setup("").profile);
}

async fn strangers_urls_are_evaluated_on_request_and_one_at_a_time_for_each_host(app: App) {
    let remote = |path| {
        let mut record = record("any", "1.0.0", "2026-01-10T00:10:00Z");
        let remotes =
            json!([{"type": "streamable-http", "url": format!("https://notes.test/{path}")}]);
        record["server"] = json!({"name": format!("test.notes/{path}"), "description": "Hosted", "version": "1.0.0", "remotes": remotes});
        record
    };
    let upstream = Upstream::start(vec![remote("one"), remote("two")]).await;
    app.registry.sync(&upstream.service).await.unwrap();
    assert!(app.registry.claim_next().await.unwrap().is_none());

    let willing = app.beside(|settings| settings.evaluates_remote = true).await;
    willing.registry.sync(&upstream.service).await.unwrap();
    let job = willing.registry.claim_next().await.unwrap().unwrap();
    assert_eq!(job.launch.on_behalf_of.as_ref(), Some(&willing.base));
    assert!(willing.registry.claim_next().await.unwrap().is_none());
    assert_eq!(willing.registry.list().await.unwrap().len(), 2);
}
