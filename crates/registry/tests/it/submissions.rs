//! What the public sends in.

use jiff::SignedDuration;
use reqwest::Method;
use serde_json::{Value, json};
use verdict_registry::{Error, Target};

use crate::evidence::{dangerous, good};
use crate::harness::{App, Reply, days, send};
use crate::visitors::{assert_says, link};

on_both_databases!(
    duplicates_merge_and_nothing_runs_until_accepted,
    one_address_is_limited_across_processes,
    what_people_have_is_filed_as_the_server_that_they_mean,
    the_sender_learns_the_outcome_and_nothing_of_a_hold,
);

async fn submit(app: &App, from: &str, body: Value) -> Reply {
    send(app.request(Method::POST, "/api/submissions").header("x-forwarded-for", from).json(&body))
        .await
}

async fn duplicates_merge_and_nothing_runs_until_accepted(app: App) {
    let (registry, reviewer) = (&app.registry, app.reviewer().await);
    for body in [
        json!({"target": "pypi:Note_Keeper", "args": "--root '{workspace}/a b'"}),
        json!({"target": " pkg:pypi/note-keeper ", "note": "Please.", "contact": "fan@example.org"}),
        json!({"kind": "problem", "note": "Latency is unfair."}),
        json!({"kind": "problem", "note": "latency  is UNFAIR."}),
    ] {
        assert_eq!(submit(&app, "", body).await.status, 202);
    }
    let [server, problem] = &registry.submissions(&reviewer).await.unwrap()[..] else {
        panic!("not merged")
    };
    assert_eq!(
        (server.times_sent, server.notes[1].text.as_str(), problem.times_sent),
        (2, "Please.", 2)
    );
    assert!(matches!(
        registry.accept(&reviewer, problem.id, None, None).await,
        Err(Error::Conflict(_))
    ));
    assert!(
        registry.claim_next().await.unwrap().is_none() && registry.list().await.unwrap().is_empty()
    );

    registry.close_submission(&reviewer, problem.id, "Answered.").await.unwrap();
    registry.accept(&reviewer, server.id, None, None).await.unwrap();
    assert!(matches!(
        registry.accept(&reviewer, server.id, None, None).await,
        Err(Error::NotFound(_))
    ));
    let job = registry.claim_next().await.unwrap().unwrap();
    assert_eq!(job.launch.check_args(), ["pypi:note-keeper", "--", "--root", "{workspace}/a b"]);
    assert!(registry.submissions(&reviewer).await.unwrap().is_empty());
}

async fn one_address_is_limited_across_processes(app: App) {
    let proxied = app.beside(|settings| settings.behind_proxy = true).await;
    let body = || json!({"target": "npm:notes"});
    for n in 0..10 {
        assert_eq!(submit(&app, &format!("192.0.2.{n}"), body()).await.status, 202);
    }
    let refused = submit(&proxied, "192.0.2.99, 127.0.0.1", body()).await;
    assert_eq!((refused.status, refused.header("retry-after")), (429, "3600"));
    assert!(refused.text.contains("10 submissions in 1h"), "{refused:?}");
    assert_eq!(submit(&proxied, "192.0.2.99", body()).await.status, 202);
    app.pass(SignedDuration::from_hours(1)).await;
    assert_eq!(submit(&app, "", body()).await.status, 202);
}

/// Gives the path of its outcome.
async fn sent(app: &App, target: &str) -> String {
    let reply = submit(app, "", json!({"target": target})).await;
    reply.json()["outcome_url"].as_str().expect(&reply.text).replace(&app.base, "")
}

