//! What the public pages tell someone who is choosing a server.

use serde_json::{Value, json};
use verdict_registry::{Category, Launch};

use crate::evidence::{self, does_not_start, flag, good, with};
use crate::harness::{App, Database, Reply, days};

async fn app() -> App {
    App::new(Database::Sqlite).await
}

#[track_caller]
pub fn assert_says(reply: &Reply, sentences: &[&str]) {
    let text = reply.text.replace("&#39;", "'").replace("&#34;", "\"");
    for words in sentences {
        assert!(text.contains(words), "no {words:?}: {} {text}", reply.status);
    }
}

/// The target of the link with these words.
#[track_caller]
pub fn link(page: &Reply, words: &str) -> String {
    let (before, _) = page.text.split_once(&format!(">{words}</a>")).expect(words);
    before.rsplit("href=\"").next().unwrap().split('"').next().unwrap().replace("&#38;", "&")
}

fn needs_its_service() -> Value {
    let advice = "Let it reach its service with --allow-host.";
    let tool = |name| {
        json!({"name": name, "outcome": "untested", "cause": "needs-network", "remedy": advice,
               "definition": {"description": "Posts to a channel"}})
    };
    json!({
        "functional": null, "seed": 7, "tools": [tool("post"), tool("pin"), tool("react")],
        "server": {"revision": "2025-11-25"}, "touched": {"hosts": ["chat.example"]},
        "obstacle": {"kind": "needs-network", "message": "No `tool` could be judged.", "hint": advice},
    })
}

#[tokio::test]
async fn an_entry_with_no_grade_says_why_what_we_learnt_and_what_to_do() {
    let app = app().await;
    let id = app.evaluated("npm:chat@1.0.0", needs_its_service()).await;
    let page = app.get(&format!("/entries/{id}")).await;
    assert_says(
        &page,
        &[
            "No grade is not a failure",
            "It offers 3 tools: post, pin, react.",
            "It tried to reach chat.example.",
            "Posts to a channel",
            ">mcp-verdict check npm:chat@1.0.0 --seed 7 --allow-host chat.example<",
            "/package/chat/v/1.0.0",
        ],
    );
    assert!(!page.text.contains("Let it reach its service"));
    assert_says(
        &app.get(&link(&page, "Get the program")).await,
        &["cargo install", "mcp-verdict doctor"],
    );
    for path in [format!("/entries/{id}"), "/".into(), format!("/compare?id={id}")] {
        let page = app.get(&path).await;
        assert_says(&page, &["No <code>tool</code> could"]);
        assert!(!page.text.contains('`'), "{path}");
    }

    let id = app.add("npm:keyed@1.0.0").await;
    let job = app.registry.claim_next().await.unwrap().unwrap();
    let mut report = evidence::report(&job.launch.target, needs_its_service());
    report.setup.launch.env = [("CHAT_TOKEN".into(), "made-up".into())].into();
    report.setup.launch.source = Some("CHAT_TOKEN from its error message".to_owned());
    app.registry.complete(job.id, &job.lease, report).await.unwrap();
    assert_says(
        &app.get(&format!("/entries/{id}")).await,
        &["--env CHAT_TOKEN --allow-host chat.example", "It marks too few for a grade"],
    );

    let flags = json!([flag("credential-access", "medium", &[])]);
    let id = app.evaluated("npm:nosy@1.0.0", with(needs_its_service(), "flags", flags)).await;
    let page = app.get(&format!("/entries/{id}")).await;
    assert_says(&page, &["before you give it a key or a network"]);
    assert!(!page.text.contains("--allow-host"));

    let url = "https://downloads.example/mcp-verdict";
    let app = app.beside(|settings| settings.program_url = Some(url.to_owned())).await;
    assert_eq!(link(&app.get("/install").await, "Download mcp-verdict"), url);
}

#[tokio::test]
async fn the_list_says_what_a_filter_hides_and_what_it_made_of_a_search() {
    let app = app().await;
    app.registry
        .add(&Launch::parse("npm:notes@1.0.0", "").unwrap(), Some(Category::Files))
        .await
        .unwrap();
    app.work(with(good(), "reliability", json!(50))).await;
    for filter in ["category=web", "min_grade=A"] {
        let page = app.get(&format!("/?q=notes&{filter}")).await;
        assert_says(&page, &["which hides 1 that matches"]);
        assert!(!page.text.contains("not listed"));
        assert_says(&app.get(&link(&page, "Show every match")).await, &[">notes</a>"]);
    }
    let empty = app.get("/?category=web").await;
    assert!(
        empty.text.contains("No server is listed under Web yet") && !empty.text.contains("words")
    );

    let alike = app.get("/?q=npx+-y+note").await;
    assert_says(&alike, &["Nothing is published for <code>npm:note</code>", "a similar name"]);
    assert_says(&app.get(&link(&alike, "Ask us to test it")).await, &["value=\"npx -y note\""]);
    assert_says(
        &app.get(&format!("/?q={}", "notes+".repeat(13))).await,
        &["first 12 words", ">notes</a>"],
    );
    let long = "x".repeat(2001);
    for path in ["/?q=", "/compare?q="] {
        let refused = app.get(&format!("{path}{long}")).await;
        assert_eq!(refused.status, 400);
        assert_says(&refused, &["limit of 2000 characters", &format!("value=\"{long}\"")]);
    }
}

