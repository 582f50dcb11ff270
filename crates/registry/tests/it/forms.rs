//! No form acts on a case that it did not show, and no refusal loses what was typed.

use reqwest::Method;
use verdict_registry::queue::Trouble;
use verdict_registry::{Reviewer, Uuid, limits};

use crate::evidence::{dangerous, good};
use crate::harness::{App, CLIENT, Database, PASSWORD, Reply, days, send};
use crate::site::{assert_shows, get_as, post};

on_both_databases!(a_double_click_acts_once);

const V1: &str = "1.0.0";
const CHANGED: &str = "has changed since your page was loaded";

async fn held() -> (App, Reviewer, Uuid, String) {
    let app = App::new(Database::Sqlite).await;
    let (by, id) = (app.reviewer().await, app.evaluated("npm:notes@1.0.0", dangerous()).await);
    (app, by, id, format!("/review/entries/{id}"))
}

/// The hidden fields of the page's first form that holds these words, as a browser would send them.
fn hidden<'a>(page: &'a Reply, words: &str) -> Vec<(&'a str, &'a str)> {
    let mut forms =
        page.text.split("<form").skip(1).map(|rest| rest.split("</form>").next().unwrap());
    let form = forms.find(|form| form.contains(words)).unwrap_or_else(|| panic!("no {words}"));
    let field = |input: &'a str| {
        let (name, rest) = input.split_once("\" value=\"").unwrap();
        (name, rest.split('"').next().unwrap())
    };
    form.split("<input type=\"hidden\" name=\"").skip(1).map(field).collect()
}

fn filled<'a>(
    page: &'a Reply,
    button: &str,
    typed: &[(&'a str, &'a str)],
) -> Vec<(&'a str, &'a str)> {
    [&hidden(page, button), typed].concat()
}

async fn a_double_click_acts_once(app: App) {
    let (by, id) = (app.reviewer().await, app.evaluated("npm:notes@1.0.0", dangerous()).await);
    let (link, case) = (app.notify(&by, id, V1).await, format!("/review/entries/{id}"));
    let page = get_as(&app, &by, &case).await;
    let form = filled(&page, "Extend it", &[("days", "7"), ("reason", "Granted.")]);
    let click = || post(&app, Some(&by), &case, &form);
    let (first, second) = tokio::join!(click(), click());
    let refused = if first.status == 303 { second } else { first };
    assert_shows(&refused, 409, "reviewer extended the window by 7 days");
    let due = app.registry.case_file(&link).await.unwrap().disclosure.due_at();
    assert_eq!(due, Some(app.registry.now() + days(21)));

    let page = app.get(link.path()).await;
    let form = filled(&page, "Send the dispute", &[("text", "It never ran.")]);
    assert_eq!(post(&app, None, link.path(), &form).await.status, 303);
    assert_shows(&post(&app, None, link.path(), &form).await, 409, "It never ran.</textarea>");
    assert_eq!(app.registry.case_file(&link).await.unwrap().messages.len(), 1);
}

#[tokio::test]
async fn every_form_of_a_case_carries_what_it_showed() {
    let (app, by, id, case) = held().await;
    let link = app.notify(&by, id, V1).await;
    app.registry.reply(&link, "A reply.").await.unwrap();
    app.registry.dispute(&link, "A dispute.").await.unwrap();
    app.registry.approve(&by, id, V1, "keeper@example.org").await.unwrap();
    app.registry.send_link(&by, id, V1, "keeper@example.org").await.unwrap();
    app.registry.tick().await.unwrap();
    for (path, least) in [(case.as_str(), 10), (link.path(), 5)] {
        let page = get_as(&app, &by, path).await;
        let acts: Vec<_> = page.text.split("name=\"act\" value=\"").skip(1).collect();
        assert!(acts.len() >= least, "{path} has {} forms", acts.len());
        assert_eq!(page.text.matches("name=\"seen\"").count(), acts.len());

        app.registry.reply(&link, path).await.unwrap();
        for act in acts.iter().map(|rest| rest.split('"').next().unwrap()) {
            let typed = [
                ("decision", if act == "flag" { "confirm" } else { "true" }),
                ("days", "1"),
                ("email", "a@example.org"),
            ];
            let texts = ["text", "reason", "how", "name", "fixed"].map(|name| (name, "2.0.0"));
            let form = filled(
                &page,
                &format!("name=\"act\" value=\"{act}\""),
                &[&typed[..], &texts].concat(),
            );
            assert_shows(&post(&app, Some(&by), path, &form).await, 409, CHANGED);
        }
    }
}

