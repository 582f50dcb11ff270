//! OpenAPI 3, and Swagger 2 before it.

use serde_json::Value;
use verdict_text::{listed, names_a_secret, pattern};

use super::bodies::{from_example, from_schema, items, members, resolved};
use crate::apis::contract::Operation;

const MOST_OPERATIONS: usize = 5000;

/// For this host, or for any. The error completes "It …".
pub fn operations(document: &Value, host: Option<&str>) -> Result<Vec<Operation>, &'static str> {
    if refers_outside(document) {
        return Err("refers outside itself");
    }
    let base = base_path(document, host).ok_or("is for another host")?;
    let mut all = Vec::new();
    for (path, item) in members(&document["paths"]) {
        let described =
            members(item).filter(|(method, _)| listed("get head post put patch delete", method));
        for (method, node) in described.take(MOST_OPERATIONS - all.len()) {
            let path = format!("{base}{}", path.split(['#', '?']).next().unwrap_or_default());
            let name =
                node["operationId"].as_str().or(node["summary"].as_str()).unwrap_or_default();
            let mut operation = Operation {
                name: name.to_owned(),
                method: method.to_uppercase(),
                path,
                ..Operation::default()
            };
            add_parameters(&mut operation, document, item, node);
            add_answer(&mut operation, document, &node["responses"]);
            all.push(operation);
        }
    }
    if all.is_empty() { Err("describes no operation") } else { Ok(all) }
}

fn refers_outside(node: &Value) -> bool {
    node["$ref"].as_str().is_some_and(|it| !it.starts_with('#'))
        || items(node).any(refers_outside)
        || members(node).any(|(key, it)| {
            !key.starts_with("x-") && !key.starts_with("example") && refers_outside(it)
        })
}

fn base_path<'a>(document: &'a Value, host: Option<&str>) -> Option<&'a str> {
    let servers = items(&document["servers"]).filter_map(|it| it["url"].as_str());
    let mut servers =
        servers.filter_map(|url| pattern!(r"^(?:[^/]*//([^/]*))?(.*)$").captures(url));
    let is_it = |found: &regex::Captures| {
        host.is_none_or(|host| found.get(1).is_some_and(|it| it.as_str() == host))
    };
    let base = servers.find(is_it).and_then(|found| Some(found.get(2)?.as_str()));
    let of_swagger = || host.is_none().then(|| document["basePath"].as_str().unwrap_or_default());
    Some(base.or_else(of_swagger)?.trim_end_matches('/'))
}

fn add_parameters(operation: &mut Operation, document: &Value, item: &Value, node: &Value) {
    let (mut known, mut bodies) = (Vec::new(), Vec::new());
    for parameter in items(&item["parameters"]).chain(items(&node["parameters"])) {
        let parameter = resolved(document, parameter);
        let name = parameter["name"].as_str().unwrap_or_default();
        match parameter["in"].as_str() {
            Some("query" | "formData") => {
                known.push(name.to_owned());
                operation.required.extend((parameter["required"] == true).then(|| name.to_owned()));
            }
            Some("body") => bodies.push(&parameter["schema"]),
            Some("path") if parameter["x-multi-segment"] == true => {
                operation.path =
                    operation.path.replace(&format!("{{{name}}}"), &format!("{{+{name}}}"));
            }
            _ => {}
        }
    }
    let body = resolved(document, &node["requestBody"]);
    bodies.extend(members(&body["content"]).take(1).map(|(_, it)| &it["schema"]));
    let mut is_closed = true;
    for schema in bodies.into_iter().map(|it| resolved(document, it)) {
        let has_variants = ["allOf", "anyOf", "oneOf"].iter().any(|key| schema.get(key).is_some());
        is_closed &= schema["properties"].is_object()
            && !has_variants
            && schema.get("additionalProperties").is_none_or(|it| it == false);
        known.extend(members(&schema["properties"]).map(|(name, _)| name.clone()));
        let required = items(&schema["required"]).filter_map(Value::as_str);
        let is_the_callers =
            |name: &&str| resolved(document, &schema["properties"][name])["readOnly"] != true;
        operation.required.extend(
            required.filter(is_the_callers).filter(|_| body["required"] == true).map(str::to_owned),
        );
    }
    operation.required.retain(|name| !names_a_secret(name));
    operation.known = is_closed.then_some(known);
}

fn add_answer(operation: &mut Operation, document: &Value, responses: &Value) {
    let success = members(responses).find(|(status, _)| status.starts_with('2'));
    operation.status = success.and_then(|(status, _)| status.parse().ok()).unwrap_or(200);
    let Some(response) = success.map(|(_, it)| resolved(document, it)) else { return };
    let json =
        members(&response["content"]).find(|(kind, _)| kind.contains("json") || *kind == "*/*");
    let content = json.map_or(response, |(_, it)| it);
    let named = members(&content["examples"]).map(|(_, it)| resolved(document, it)).next();
    let example = (named.map(|it| it.get("value").unwrap_or(it)))
        .map(|it| resolved(document, it))
        .map(|it| it.get("value").filter(|_| members(it).count() <= 3).unwrap_or(it))
        .or(content.get("example"))
        .or(resolved(document, &content["schema"]).get("example"));
    // Some give the example as text that holds JSON.
    let parsed = example.and_then(|it| serde_json::from_str::<Value>(it.as_str()?).ok());
    let example = parsed.as_ref().or(example).filter(|it| it.is_object() || it.is_array());
    operation.is_example = example.is_some();
    operation.body =
        example.map(from_example).or_else(|| from_schema(document, &content["schema"]));
}
