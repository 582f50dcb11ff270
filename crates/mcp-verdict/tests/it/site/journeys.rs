//! From a submission to a public page, and from a failing grade to a fix.

use std::path::Path;
use std::{env, fs};

use serde_json::{Value, json};

use super::Site;
use super::browser::Browser;
use crate::fixture::SERVERS;
use crate::packages::Registry as Packages;
use crate::serve::eventually;

/// Text that would be markup if a page let it.
const MARKUP: &str = "<b>bold</b> & \"quoted\" </textarea><h1>";

#[test]
fn a_real_server_goes_from_submission_to_publication() {
    let (site, browser) = (Site::start(|serve| serve), Browser::start());
    browser.open(&site.url("/")).sees("Nothing is published yet").fits_a_phone();

    browser.click("Submit a server").fits_a_phone();
    browser.fill("Package or URL", "cargo:time").fill("Note", MARKUP).click("Send");
    assert_eq!(browser.sees("Not done").value("Note"), MARKUP);
    browser.fill("Package or URL", "pypi:mcp-server-time==2026.10.19").click("Send");
    browser.sees("A reviewer will look at it").fits_a_phone();
    let outcome = browser.url();

    site.sign_in(&browser);
    let cookie = browser.cookie("session").unwrap();
    assert_eq!((&cookie["httpOnly"], &cookie["sameSite"]), (&json!(true), &json!("Lax")));
    assert!(cookie["expiry"].is_number());
    browser.sees(MARKUP).sees("0 Queued or running").fits_a_phone().click("Accept and run");

    browser.awaits(&site.url("/"), "mcp-server-time").sees("no verdict yet").fits_a_phone();
    browser.open(&outcome).sees("It is listed").fits_a_phone();
    browser.click("mcp-server-time").sees("No verdict yet").sees("2 of 2 tools judged");
    let entry = browser.url();
    let score = site.serving.get("/api/scores?purl=pkg:pypi/mcp-server-time");
    let (grade, composite) =
        (score["grade"].as_str().unwrap(), score["composite"].as_f64().unwrap());
    let mark = format!("{grade} {composite:.1}");
    assert_eq!(score["sub_scores"]["functional"], 100.0);

    browser.open(&site.url("/review")).click("mcp-server-time").fits_a_phone();
    browser.fill("What should someone know", MARKUP).click("Save the verdict");
    browser.click("Sign out").sees("You are signed out");
    assert_eq!(browser.cookie("session"), None);

    browser.open(&site.url("/")).fill("Search", "convert").click("Search");
    browser.choose("Compare mcp-server-time").click("Compare the ticked");
    browser.sees(&mark).sees("2 worked").fits_a_phone().click("mcp-server-time");
    browser.sees(&mark).sees(MARKUP).sees("get_current_time worked").fits_a_phone();
    browser.sees("mcp-verdict check").sees("reviewer wrote the verdict");
    browser.click("How a score is made").sees("The inputs we refuse").sees("scope-escape");
    browser.fits_a_phone().open(&entry).click("Disclosure policy").sees("14 days").fits_a_phone();
}

#[test]
fn a_failing_grade_goes_through_notice_dispute_and_fix_to_publication() {
    let (packages, cache) = (Packages::start(), tempfile::tempdir().unwrap());
    release(&packages, "1.0.0", "prefix");
    let site = Site::start(|serve| {
        serve.args(["--smtp", &service("SMTP"), "--mail-from", "registry@example.org"]);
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
    message["text"].as_str().unwrap().to_owned()
}

fn service(name: &str) -> String {
    env::var(format!("MCP_VERDICT_TEST_{name}")).expect("run this test under tests/services/run")
}
