//! The JSON API, over HTTP.

use reqwest::Method;
use serde_json::{Value, json};
use verdict_registry::http;
use verdict_report::Measured;

use crate::evidence::{flag, good, needs_a_key, with};
use crate::harness::{App, Database, days, send};

on_both_databases!(
    a_score_has_the_fields_of_the_method,
    each_version_has_its_own_score_and_the_newest_is_shown,
    the_evidence_gives_the_score_again,
    a_score_that_another_process_replaces_leaves_the_cache,
    odd_requests_get_a_json_error_that_names_the_cause,
    a_server_s_odd_text_is_stored_and_served,
);

async fn a_score_has_the_fields_of_the_method(app: App) {
    let id = app.evaluated("npm:@scope/notes@1.0.0", good()).await;
    assert_eq!(id.to_string(), "877afc17-86d1-5cdc-81ff-2788da892d03");
    assert_eq!(
        app.get(&format!("/api/scores/{id}")).await.json(),
        json!({
            "entry_id": id, "composite": 98.1, "grade": "A",
            "sub_scores": {"functional": 100.0, "reliability": 95.0, "latency": 100.0, "security": 98.0},
            "confidence": 0.5, "methodology_version": "rung1.v1", "last_computed_at": "2026-03-01T12:00:00Z",
            "version": "1.0.0", "purl": "pkg:npm/%40scope/notes@1.0.0", "capped": false, "warning": null,
            "coverage": {"judged": 2, "total": 2, "provisional": false},
            "security_tested": true, "reviewed": false, "fixed_in": null,
            "stale": false, "newer_version": null,
        })
    );
}

async fn each_version_has_its_own_score_and_the_newest_is_shown(app: App) {
    let id = app.evaluated("pypi:Note_Keeper==1.10", good()).await;
    app.evaluated("pypi:note-keeper==1.9", with(good(), "reliability", json!(50))).await;
    app.pass(days(1)).await;
    app.evaluated("pkg:pypi/note-keeper@1.10", with(good(), "reliability", json!(85))).await;

    let by_id = format!("/api/scores/{id}");
    let (newest, earlier) = (json!(["1.10", 96.6, 0.68]), json!(["1.9", 84.6, 0.5]));
    for (path, expected) in [
        (by_id.clone(), &newest),
        ("/api/scores?purl=pkg:pypi/Note.Keeper".to_owned(), &newest),
        (format!("{by_id}?version=1.9"), &earlier),
        ("/api/scores?purl=pkg:pypi/note-keeper@1.9".to_owned(), &earlier),
        ("/api/scores?purl=pkg:pypi/note-keeper&version=1.9".to_owned(), &earlier),
        ("/api/scores?purl=pkg:pypi/note-keeper@latest".to_owned(), &newest),
    ] {
        let score = app.get(&path).await.json();
        assert_eq!(&json!([score["version"], score["composite"], score["confidence"]]), expected);
    }
    assert_eq!(app.get(&format!("{by_id}?version=2.0")).await.status, 404);

    let history = app.get(&format!("/api/entries/{id}/history")).await.json();
    assert_eq!(history["versions"], json!(["1.10", "1.9"]));
    let changes = history["changes"].as_array().unwrap().iter();
    assert_eq!(changes.map(|c| &c["score"]["composite"]).collect::<Vec<_>>(), [98.1, 84.6, 96.6]);
}

async fn the_evidence_gives_the_score_again(app: App) {
    let id = app.evaluated("npm:notes@1.0.0", with(good(), "latency_ms", json!(625))).await;
    app.evaluated("npm:notes@1.0.0", good()).await;
    let report = app.get(&format!("/api/entries/{id}/report")).await.json();
    let measured: Vec<Measured> = serde_json::from_value(report["evaluations"].clone()).unwrap();
    let release = &app.get(&format!("/api/entries/{id}")).await.json()["release"];
    assert_eq!(release["score"]["composite"], verdict_report::score(&measured).unwrap().composite);

    let run = &release["evaluations"][0];
    assert_eq!(run["command"], "mcp-verdict check npm:notes@1.0.0 --seed 7");
    let whole =
        app.get(&format!("/api/evaluations/{}", run["evaluation_id"].as_str().unwrap())).await;
    assert_eq!(whole.json()["evaluations"][0]["calls"], good()["calls"]);
}

