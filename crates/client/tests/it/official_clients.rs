//! The judge beside the official TypeScript clients, over every small change to sound messages.

use std::io::{Seek, Write};

use serde_json::{Value, json};
use verdict_judge::model::Callable;
use verdict_judge::reply::flaw_in;
use verdict_judge::wire;
use verdict_record::Kind;

use crate::sdks::node;

const STATELESS: &str = "2026-07-28";

/// The result of each method, with every member that the judge looks at.
fn sound(revision: &str) -> Value {
    let icons = json!([{"src": "data:,", "mimeType": "image/png", "sizes": ["any"]}]);
    let contents = json!({"uri": "notes:a", "mimeType": "text/plain", "text": "a", "_meta": {}});
    let annotations =
        json!({"audience": ["user"], "priority": 0.5, "lastModified": "2026-01-15T12:00:00Z"});
    let capabilities = json!({"tools": {"listChanged": false}, "prompts": {}, "resources": {"subscribe": false}, "experimental": {}});
    let mut results = json!({
        "tools/list": {"tools": [{
            "name": "a", "title": "A", "description": "a", "icons": icons, "_meta": {},
            "inputSchema": {"type": "object", "properties": {"a": {}}, "required": ["a"]},
            "annotations": {"title": "A", "readOnlyHint": true, "destructiveHint": false},
            "execution": {"taskSupport": "forbidden"},
        }]},
        "tools/call": {"isError": false, "_meta": {}, "structuredContent": {}, "content": [
            {"type": "text", "text": "a", "annotations": annotations, "_meta": {}},
            {"type": "image", "data": "QQ==", "mimeType": "image/png"},
            {"type": "resource", "resource": contents},
            {"type": "resource_link", "uri": "notes:a", "name": "a", "size": 1, "description": "a"},
        ]},
        "resources/read": {"contents": [contents, {"uri": "notes:b", "blob": "QUJD"}]},
        "prompts/get": {"description": "a", "messages": [{"role": "user", "content": {"type": "text", "text": "a"}}]},
    });
    if revision == STATELESS {
        results["server/discover"] =
            json!({"supportedVersions": [revision], "capabilities": capabilities});
        for result in results.as_object_mut().unwrap().values_mut() {
            (result["resultType"], result["ttlMs"], result["cacheScope"]) =
                (json!("complete"), json!(0), json!("private"));
        }
    } else {
        let server = json!({"name": "a", "title": "A", "version": "1"});
        results["initialize"] = json!({"protocolVersion": revision, "capabilities": capabilities, "serverInfo": server, "instructions": "a"});
    }
    results
}

/// The value with one part removed or replaced, in every way.
fn changed(value: &Value) -> Vec<Value> {
    let others = [json!(null), json!(-1), json!("a_"), json!(true), json!([]), json!({})];
    let mut all = Vec::new();
    for (key, inner) in
        value.as_object().into_iter().flatten().filter(|(key, _)| *key != "protocolVersion")
    {
        for replacement in others.iter().cloned().chain(changed(inner)).map(Some).chain([None]) {
            let mut map = value.as_object().unwrap().clone();
            match replacement {
                Some(replacement) => map.insert(key.clone(), replacement),
                None => map.remove(key),
            };
            all.push(map.into());
        }
    }
    for (at, inner) in value.as_array().into_iter().flatten().enumerate() {
        for replacement in others.iter().cloned().chain(changed(inner)) {
            let mut list = value.clone();
            list[at] = replacement;
            all.push(list);
        }
    }
    all
}

