//! From a submission to a public page.

use serde_json::json;

use super::Site;
use super::browser::Browser;

/// Text that would be markup if a page let it.
pub const MARKUP: &str = "<b>bold</b> & \"quoted\" </textarea><h1>";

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
