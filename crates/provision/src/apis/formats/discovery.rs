//! Google's discovery documents.

use serde_json::Value;

use super::bodies::{from_schema, members, resolved};
use crate::apis::contract::Operation;

pub(super) fn operations(document: &Value) -> Vec<Operation> {
    let (mut all, mut resources) = (Vec::new(), vec![document]);
    while let Some(resource) = resources.pop() {
        resources.extend(members(&resource["resources"]).map(|(_, it)| it));
        all.extend(members(&resource["methods"]).map(|(_, method)| operation(document, method)));
    }
    all
}

fn operation(document: &Value, method: &Value) -> Operation {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let parameters = members(&method["parameters"]).filter(|(_, it)| it["location"] == "query");
    let required = parameters.filter(|(_, it)| it["required"] == true);
    let body = &resolved(document, &method["request"])["properties"];
    let known =
        [&method["parameters"], &document["parameters"], body].into_iter().flat_map(members);
    Operation {
        name: text(&method["id"]),
        method: text(&method["httpMethod"]),
        path: format!(
            "/{}{}",
            text(&document["servicePath"]),
            text(method.get("flatPath").unwrap_or(&method["path"]))
        ),
        required: required.map(|(name, _)| name.clone()).collect(),
        known: Some(known.map(|(name, _)| name.clone()).collect()),
        status: 200,
        body: from_schema(document, &method["response"]),
        ..Operation::default()
    }
}