async fn a_score_that_another_process_replaces_leaves_the_cache(app: App) {
    let other = app.beside(|_| {}).await;
    let path = format!("/api/scores/{}", app.evaluated("npm:notes@1.0.0", good()).await);
    let first = other.get(&path).await;
    assert_eq!((&other.get(&path).await, &app.get(&path).await), (&first, &first));

    app.evaluated("npm:notes@1.0.0", good()).await;
    assert_eq!(app.get(&path).await.json()["confidence"], 0.68);
    other.registry.tick().await.unwrap();
    assert_eq!(other.get(&path).await.json()["confidence"], 0.68);
}

async fn odd_requests_get_a_json_error_that_names_the_cause(app: App) {
    let id = app.evaluated("npm:notes@1.0.0", good()).await;
    let get = |path: &str| app.request(Method::GET, path);
    let post = |body: String| {
        app.request(Method::POST, "/api/submissions")
            .header("content-type", "application/json")
            .body(body)
    };
    for (request, status, cause) in [
        (get("/api/scores/nonsense"), 400, "the id in the address is not a UUID"),
        (get("/api/scores/%ff"), 400, "the address is not UTF-8"),
        (get(&format!("/api/scores/{id}?version=%00")), 400, "NUL"),
        (get("/api/scores"), 400, "`purl` is missing"),
        (get("/api/scores?purl=npm:notes@1"), 400, "`1` is not an exact version"),
        (get("/api/entries?limit=ten"), 400, "`limit` must be a whole number"),
        (get("/api/entries?limit=9999999999"), 400, "`limit` must be a number within its range"),
        (get("/api/entries?q=a&q=b"), 400, "`q` is given twice"),
        (get("/api/entries?category=toys"), 400, "`category` must be one of `cloud`, "),
        (get("/api/feed?entry=1"), 400, "`entry` must be a UUID"),
        (get("/v0.1/servers?include_deleted=1"), 400, "`include_deleted` must be true or false"),
        (get("/v0.1/servers?updated_since=today"), 400, "`updated_since` must be a time"),
        (get("/v0.1/servers?updated_since=2026-03-01"), 400, "`updated_since` must be a time"),
        (get("/v0.1/servers?updated_since="), 400, "`updated_since` must be a time"),
        (post("3".into()), 422, "the body must be an object"),
        (post(r#"{"note": 1}"#.into()), 422, "`note` must be a string"),
        (get("/api/scores?purl=pkg:cargo/x"), 400, "npm and pypi"),
        (get("/api/scores?purl=npm:notes@1.0.0&version=2.0.0"), 400, "different versions"),
        (get("/api/entries?limit=101"), 400, "1 to 100"),
        (get("/api/entries?cursor=zz"), 400, "cursor"),
        (get("/api/entries?min_grade=E"), 400, "A, B, C"),
        (get(&format!("/api/entries?q={}", "a".repeat(5000))), 414, "4096"),
        (get("/api/nothing"), 404, "nothing at this address"),
        (app.request(Method::DELETE, &format!("/api/scores/{id}")), 405, "not allowed"),
        (post("{".into()), 400, "the JSON is malformed: EOF"),
        (post(r#"{"kind": 1}"#.into()), 400, "kind"),
        (post(r#"{"kind": "problem", "note": "a\u0000"}"#.into()), 400, "control character"),
        (post(r#"{"target": "-- rm -r"}"#.into()), 400, "not a target"),
        (post(" ".repeat(8 << 20)), 413, "256 KiB"),
        (
            app.request(Method::POST, "/api/submissions").body("{}"),
            415,
            "sent as `application/json`",
        ),
        (post("{}".into()).header("sec-fetch-site", "cross-site"), 403, "another site"),
    ] {
        let reply = send(request).await;
        assert_eq!(reply.status, status, "{reply:?}");
        assert!(reply.json()["message"].as_str().unwrap().contains(cause), "{reply:?}");
    }
    assert!(!app.registry.score(id, Some("1\0")).await.unwrap_err().is_ours());
}

async fn a_server_s_odd_text_is_stored_and_served(app: App) {
    let name = "<script>\0\u{202e}'; --";
    let deep = (0..126).fold(Value::Null, |inner, _| json!([inner]));
    let tools = json!([{"name": name, "outcome": "worked", "definition": deep}]);
    let id = app.evaluated("npm:notes@1.0.0", with(good(), "tools", tools)).await;
    assert_eq!(
        app.get(&format!("/api/entries/{id}")).await.json()["release"]["tools"][0]["name"],
        name
    );
    assert_eq!(app.get(&format!("/api/entries/{id}/report")).await.status, 200);
}

#[tokio::test]
async fn reads_have_etags_and_are_open_to_other_origins() {
    let app = App::new(Database::Sqlite).await;
    let id = app.evaluated("npm:notes@1.0.0", good()).await;
    for path in
        [format!("/api/scores/{id}"), format!("/api/entries/{id}/badge.svg"), "/api/entries".into()]
    {
        let first = app.get(&path).await;
        assert_eq!(first.header("access-control-allow-origin"), "*");
        assert!(first.header("content-security-policy").starts_with("default-src 'none'"));
        let with_tag = |tag| send(app.request(Method::GET, &path).header("if-none-match", tag));
        let again = with_tag(first.header("etag")).await;
        assert_eq!((again.status, again.text.as_str()), (304, ""));
        assert_eq!(with_tag("\"stale\"").await, first);
        let head = send(app.request(Method::HEAD, &path)).await;
        assert_eq!((&head.headers, head.text.as_str()), (&first.headers, ""));
    }
    let preflight = app
        .request(Method::OPTIONS, "/api/submissions")
        .header("access-control-request-method", "POST");
    assert_eq!(send(preflight).await.header("access-control-allow-methods"), "GET, HEAD, OPTIONS");
}

#[tokio::test]
async fn a_badge_gives_the_letter_with_the_number_and_its_caveats() {
    let app = App::new(Database::Sqlite).await;
    let unwatched = with(good(), "flags", json!([flag("reach-unobserved", "medium", &[])]));
    for (id, message) in [
        (app.evaluated("npm:notes@1.0.0", good()).await, "A 98.1 · 2/2 judged"),
        (
            app.evaluated("https://Example.org/mcp", unwatched).await,
            "A 93.5 · 2/2 judged · security not tested",
        ),
        (app.evaluated("npm:keyed@1.0.0", needs_a_key()).await, "no grade"),
        (app.add("npm:waiting").await, "not rated"),
    ] {
        let shield = app.get(&format!("/api/entries/{id}/badge.json")).await.json();
        assert_eq!((&shield["schemaVersion"], &shield["message"]), (&json!(1), &json!(message)));
        let image = app.get(&format!("/api/entries/{id}/badge.svg")).await;
        assert!(image.header("content-type") == "image/svg+xml" && image.text.contains(message));
    }
    let ungraded = app.get("/api/scores?purl=npm:keyed").await;
    let problem = json!({"error": "ungraded", "message": "there is no grade: It needs a key."});
    assert_eq!((ungraded.status, ungraded.json()), (404, problem));
}

#[tokio::test]
async fn the_queue_is_shown_only_to_the_operator_and_health_follows_the_database() {
    let closed = App::new(Database::Sqlite).await;
    let open = closed.beside(|settings| settings.operator_token = Some("sesame".into())).await;
    let score = format!("/api/scores/{}", open.evaluated("npm:kept@1.0.0", good()).await);
    open.add("npm:notes").await;
    let ask =
        |app: &App, token| send(app.request(Method::GET, "/metrics/queue").bearer_auth(token));
    assert_eq!((ask(&closed, "").await.status, ask(&open, "wrong").await.status), (403, 403));
    assert!(
        ask(&open, "sesame").await.text.contains("mcp_verdict_evaluations{state=\"queued\"} 1\n")
    );
    assert!(open.get("/metrics").await.text.contains("http_responses_total{status=\"4xx\"} 1\n"));

    let as_reviewer = open.request_as(&open.reviewer().await, Method::GET, "/metrics/queue");
    assert_eq!(send(as_reviewer).await.status, 403);

    assert_eq!(open.get("/health").await.json(), json!({"status": "ok"}));
    let cached = open.get(&score).await;
    open.registry.close().await;
    assert_eq!((cached.status, open.get(&score).await), (200, cached));
    assert_eq!(open.get("/health").await.status, 503);
}

#[test]
fn the_openapi_document_changes_only_on_purpose() {
    insta::assert_snapshot!("openapi", http::routes().openapi().to_pretty_json().unwrap());
}