#[tokio::test]
async fn refusing_time_cannot_reject_an_unread_dispute() {
    let (app, by, id, case) = held().await;
    let link = app.notify(&by, id, V1).await;
    app.registry.ask_for_time(&link, "A week.").await.unwrap();
    let page = get_as(&app, &by, &case).await;
    app.registry.dispute(&link, "It never ran.").await.unwrap();
    let form = filled(&page, "Refuse the request", &[("reason", "No fix is under way.")]);
    let refused = post(&app, Some(&by), &case, &form).await;
    // That form is gone from the page, and its text is not.
    assert_shows(&refused, 409, "No fix is under way.</textarea>");
    for words in ["What you typed", "The maintainer disputed the result", "runs to 15 Mar 2026"] {
        assert_shows(&refused, 409, words);
    }
    assert!(app.registry.case_file(&link).await.unwrap().disclosure.disputed);
}

#[tokio::test]
async fn nobody_approves_a_verdict_or_a_result_unseen() {
    let (app, by, id, case) = held().await;
    app.registry.write_verdict(&by, id, V1, "The first words.").await.unwrap();
    let approve = async |page| {
        let form = filled(&page, "Approve and send", &[("email", "keeper@example.org")]);
        post(&app, Some(&by), &case, &form).await
    };
    let page = get_as(&app, &by, &case).await;
    app.registry.write_verdict(&by, id, V1, "Another reviewer's words.").await.unwrap();
    let page = approve(page).await;
    assert_shows(&page, 409, CHANGED);
    app.evaluated("npm:notes@1.0.0", dangerous()).await;
    let page = approve(page).await;
    assert_shows(&page, 409, "value=\"keeper@example.org\"");
    assert_eq!(approve(page).await.status, 303);
}

#[tokio::test]
async fn a_verdict_outlives_its_session() {
    let (app, by, id, case) = held().await;
    let page = get_as(&app, &by, &case).await;
    let form = filled(&page, "Save the verdict", &[("text", "An hour of work.")]);
    app.pass(limits::SESSION).await;
    let sent_on = post(&app, Some(&by), &case, &form).await;
    assert_eq!(sent_on.status, 307);
    let sign_in = sent_on.header("location");
    let page = post(&app, None, sign_in, &form).await;
    assert_shows(&page, 403, "Your session has ended");

    let attempt = async |page, password| {
        let form = filled(&page, "Sign in", &[("name", "reviewer"), ("password", password)]);
        post(&app, None, sign_in, &form).await
    };
    let page = attempt(attempt(page, "a slip").await, PASSWORD).await;
    assert_shows(&page, 200, &format!("action=\"{case}\""));
    assert!(!page.text.contains(PASSWORD));
    let by = app.registry.reviewer(page.header("set-cookie")).await.unwrap().unwrap();
    assert_eq!(post(&app, Some(&by), &case, &hidden(&page, "Send it now")).await.status, 303);
    let file = app.registry.review_file(&by, id, None).await.unwrap();
    assert_eq!(file.case.release.verdict.unwrap().text, "An hour of work.");
}

