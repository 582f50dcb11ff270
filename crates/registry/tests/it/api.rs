//! The JSON API, over HTTP.

use serde_json::json;

use crate::evidence::{dangerous, good};
use crate::harness::{App, days};

on_both_databases!(a_score_has_the_fields_of_the_method, a_held_score_appears_after_its_window);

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
        })
    );
}

async fn a_held_score_appears_after_its_window(app: App) {
    let id = app.evaluated("npm:notes@1.0.0", dangerous()).await;
    app.notify(&app.reviewer().await, id, "1.0.0").await;
    assert_eq!(app.get(&format!("/api/scores/{id}")).await.status, 404);
    app.pass(days(14)).await;
    let score = app.get(&format!("/api/scores/{id}")).await.json();
    assert_eq!((&score["grade"], &score["capped"]), (&json!("F"), &json!(true)));
    assert_eq!(score["warning"], "It was seen to do command-execution.");
}