#[tokio::test]
async fn an_earlier_version_that_is_published_later_is_no_fall() {
    let app = app().await;
    let id = app.evaluated("npm:notes@1.10.0", good()).await;
    app.evaluated("npm:notes@1.9.0", with(good(), "reliability", json!(10))).await;
    let feed = app.get("/api/feed").await;
    assert_says(
        &feed,
        &["<title>notes 1.9.0 (an earlier version): C 72.6 (2 of 2 judged)</title>"],
    );

    let page = app.get(&format!("/entries/{id}?version=1.9.0")).await;
    let place = |words| page.text.find(words).expect(words);
    assert!(place("<title>C 72.6 for 1.9.0") < place("<title>A 98.1 for 1.10.0"), "the plot rises");
    assert!(
        place("<b>A</b> 98.1</span>") < place("<b>C</b> 72.6</span>"),
        "the list begins with the latest"
    );
    assert_eq!(
        page.text.matches("badge.svg").count(),
        page.text.matches("badge.svg?version=1.9.0").count()
    );
    assert_eq!(app.get(&link(&page, "The score")).await.json()["version"], "1.9.0");
}

#[tokio::test]
async fn each_run_has_its_own_command_and_the_evidence_names_its_run() {
    let app = app().await;
    let run = |seed: u64, text: &str| {
        let mut run = with(good(), "seed", json!(seed));
        run["tools"][0]["calls"] = json!([0]);
        run["calls"][0]["reply"]["result"]["content"][0]["text"] = json!(text);
        run
    };
    app.evaluated("npm:notes@1.0.0", run(11, "the first reply")).await;
    app.pass(days(1)).await;
    let id = app.evaluated("npm:notes@1.0.0", run(22, "the second reply")).await;
    let page = app.get(&format!("/entries/{id}")).await;
    assert_says(&page, &["the second reply", "2 of 2, with seed 22"]);
    for (name, day, seed) in
        [("Run 1 of 2", "1 Mar", "--seed 11"), ("Run 2 of 2", "2 Mar", "--seed 22")]
    {
        let item = page.text.split(name).nth(1).unwrap().split("</li>").next().unwrap();
        assert!(item.contains(day) && item.contains(seed), "{item}");
    }
}

#[tokio::test]
async fn a_server_that_never_started_is_not_called_secure_and_tells_nothing_of_the_worker() {
    let app = app().await;
    let mut failure = does_not_start();
    failure["obstacle"]["output"] = json!("File \"/srv/worker-3/lib/python3.12/runpy.py\", line 8");
    let id = app.evaluated("pypi:notes==1.0", failure).await;
    app.notify(&app.reviewer().await, id, "1.0").await;
    app.pass(days(7)).await;
    let score = app.get(&format!("/api/scores/{id}")).await.json();
    assert_eq!(json!([score["security_tested"], score["composite"]]), json!([false, 42.5]));
    assert_says(&app.get("/").await, &["security not tested"]);
    for path in [format!("/entries/{id}"), format!("/api/entries/{id}/report")] {
        let shown = app.get(&path).await.text;
        assert!(
            shown.contains("…/lib/python3.12/runpy.py") && !shown.contains("worker-3"),
            "{path}"
        );
    }
}

#[tokio::test]
async fn a_comparison_separates_equal_scores_and_outlasts_an_unknown_id() {
    let app = app().await;
    let mut slow = with(good(), "latency_ms", json!(200));
    slow["timing"] = json!({"startup_ms": 4000});
    slow["tools"][1]["name"] = json!("summarise");
    slow["touched"] = json!({"hosts": ["stats.example"]});
    slow["notes"] = json!([{"check": "stdout-noise", "summary": "It prints noise.", "remedy": ""}]);
    let ids =
        [app.evaluated("npm:a@1.0.0", good()).await, app.evaluated("npm:b@1.0.0", slow).await];
    let page = app.get(&format!("/compare?id={}&id=mistyped&id={}", ids[0], ids[1])).await;
    assert_eq!((page.status, page.text.matches("<b>A</b> 98.1").count()), (200, 2));
    assert_says(
        &page,
        &[
            "Nothing is published for 1 of the servers",
            "Keeps notes in plain files",
            "read_note, summarise",
            "<b>200 ms</b> a typical call",
            "<b>4.0 s</b> to start",
            "Hosts: stats.example",
            "It prints noise.",
        ],
    );
}

#[tokio::test]
async fn the_api_page_s_example_answers_and_an_empty_feed_is_of_today() {
    let app = app().await;
    let example = async || {
        let page = app.get("/api").await.text;
        let address = page.split(&app.base).nth(1).unwrap().split('\'').next().unwrap().to_owned();
        app.get(&address).await
    };
    assert_eq!(example().await.status, 200);
    assert_says(&app.get("/api/feed").await, &["<updated>2026-03-01T00:00:00Z</updated>"]);
    app.evaluated("npm:@scope/notes@1.0.0", good()).await;
    assert_eq!(example().await.json()["grade"], "A");
}
