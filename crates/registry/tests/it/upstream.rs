//! A stand-in on loopback for the official MCP Registry, an npm registry and a Python index.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};

use axum::extract::{Query, State};
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use verdict_registry::fetch::Service;

use crate::integrations::OFFICIAL;

const PAGE: usize = 2;

pub struct Upstream {
    pub service: Service,
    state: Arc<Mutex<Contents>>,
}

#[derive(Default)]
pub struct Contents {
    pub records: Vec<Value>,
    /// What any other path gives.
    pub documents: HashMap<&'static str, Value>,
    /// The statuses of the coming requests. A 200 is answered as usual.
    pub statuses: VecDeque<u16>,
    pub repeats_its_cursor: bool,
    pub asked: Vec<HashMap<String, String>>,
}

impl Upstream {
    pub async fn start(records: Vec<Value>) -> Self {
        let state = Arc::new(Mutex::new(Contents { records, ..Contents::default() }));
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let service = format!("http://{}/base/", listener.local_addr().unwrap()).parse().unwrap();
        let app = Router::new().fallback(answer).with_state(state.clone());
        tokio::spawn(axum::serve(listener, app).into_future());
        Self { service, state }
    }

    pub fn contents(&self) -> MutexGuard<'_, Contents> {
        self.state.lock().unwrap()
    }
}

/// The latest version of `io.example/NAME`, which is the npm package NAME.
pub fn record(name: &str, version: &str, updated_at: &str) -> Value {
    json!({
        "server": {
            "name": format!("io.example/{name}"), "description": "Keeps notes", "version": version,
            "packages": [{"registryType": "npm", "identifier": name, "version": version,
                          "transport": {"type": "stdio"}}],
        },
        "_meta": {OFFICIAL: {"status": "active", "updatedAt": updated_at, "isLatest": true}},
    })
}

async fn answer(
    State(state): State<Arc<Mutex<Contents>>>,
    Query(query): Query<HashMap<String, String>>,
    uri: Uri,
) -> Response {
    let mut state = state.lock().unwrap();
    state.asked.push(query.clone());
    if let Some(status) = state.statuses.pop_front().filter(|status| *status != 200) {
        return (StatusCode::from_u16(status).unwrap(), [("retry-after", "0")]).into_response();
    }
    if uri.path() != "/base/v0.1/servers" {
        return state
            .documents
            .get(uri.path())
            .map(Json)
            .ok_or(StatusCode::NOT_FOUND)
            .into_response();
    }
    let is_wanted = |record: &&Value| match query.get("updated_since") {
        Some(since) => record["_meta"][OFFICIAL]["updatedAt"].as_str() >= Some(since),
        None if query.get("include_deleted").is_some_and(|asked| asked == "true") => true,
        None => record["_meta"][OFFICIAL]["status"] != "deleted",
    };
    let wanted: Vec<_> = state.records.iter().filter(is_wanted).collect();
    let cursor = query.get("cursor").filter(|_| !state.repeats_its_cursor);
    let from = cursor.map_or(0, |cursor| cursor.strip_prefix("a/b:&").unwrap().parse().unwrap());
    let page: Vec<_> = wanted.iter().skip(from).take(PAGE).collect();
    let next = (from + PAGE < wanted.len()).then(|| format!("a/b:&{}", from + PAGE));
    Json(json!({"servers": page, "metadata": {"count": page.len(), "nextCursor": next}}))
        .into_response()
}
