//! What the public sends in.

use jiff::SignedDuration;
use reqwest::Method;
use serde_json::{Value, json};
use verdict_registry::{Error, Target};

use crate::harness::{App, Reply, send};

on_both_databases!(
    duplicates_merge_and_nothing_runs_until_accepted,
    one_address_is_limited_across_processes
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
