//! A builder signs in, rates, and sees confidence move.

use std::path::Path;

use jiff::SignedDuration;
use verdict_registry::ratings::Answer;
use verdict_registry::{Registry, Settings, Uuid};

use super::Site;
use super::browser::Browser;
use super::camps::{Camps, all_rate, link_in_outbox, publish};
use crate::serve::Serving;

const NOTE: &str = "It held up under <b>load</b> & was quick.";

/// A month ago, all but the first builder of two camps agreed with a score.
#[tokio::main(flavor = "current_thread")]
async fn one_rating_short(data: &Path) -> Uuid {
    let settings = Settings { ratings: Some(Default::default()), ..Settings::new(data) };
    settings.clock.advance(SignedDuration::from_hours(-24 * 30));
    let registry = Registry::open(settings).await.unwrap();
    let (camps, entry) = (Camps::form(&registry).await, publish(&registry, "notes").await);
    all_rate(&registry, &camps.builders[1..], entry, Answer::Yes).await;
    registry.close().await;
    entry
}

#[test]
fn a_builder_signs_in_rates_and_sees_confidence_move() {
    let data = tempfile::tempdir().unwrap();
    let entry = one_rating_short(data.path());
    let serving =
        Serving::start_with(data.path(), |serve| serve.args(["--ratings", "--fit-every", "1s"]));
    let (site, browser) = (Site { serving, data }, Browser::start());
    let page = site.url(&format!("/entries/{entry}"));
    browser.awaits(&page, "1 of 2 camps agrees").sees("confidence 0.50").sees("rung3.v1");

    browser.click("Rate this score").fits_a_phone();
    browser.fill("Your e-mail address", "builder0@example.org").click("Send me a link");
    browser.sees("Your link is written");
    let link = link_in_outbox(&Settings::new(site.data.path()));
    browser.open(&link).click("Sign in").sees("Rate notes 1.0.0").fits_a_phone();
    browser.choose("Yes").fill("Note", NOTE).click("Save my rating").sees("Your rating is saved");

    browser.awaits(&page, "2 of 2 camps agree").sees("raises confidence from 0.50 to 0.73");
    browser.sees("confidence 0.73").sees("98.1").sees(NOTE).fits_a_phone();
    assert!(!browser.text().contains("builder0"));
    browser.click("How this works").sees("so 0.50 becomes 0.73").sees("its scores are rung3.v1");

    site.sign_in(&browser);
    browser.click("Builders").sees(NOTE).fits_a_phone().choose("Hide it");
    browser.fill("Reason", "A test.").click("Hide it").sees("The note is hidden");
    assert!(!browser.open(&page).text().contains(NOTE));

    browser.click("Rate this score").sees("A reviewer has hidden your note");
    browser.click("Withdraw my rating").click("Your ratings").sees("has rated 10").fits_a_phone();
    browser.choose("Delete my account").click("Delete it for good").sees("is deleted");
    browser.awaits(&page, "confidence 0.50").open(&link).sees("has been used");
}
