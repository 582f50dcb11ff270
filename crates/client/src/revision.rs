//! The protocol's revisions, and what the newest adds to every request.

use serde_json::{Value, json};

pub(crate) const MODERN: &str = "2026-07-28";

/// The only revision with JSON-RPC batches.
pub(crate) const BATCHING: &str = "2025-03-26";

pub(crate) fn client_info(name: &str) -> Value {
    json!({"name": name, "version": env!("CARGO_PKG_VERSION")})
}

/// Adds what every modern request carries. What the caller set, or malformed on purpose, stays.
pub(crate) fn add_metadata(params: &mut Value, name: &str) {
    if params.is_null() {
        *params = json!({});
    }
    let Some(params) = params.as_object_mut() else { return };
    let Some(meta) = params.entry("_meta").or_insert(json!({})).as_object_mut() else { return };
    let capabilities = json!({
        "roots": {},
        "sampling": {},
        "elicitation": {"form": {}},
        "extensions": {"io.modelcontextprotocol/tasks": {}},
    });
    for (key, value) in [
        ("protocolVersion", json!(MODERN)),
        ("clientCapabilities", capabilities),
        ("clientInfo", client_info(name)),
    ] {
        meta.entry(format!("io.modelcontextprotocol/{key}")).or_insert(value);
    }
}
