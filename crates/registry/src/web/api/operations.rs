//! Health, and metrics in Prometheus's text format.

use std::fmt::Write;
use std::sync::Arc;

use axum::extract::State;
use axum::{Extension, Json};
use serde_json::{Value, json};

use crate::web::counts::Counts;
use crate::web::routing::{Audience, Routes};
use crate::{Registry, Result, store};

pub fn routes(routes: Routes) -> Routes {
    routes
        .get(Audience::Public, "/health", health)
        .get(Audience::Public, "/metrics", metrics)
        // An empty queue would tell the public that an unpublished entry is held.
        .get(Audience::Operator, "/metrics/queue", queue_metrics)
}

async fn health(State(registry): State<Registry>) -> Result<Json<Value>> {
    store::metrics::ping(registry.context().db()).await?;
    Ok(Json(json!({"status": "ok"})))
}

async fn metrics(
    State(registry): State<Registry>,
    Extension(counts): Extension<Arc<Counts>>,
) -> String {
    let responses =
        (2..=5).map(|class| (format!("{{status=\"{class}xx\"}}"), counts.of(class) as i64));
    let publications = [(String::new(), registry.context().cache().revision())];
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
            let count = store::metrics::in_state(registry.context().db(), table, state).await?;
            samples.push((format!("{{state=\"{state}\"}}"), count));
        }
        text += &family(table, "gauge", "How many are in each state.", samples);
    }
    let withheld = [(String::new(), store::metrics::withheld(registry.context().db()).await?)];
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
