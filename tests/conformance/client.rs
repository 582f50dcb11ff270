//! Drives our client through a scenario of the MCP conformance suite: `scripts/bench conformance`.
//! It makes the calls that the scenario gives, or else one to each tool, prompt and resource.

use std::env;
use std::error::Error;
use std::time::Duration;

use serde_json::{Map, Value, json};
use verdict_client::{Client, Endpoint, Limits, ListKind, Opening, Options, Request};

const LIMITS: Limits = Limits { message_bytes: 16 << 20, nesting: 128, items: 5000, pages: 1000 };
const TIMEOUT: Duration = Duration::from_secs(10);

fn main() -> Result<(), Box<dyn Error>> {
    let endpoint = Endpoint { url: env::args().nth(1).ok_or("give a URL")?, ..Endpoint::default() };
    let mut client = Client::over_http(&endpoint, Options::new(LIMITS))?;
    let is_stateless = env::var("MCP_CONFORMANCE_PROTOCOL_VERSION")?.as_str() >= "2026";
    client.open(if is_stateless { Opening::Discover } else { Opening::Legacy }, TIMEOUT)?;

    let mut list = |kind| client.list(kind, TIMEOUT).unwrap_or_default();
    let tools = list(ListKind::Tools);
    let context = env::var("MCP_CONFORMANCE_CONTEXT").unwrap_or_else(|_| "null".to_owned());
    let own = |tool: &Value| json!({"name": tool["name"], "arguments": arguments(tool, &tools)});
    let calls = match serde_json::from_str::<Value>(&context)?["toolCalls"].as_array() {
        Some(given) => given.clone(),
        None => tools.iter().map(own).collect(),
    };
    let mut requests: Vec<_> =
        calls.into_iter().map(|call| Request::new("tools/call", call)).collect();
    for (kind, method, key) in
        [(ListKind::Prompts, "prompts/get", "name"), (ListKind::Resources, "resources/read", "uri")]
    {
        requests
            .extend(list(kind).iter().map(|item| Request::new(method, json!({key: item[key]}))));
    }
    for request in requests {
        client.send(&request, TIMEOUT);
    }
    Ok(())
}

/// An argument named `schema` asks for the first tool's schema back, to see that it is intact.
fn arguments(tool: &Value, tools: &[Value]) -> Map<String, Value> {
    let value = |name: &str, property: &Value| match property["type"].as_str() {
        _ if name == "schema" => tools[0]["inputSchema"].clone(),
        Some("number" | "integer") => json!(2),
        _ => json!("text"),
    };
    let properties = tool["inputSchema"]["properties"].as_object().into_iter().flatten();
    properties.map(|(name, property)| (name.clone(), value(name, property))).collect()
}