async fn what_people_have_is_filed_as_the_server_that_they_mean(app: App) {
    let reviewer = app.reviewer().await;
    let page =
        app.get(&format!("/entries/{}", app.evaluated("pypi:clock==1.0", good()).await)).await;
    let package_page = link(&page, "The package on PyPI");
    for target in
        [&package_page, "npx -y @a/notes --root '{workspace}'", "notes", "https://github.com/a/b"]
    {
        sent(&app, target).await;
    }
    let filed = app.registry.submissions(&reviewer).await.unwrap();
    let lines = filed.iter().map(|filed| filed.launch.as_ref().map(|l| l.check_args().join(" ")));
    assert_eq!(
        json!(Vec::from_iter(lines)),
        json!(["pypi:clock==1.0", "npm:@a/notes -- --root {workspace}", null, null])
    );
    let desk = send(app.request_as(&reviewer, Method::GET, "/review")).await;
    assert_says(
        &desk,
        &["<h3>notes</h3>", "<h3>https://github.com/a/b</h3>", "Which package it is"],
    );
    let unnamed = app.registry.accept(&reviewer, filed[2].id, None, None).await;
    assert!(matches!(unnamed, Err(Error::Invalid(_))));
    let form =
        format!("act=accept&about={}&target=npm:notes&csrf={}", filed[2].id, reviewer.csrf_token());
    let accept = app.request_as(&reviewer, Method::POST, "/review").body(form);
    assert_eq!(
        send(accept.header("content-type", "application/x-www-form-urlencoded")).await.status,
        303
    );
    assert_eq!(
        app.registry.claim_next().await.unwrap().unwrap().launch.check_args(),
        ["npm:notes"]
    );

    for body in [
        json!({"target": "npx notes --token hunter2"}),
        json!({"target": "notes", "args": "db://a:hunter2@b"}),
    ] {
        let refused = submit(&app, "", body).await;
        assert_says(&refused, &["seems to hold a secret"]);
        assert!(refused.status == 400 && !refused.text.contains("hunter2"));
    }
}

async fn the_sender_learns_the_outcome_and_nothing_of_a_hold(app: App) {
    let (registry, reviewer) = (&app.registry, app.reviewer().await);
    let (wanted, declined) = (sent(&app, "npm:notes@1.0.0").await, sent(&app, "other").await);
    let waiting = app.get(&wanted).await;
    let filed = registry.submissions(&reviewer).await.unwrap();
    let id = registry.accept(&reviewer, filed[0].id, None, None).await.unwrap();
    registry.close_submission(&reviewer, filed[1].id, "It is no MCP server.").await.unwrap();
    assert_says(&app.get(&declined).await, &["declined", "It is no MCP server."]);

    app.work(dangerous()).await;
    assert_eq!(app.get(&wanted).await, waiting);
    app.notify(&reviewer, id, "1.0.0").await;
    app.pass(days(14)).await;
    assert_says(
        &app.get(&wanted).await,
        &["It is listed", &format!("/entries/{id}"), "security warning"],
    );
    for again in ["notes", "npx notes"] {
        assert_eq!(submit(&app, "", json!({"target": again})).await.json()["listed"], json!([id]));
    }
}

#[test]
fn a_target_is_a_package_or_a_url_and_never_an_option() {
    for (written, shown, locator) in [
        ("pkg:npm/@a/b@1.0.0-rc.1", "npm:@a/b@1.0.0-rc.1", "pkg:npm/%40a/b"),
        ("pypi:A.B[cli,x]==1!2.0", "pypi:a-b[cli,x]==1!2.0", "pkg:pypi/a-b"),
        ("HTTPS://Example.org/Mcp", "https://example.org/Mcp", "https://example.org/Mcp"),
    ] {
        let target: Target = written.parse().unwrap();
        assert_eq!((target.to_string(), target.locator()), (shown.to_owned(), locator.to_owned()));
    }
    for refused in [
        "",
        "notes",
        "npm:",
        "npm:--global",
        "npm:../x",
        "npm:a@file:/x",
        "npm:a b",
        "pypi:a[",
        "pypi:a[é",
        "pypi:a>=1",
        "pkg:npm/a?repository_url=x",
        "https://user:key@example.org/",
        "https://example.org/?key=1",
        "file:///x",
    ] {
        assert!(matches!(refused.parse::<Target>(), Err(Error::Invalid(_))), "{refused}");
    }
}