#[tokio::test]
async fn signing_in_leads_to_the_page_that_was_wanted_and_never_elsewhere() {
    let (app, _, _, case) = held().await;
    let wanted = format!("{case}?version={V1}");
    let account = [("name", "reviewer"), ("password", PASSWORD)];
    let sign_in = app.get(&wanted).await;
    assert_eq!(
        post(&app, None, sign_in.header("location"), &account).await.header("location"),
        wanted
    );
    for next in ["//example.org", "/review.example.org", "/review/%0D%0Ax"] {
        let reply = post(&app, None, &format!("/review/sign-in?next={next}"), &account).await;
        assert_eq!(reply.header("location"), "/review");
    }
}

#[tokio::test]
async fn an_error_page_gives_back_our_own_forms_text_and_no_other() {
    let (app, by, id, case) = held().await;
    let link = app.notify(&by, id, V1).await;
    let typed = [("act", "reply"), ("text", "Long <b>words.")];
    let given_back = "Long &#60;b&#62;words.</textarea>";

    let other = app.registry.sign_in(CLIENT, "reviewer", PASSWORD).await.unwrap();
    let form = format!("act=verdict&text=Long+<b>words.&csrf={}", other.csrf_token());
    let request = || app.request_as(&by, Method::POST, &case).body(form.clone());
    assert_shows(&send(request()).await, 403, given_back);
    let foreign = send(request().header("sec-fetch-site", "cross-site")).await;
    assert!(foreign.status == 403 && !foreign.text.contains("words."));

    let rated = app.beside(|settings| settings.ratings = Some(Default::default())).await;
    assert_shows(
        &post(&rated, None, &format!("/community/entries/{id}"), &typed).await,
        403,
        given_back,
    );
    app.pass(days(45)).await;
    assert_shows(&post(&app, None, link.path(), &typed).await, 404, given_back);
}

#[tokio::test]
async fn limits_count_characters_in_any_script() {
    let (app, by, _, case) = held().await;
    assert_shows(&get_as(&app, &by, &case).await, 200, "Up to 10,000 characters");
    for character in ["語", "😀"] {
        let write = async |count| {
            let form = [("act", "verdict"), ("version", V1), ("text", &character.repeat(count))];
            post(&app, Some(&by), &case, &form).await
        };
        assert_eq!(write(limits::ESSAY_CHARS).await.status, 303);
        let over = write(limits::ESSAY_CHARS + 1).await;
        assert_shows(&over, 400, "over the limit of 10000 characters");
        assert_shows(&over, 400, &character.repeat(limits::ESSAY_CHARS + 1));
    }
}

#[tokio::test]
async fn joiners_that_spell_a_word_are_kept_and_others_are_shown() {
    let app = App::new(Database::Sqlite).await;
    let (by, id) = (app.reviewer().await, app.evaluated("npm:notes@1.0.0", good()).await);
    let spelt = "می\u{200c}خواهم 👩\u{200d}💻 ❤\u{fe0f}\u{200d}🔥";
    let text = format!("{spelt} pay\u{200d}pal é\u{200c}\u{200c}");
    app.registry.write_verdict(&by, id, V1, &text).await.unwrap();
    let shown = format!("{spelt} pay\\u{{200d}}pal é\u{200c}\\u{{200c}}");
    assert_shows(&app.get(&format!("/entries/{id}")).await, 200, &shown);
}

#[tokio::test]
async fn what_was_given_up_can_be_cleared() {
    let (app, by, ..) = held().await;
    app.add("npm:missing@1.0.0").await;
    let job = app.registry.claim_next().await.unwrap().unwrap();
    let trouble = Trouble::Lasting("there is no such package".to_owned());
    app.registry.abandon(job.id, &job.lease, &trouble).await.unwrap();
    let desk = get_as(&app, &by, "/review").await;
    let form = filled(&desk, "Clear it", &[("act", "clear")]);
    assert_eq!(post(&app, Some(&by), "/review", &form).await.status, 303);
    assert_eq!(app.registry.given_up().await.unwrap(), []);
    assert_eq!(post(&app, Some(&by), "/review", &form).await.status, 404);
}
