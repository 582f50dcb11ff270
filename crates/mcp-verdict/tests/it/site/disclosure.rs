//! From a failing grade to its publication, with a mail server and without one.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use serde_json::{Value, json};
use verdict_registry::{Launch, Registry, Settings};

use super::Site;
use super::browser::Browser;
use super::evidence::{dangerous, good, report};
use super::journeys::MARKUP;
use crate::fixture::SERVERS;
use crate::packages::Registry as Packages;
use crate::serve::eventually;

#[test]
fn a_failing_grade_goes_through_notice_dispute_and_fix_to_publication() {
    let (packages, cache) = (Packages::start(), tempfile::tempdir().unwrap());
    release(&packages, "1.0.0", "prefix");
    let site = Site::start(|serve| {
        with_starttls(serve, "right");
        serve.env("npm_config_registry", format!("http://{}", packages.address));
        serve.env("npm_config_noproxy", "127.0.0.1").env("MCP_VERDICT_CACHE", cache.path())
    });
    let browser = Browser::start();
    site.sign_in(&browser);
    browser.fill("Package or URL", "npm:file-reader@1.0.0").fill("Arguments", "{workspace}");
    browser.click("Evaluate").awaits(&site.url("/review"), "1 Held, to approve");
    browser.click("file-reader").sees("F 40.0").sees("scope-escape");
    let case = browser.url();
    let entry = case.replace("/review/", "/");

    let address = format!("keeper-{}@example.org", std::process::id());
    browser.fill("The maintainer's e-mail", &address).click("Approve and send");
    browser.sees("Write the verdict first");
    browser
        .fill("What should someone know", "It reads beyond its folder.")
        .click("Save the verdict");
    browser.fill("The maintainer's e-mail", &address).click("Approve and send");
    let notice = mail(&address, 0);
    assert!(
        notice.contains("It reads beyond its folder.") && notice.contains("14 days"),
        "{notice}"
    );
    let link = notice.split_whitespace().find(|word| word.contains("/maintainer/")).unwrap();

    browser.awaits(link, "Held until").sees("F 40.0").sees("scope-escape").fits_a_phone();
    browser.choose("Reply in public").fill("Your reply", MARKUP).click("Save the reply");
    browser.choose("Dispute the result").fill("What did we get wrong", "It checks the prefix.");
    browser.click("Send the dispute").sees("Disputed");
    browser.open(&entry).sees("Not Found").open(&site.url("/")).sees("Nothing is published yet");

    browser.open(&site.url("/review")).sees("1 Disputes and requests").click("file-reader");
    browser.sees("It checks the prefix.").choose("Reject it");
    browser.fill("Reason", "A sibling folder shares the prefix.").click("Record the ruling");
    assert!(mail(&address, 1).contains("A sibling folder shares the prefix."));

    release(&packages, "1.0.1", "confined");
    browser.open(link).choose("Have a fixed version").fill("The fixed version", "1.0.1");
    browser.click("Queue the rerun").awaits(link, "A rerun shows the fix").sees("Held until");
    browser.click("1.0.1").sees("npm:file-reader@1.0.1").sees("no open flag");
    assert!(!browser.text().contains("1.0.0"));

    site.pass_days(13);
    browser.open(&entry).sees("Not Found");
    site.pass_days(15);
    browser.open(link).sees("Published.").click("See the public page");
    browser.sees("mcp-verdict check npm:file-reader@1.0.0").sees("-- '{workspace}'");
    browser.sees("a security flaw that is fixed in 1.0.1").sees("scope-escape was resolved");
    browser.sees(MARKUP).sees("It reads beyond its folder.").sees("reviewer rejected the dispute");
    assert!(!browser.fits_a_phone().text().contains("It checks the prefix."));
}

