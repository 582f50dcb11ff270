//! A reviewer gives an entry a test account, and the real service's grade takes the stand-in's place.

use std::fs;

use serde_json::json;
use verdict_registry::{Launch, Registry, Settings};

use super::browser::Browser;
use super::{Site, evidence};
use crate::live::{KEY, api};
use crate::packages;

/// Publishes a stand-in grade, as a worker's report would have.
#[tokio::main(flavor = "current_thread")]
async fn list_with_a_stand_in(settings: Settings, host: &str) -> String {
    let registry = Registry::open(settings).await.unwrap();
    let entry = registry.add(&Launch::parse("npm:greeter@1.0.0", host).unwrap(), None).await;
    let job = registry.claim_next().await.unwrap().unwrap();
    let mut evaluation = evidence::with(evidence::good(), "basis", json!("stand-in"));
    evaluation["suite"] = json!(verdict_report::SUITE);
    evaluation["calls"][0]["observed"] =
        json!([{"kind": "connected", "host": "api.greeter.test", "port": 443, "relayed": false}]);
    let report = evidence::report(&job.launch.target, evaluation);
    registry.complete(job.id, &job.lease, report).await.unwrap();
    registry.close().await;
    entry.unwrap().to_string()
}

#[test]
fn a_key_given_on_the_desk_earns_a_live_grade_and_is_never_shown() {
    let (packages, (host, requests)) = (packages::Registry::start(), api());
    let files = [
        ("main.mjs", include_str!("../../servers/greeter.mjs")),
        ("lib.mjs", include_str!("../../servers/lib.mjs")),
    ];
    packages.npm(
        json!({"name": "greeter", "version": "1.0.0", "bin": "main.mjs"}),
        "2024-01-01",
        &files,
    );
    let (data, cache) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let entry = list_with_a_stand_in(Settings::new(data.path()), &host);
    let site = Site::start_in(data, |serve| {
        serve
            .env_remove("NPM_CONFIG_REGISTRY")
            .env("npm_config_registry", format!("http://{}", packages.address));
        serve.env("npm_config_cache", cache.path().join("npm")).env("no_proxy", "127.0.0.1");
        serve.env("MCP_VERDICT_CACHE", cache.path().join("installs"))
    });
    let (browser, page) = (Browser::start(), site.url(&format!("/entries/{entry}")));
    browser.open(&page).sees("against a stand-in");

    site.sign_in(&browser);
    browser
        .click("greeter")
        .choose("Give it a profile")
        .sees("It tried to reach api.greeter.test")
        .fits_a_phone();
    let secret = format!("GREETER_KEY={KEY}");
    browser.fill("Hosts to allow", &host).fill("Tools that may write", "send_greeting");
    browser.fill("New secrets", &secret).fill("Profile", "[lunch]").click("Save the set-up");
    assert_eq!(browser.sees("is unknown").value("New secrets"), "");
    browser
        .fill("New secrets", &secret)
        .fill("Profile", "[files]\n'a.txt' = 'a'")
        .click("Save the set-up");
    browser.sees("The set-up is saved");

    let text = browser.awaits(&page, "2 of 3 tools judged").sees("--secret=GREETER_KEY").text();
    assert_eq!(site.serving.get(&format!("/api/scores/{entry}"))["basis"], "live");
    assert!(requests.try_iter().any(|request| request.starts_with("POST /sent")));
    let log = fs::read_to_string(site.data.path().join("serve.log")).unwrap();
    assert!(!text.contains(KEY) && !log.contains(KEY));
}
