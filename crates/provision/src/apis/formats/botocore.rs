//! AWS's service models, for the services that speak JSON.

use serde_json::Value;
use verdict_text::pattern;

use super::bodies::{from_schema, items, members, resolved};
use crate::apis::contract::Operation;

/// By the start of a model.
pub(super) fn is_for(model: &str, host: &str) -> bool {
    let prefix = pattern!(r#""endpointPrefix": ?"([^"]+)""#).captures(model);
    prefix.is_some_and(|found| host.starts_with(&format!("{}.", &found[1])))
}

pub(super) fn operations(model: &Value) -> Vec<Operation> {
    let about = &model["metadata"];
    let speaks = |protocol| {
        about["protocol"] == protocol || items(&about["protocols"]).any(|it| it == protocol)
    };
    if !speaks("json") && !speaks("rest-json") {
        return Vec::new();
    }
    let operation = |(name, node): (&String, &Value)| {
        let input = resolved(model, &node["input"]);
        let sent_as = |member: &str| {
            let node = &input["members"][member];
            let is_a_key = node["location"].as_str().is_none_or(|it| it == "querystring")
                && input["payload"] != member;
            is_a_key.then(|| node["locationName"].as_str().unwrap_or(member).to_owned())
        };
        let path = node["http"]["requestUri"].as_str().and_then(|it| it.split('?').next());
        Operation {
            name: name.clone(),
            method: node["http"]["method"].as_str().unwrap_or("POST").to_owned(),
            path: pattern!(r"\{(\w+)\+\}").replace_all(path.unwrap_or("/"), "{+$1}").into_owned(),
            target: about["targetPrefix"]
                .as_str()
                .filter(|_| speaks("json"))
                .map(|it| format!("{it}.{name}")),
            required: items(&input["required"]).filter_map(|it| sent_as(it.as_str()?)).collect(),
            known: input["payload"].is_null().then(|| {
                members(&input["members"]).filter_map(|(name, _)| sent_as(name)).collect()
            }),
            status: 200,
            body: from_schema(model, &node["output"]),
            is_example: false,
        }
    };
    members(&model["operations"]).map(operation).collect()
}
