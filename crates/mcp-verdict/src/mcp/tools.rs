//! The tools, as they are listed and as they are done.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use verdict_registry::directory::Directory;
use verdict_registry::published::Query;
use verdict_registry::{Category, Error, Result, Target, limits};
use verdict_report::Grade;

use super::shown;

const SEARCH: &str = "search_servers";
const COMPARE: &str = "compare_servers";
const VERDICT: &str = "get_verdict";

const FOUND_BY_DEFAULT: u32 = 10;
const MOST_COMPARED: usize = 10;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Search {
    query: Option<String>,
    category: Option<Category>,
    min_grade: Option<Grade>,
    limit: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Compare {
    targets: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Verdict {
    target: String,
}

pub fn definitions(directory: &Directory) -> Value {
    let tool = |name: &str, description: &str, properties: Value, required: &[&str]| {
        json!({
            "name": name,
            "description": description,
            "inputSchema": {"type": "object", "properties": properties, "required": required,
                            "additionalProperties": false},
            "annotations": {"readOnlyHint": true, "idempotentHint": true,
                            "openWorldHint": matches!(directory, Directory::Registry(_))},
        })
    };
    let target = json!({
        "type": "string",
        "description": "A server, as a search result's `target` gives it: npm:NAME@VERSION, \
            pypi:NAME==VERSION, a purl or a remote server's address. With no version, the newest tested.",
    });
    let search = json!({
        "query": {"type": "string", "description":
            "Words that are all in the name, description or tool names. Without it, every server."},
        "category": {"type": "string", "enum": Category::ALL},
        "min_grade": {"type": "string", "enum": ["A", "B", "C", "D", "F"]},
        "limit": {"type": "integer", "minimum": 1, "maximum": limits::MOST_PAGE_ENTRIES,
                  "default": FOUND_BY_DEFAULT},
    });
    let targets =
        json!({"type": "array", "items": target, "minItems": 2, "maxItems": MOST_COMPARED});
    json!([
        tool(SEARCH, "Finds tested MCP servers, the highest score first.", search, &[]),
        tool(
            VERDICT,
            "Gives one MCP server's grade, security flags, each tool's outcome and the reviewer's verdict.",
            json!({"target": target}),
            &["target"],
        ),
        tool(
            COMPARE,
            "Sets MCP servers side by side, the highest score first, with sub-scores and open flags.",
            json!({"targets": targets}),
            &["targets"],
        ),
    ])
}

/// `None` if there is no such tool.
pub async fn call(directory: &Directory, name: &str, arguments: Value) -> Option<Result<Value>> {
    Some(match name {
        SEARCH => search(directory, arguments).await,
        COMPARE => compare(directory, arguments).await,
        VERDICT => verdict(directory, arguments).await,
        _ => return None,
    })
}

async fn search(directory: &Directory, arguments: Value) -> Result<Value> {
    let Search { query, category, min_grade, limit } = read(arguments)?;
    let text = query.unwrap_or_default();
    let query = Query {
        client: None,
        text,
        category,
        min_grade,
        cursor: None,
        limit: limit.or(Some(FOUND_BY_DEFAULT)),
    };
    let found = directory.search_served(&query).await?;
    Ok(json!({"servers": found.iter().map(shown::entry).collect::<Vec<_>>()}))
}

async fn verdict(directory: &Directory, arguments: Value) -> Result<Value> {
    let target = Target::parse_exact(&read::<Verdict>(arguments)?.target)?;
    let found = directory.find_served(&target).await?;
    Ok(found.as_ref().map_or_else(|| shown::unknown(&target), shown::whole))
}

async fn compare(directory: &Directory, arguments: Value) -> Result<Value> {
    let Compare { targets } = read(arguments)?;
    if !(2..=MOST_COMPARED).contains(&targets.len()) {
        return Err(Error::Invalid(format!("`targets` holds from 2 to {MOST_COMPARED} servers")));
    }
    let mut servers = Vec::new();
    for target in targets {
        let target = Target::parse_exact(&target)?;
        let found = directory.find_served(&target).await?;
        servers.push(found.as_ref().map_or_else(|| shown::unknown(&target), shown::compared));
    }
    let composite = |server: &Value| match server["removed"] == true {
        true => -2.0,
        false => server["score"]["composite"].as_f64().unwrap_or(-1.0),
    };
    servers.sort_by(|a, b| composite(b).total_cmp(&composite(a)));
    Ok(json!({"servers": servers}))
}

fn read<T: DeserializeOwned>(arguments: Value) -> Result<T> {
    serde_json::from_value(arguments)
        .map_err(|error| Error::Invalid(format!("invalid arguments: {error}")))
}