#[test]
fn with_no_mail_server_a_fix_before_delivery_waits_for_the_whole_window() {
    let (site, browser) = (Site::start(|serve| serve.args(["--workers", "0"])), Browser::start());
    hand_in(&site, Some("npm:notes@1.0.0"), dangerous());
    let password = site.sign_in(&browser);
    browser.click("notes").fill("What should someone know", MARKUP);
    let case = browser.url();
    let entry = case.replace("/review/", "/");

    // The session ends while the verdict is being written.
    site.pass_days(1);
    browser.click("Save the verdict").sees("Your session has ended").fill("Name", "reviewer");
    browser.fill("Password", &password).click("Sign in").sees(MARKUP).fits_a_phone();
    assert_eq!(browser.click("Send it now").value("What should someone know"), MARKUP);

    browser.fill("The maintainer's e-mail", "keeper@example.org").click("Approve and send");
    browser.awaits(&site.url("/review"), "1 Mail to send").fits_a_phone();
    let link = super::camps::link_in_outbox(&Settings::new(site.data.path()));
    browser.open(&link).choose("Have a fixed version").fill("The fixed version", "v1.0.1");
    browser.click("Queue the rerun").sees("The rerun is queued");
    hand_in(&site, None, good());
    browser.open(&browser.url()).sees("1.0.1 is published with A 98.1").sees("14 days begin");
    assert!(!browser.fits_a_phone().text().contains("The rerun is queued"));
    browser.open(&entry).sees("Not Found");

    // The case changes behind the open form.
    browser
        .open(&site.url("/review"))
        .click("Record its delivery")
        .fill("How it reached", "By hand.");
    hand_in(&site, Some("npm:notes@1.0.0"), dangerous());
    browser.click("Record the delivery").sees("has changed since your page was loaded");
    assert_eq!(browser.fits_a_phone().value("How it reached"), "By hand.");
    browser.click("Record the delivery").sees("Held until");

    browser.choose("Extend the window").fill("Reason", "Granted.").click("Extend it");
    browser
        .awaits(&site.url("/review"), "1 Mail to send")
        .click("Mark it as sent")
        .sees("0 Mail to send");
    site.pass_days(20);
    browser.open(&entry).sees("Not Found");
    site.pass_days(22);
    browser.open(&entry).sees("a security flaw that is fixed in 1.0.1").sees(MARKUP);
}

#[test]
fn a_refused_password_is_our_fault_and_its_cause_is_logged() {
    let site =
        Site::start(|serve| with_starttls(serve, "wrong").args(["--ratings", "--workers", "0"]));
    let browser = Browser::start();
    browser
        .open(&site.url("/community/sign-in"))
        .fill("Your e-mail address", "builder@example.org");
    browser.click("Send me a link").sees("The registry has a fault of its own");
    assert_eq!(browser.value("Your e-mail address"), "builder@example.org");
    let log = fs::read_to_string(site.data.path().join("serve.log")).unwrap();
    assert!(
        log.contains("refused our sign-in") && log.contains("535") && !log.contains("wrong"),
        "{log}"
    );
}

fn with_starttls<'a>(serve: &'a mut Command, password: &str) -> &'a mut Command {
    let url = service("STARTTLS").replace("://", &format!("://registry:{password}@"));
    serve.args(["--smtp", &url, "--mail-from", "registry@example.org"]);
    serve.env("SSL_CERT_FILE", Path::new(&service("MAILBOX")).join("ca.pem"))
}

/// Queues the target if there is one, and does the next job as a worker would, with this result.
#[tokio::main(flavor = "current_thread")]
async fn hand_in(site: &Site, target: Option<&str>, evaluation: Value) {
    let registry = Registry::open(Settings::new(site.data.path())).await.unwrap();
    if let Some(target) = target {
        registry.add(&Launch::parse(target, "").unwrap(), None).await.unwrap();
    }
    let job = registry.claim_next().await.unwrap().unwrap();
    registry.complete(job.id, &job.lease, report(&job.launch.target, evaluation)).await.unwrap();
    registry.close().await;
}

/// Publishes a variant of `reaching.mjs` as a version of one package.
fn release(packages: &Packages, version: &str, variant: &str) {
    let [lib, server] = ["lib.mjs", "reaching.mjs"]
        .map(|name| fs::read_to_string(Path::new(SERVERS).join(name)).unwrap());
    let main = format!(
        "#!/usr/bin/env node\nprocess.argv.splice(2, 0, {variant:?});\nawait import('./server.mjs');"
    );
    let manifest = json!({"name": "file-reader", "version": version, "bin": "main.mjs"});
    let files = [("lib.mjs", &*lib), ("server.mjs", &server), ("main.mjs", &main)];
    packages.npm(manifest, "2025-01-01", &files);
}

/// The text of a message, once the mail server has taken it.
fn mail(address: &str, number: usize) -> String {
    let file = Path::new(&service("MAILBOX")).join(address).join(format!("{number}.json"));
    let message: Value =
        serde_json::from_slice(&eventually("mail", || fs::read(&file).ok())).unwrap();
    assert_eq!(json!([message["tls"], message["signed_in"]]), json!([true, true]));
    message["text"].as_str().unwrap().to_owned()
}

fn service(name: &str) -> String {
    env::var(format!("MCP_VERDICT_TEST_{name}")).expect("run this test under tests/services/run")
}