fn scripts(revision: &str) -> Vec<Value> {
    let whole = sound(revision);
    let only = |method: &str, result: Value| {
        let mut results = whole.clone();
        results
            .as_object_mut()
            .unwrap()
            .retain(|key, _| key == "initialize" || key == "server/discover");
        results[method] = result;
        results
    };
    let mut all = vec![whole.clone()];
    for (method, result) in
        whole.as_object().unwrap().iter().filter(|(method, _)| *method != "server/discover")
    {
        all.extend(changed(result).into_iter().map(|result| only(method, result)));
    }
    let mut last_page = only("tools/list", whole["tools/list"].clone());
    last_page["tools/list"]["nextCursor"] = Value::Null;
    all.push(last_page);
    let texts = [
        "",
        "2026-01-15",
        "2026-01-15T12:00:00",
        "2026-01-15 12:00:00+01",
        "2026-01-15t12:00:00.1z",
        "a@b.example",
        "notes:a",
        "/a",
        "URN:UUID:3F2B8C1E-5a47-4d09-9b6e-7c1d2e8f4a10",
    ];
    let formats = ["date", "date-time", "email", "uri", "uuid", "unknown"];
    let outputs = formats.iter().flat_map(|format| texts.map(|text| (json!({"type": "object", "properties": {"a": {"type": "string", "format": format}}}), json!({"a": text}))));
    for (schema, structured) in
        outputs.chain([(json!({"type": "array"}), json!([])), (json!(null), json!({}))])
    {
        let mut results = only("tools/list", whole["tools/list"].clone());
        results["tools/list"]["tools"][0]["outputSchema"] = schema;
        results["tools/call"] = whole["tools/call"].clone();
        results["tools/call"]["structuredContent"] = structured;
        all.push(results);
    }
    all.into_iter().map(|results| json!({"revision": revision, "results": results})).collect()
}

fn our_flaw(script: &Value) -> Option<String> {
    let (revision, results) = (script["revision"].as_str().unwrap(), &script["results"]);
    let list = |page: &Value| {
        let Some(tools) = page["tools"].as_array() else {
            return Some("it has no list".to_owned());
        };
        wire::flaw_in_page(revision, page).or_else(|| {
            tools.iter().find_map(|it| wire::flaw_in_definition(Kind::Tool, revision, it))
        })
    };
    let result = |(method, kind): (&str, Kind)| {
        let definition = json!({"name": "a", "uri": "notes:a", "outputSchema": results["tools/list"]["tools"][0]["outputSchema"]});
        let mut callable = Callable::new(kind, definition)?;
        revision.clone_into(&mut callable.revision);
        flaw_in(&callable, results.get(method)?).map(|flaw| flaw.detail)
    };
    (results.get("initialize").and_then(|it| wire::flaw_in_handshake(revision, it)))
        .or_else(|| list(results.get("tools/list")?))
        .or_else(|| {
            [
                ("tools/call", Kind::Tool),
                ("resources/read", Kind::Resource),
                ("prompts/get", Kind::Prompt),
            ]
            .into_iter()
            .find_map(result)
        })
}

#[test]
fn we_refuse_only_what_both_refuse_and_nearly_all_of_that() {
    let scripts = ["2025-11-25", STATELESS].map(scripts).concat();
    let mut input = tempfile::tempfile().unwrap();
    scripts.iter().for_each(|script| writeln!(input, "{script}").unwrap());
    input.rewind().unwrap();
    let output = node("clients.js", "").stdin(input).output().unwrap();
    let lines = String::from_utf8(output.stdout).unwrap();
    let refusals: Vec<Vec<Option<String>>> =
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(refusals.len(), scripts.len(), "{}", String::from_utf8_lossy(&output.stderr));
    let (mut wrong, mut missed, mut refused) = (Vec::new(), Vec::new(), 0);
    for (script, refusals) in scripts.iter().zip(refusals) {
        let is_refused = refusals.iter().all(Option::is_some);
        refused += usize::from(is_refused);
        match our_flaw(script) {
            Some(flaw) if !is_refused => wrong.push(format!("{}: {flaw}", script["revision"])),
            None if is_refused => missed.push(refusals),
            _ => {}
        }
    }
    assert!(wrong.is_empty(), "a client accepts these: {wrong:#?}");
    assert!(refused > 500 && missed.len() * 20 < refused, "of {refused}, we accept {missed:?}");
}
