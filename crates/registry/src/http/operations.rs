//! Health, and metrics in Prometheus's text format.

use std::fmt::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use serde_json::{Value, json};

use super::{Audience, Routes};
use crate::{Registry, Result};

pub fn routes(routes: Routes) -> Routes {
    routes
        .get(Audience::Public, "/health", health)
        .get(Audience::Public, "/metrics", metrics)
        // An empty queue would tell the public that an unpublished entry is held.
        .get(Audience::Operator, "/metrics/queue", queue_metrics)
}

/// This process's responses, by the first digit of their status.
#[derive(Default)]
pub struct Counts([AtomicU64; 6]);

impl Counts {
    pub fn add(&self, status: StatusCode) {
        self.0[usize::from(status.as_u16() / 100).min(5)].fetch_add(1, Ordering::Relaxed);
    }
}

async fn health(State(registry): State<Registry>) -> Result<Json<Value>> {
    sql!("SELECT 1 FROM published_entries LIMIT 1").fetch_optional(registry.db()).await?;
    Ok(Json(json!({"status": "ok"})))
}

async fn metrics(
    State(registry): State<Registry>,
    Extension(counts): Extension<Arc<Counts>>,
) -> String {
    let responses = (2..=5).map(|class| {
        (format!("{{status=\"{class}xx\"}}"), counts.0[class].load(Ordering::Relaxed) as i64)
    });
    let publications = [(String::new(), registry.cache().revision())];
    family("http_responses_total", "counter", "Responses from this process.", responses)
        + &family("publications_total", "counter", "Changes to published entries.", publications)
}

async fn queue_metrics(State(registry): State<Registry>) -> Result<String> {
    let mut text = String::new();
    for (table, states) in [
        ("evaluations", &["queued", "running", "given_up"][..]),
        ("mail", &["waiting", "in_outbox"]),
        ("submissions", &["open"]),
    ] {
        let mut samples = Vec::new();
        for state in states {
            let count =
                sqlx::AssertSqlSafe(format!("SELECT COUNT(*) FROM {table} WHERE state = $1"));
            let count = column!(i64, count, *state).fetch_one(registry.db()).await?;
            samples.push((format!("{{state=\"{state}\"}}"), count));
        }
        text += &family(table, "gauge", "How many are in each state.", samples);
    }
    let withheld = column!(i64, "SELECT COUNT(*) FROM versions WHERE withheld = 1");
    let withheld = [(String::new(), withheld.fetch_one(registry.db()).await?)];
    Ok(text
        + &family("versions_withheld", "gauge", "Versions that are held or disputed.", withheld))
}

fn family(
    name: &str,
    kind: &str,
    help: &str,
    samples: impl IntoIterator<Item = (String, i64)>,
) -> String {
    let mut text = format!("# HELP mcp_verdict_{name} {help}\n# TYPE mcp_verdict_{name} {kind}\n");
    for (labels, value) in samples {
        let _ = writeln!(text, "mcp_verdict_{name}{labels} {value}");
    }
    text
}
