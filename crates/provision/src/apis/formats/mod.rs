//! Reading each form in which an API is described.

mod bodies;
mod botocore;
mod discovery;
pub(super) mod openapi;

use std::io::Read;

use regex::Regex;
use verdict_text::pattern;

use super::contract::Operation;

const MOST_BYTES: u64 = 32 << 20;

#[derive(Debug, Clone, Copy)]
pub(super) enum Format {
    OpenApi,
    Botocore,
    /// Google's.
    Discovery,
    /// The calls in an SDK's JavaScript. The pattern's two groups are the method and the path.
    Routes {
        base: &'static str,
        pattern: &'static str,
    },
}

impl Format {
    /// None from a file that is for another host, too large, or not of this form.
    pub fn operations(self, name: &str, file: &mut dyn Read, host: Option<&str>) -> Vec<Operation> {
        let mut text = String::new();
        let is_it = match self {
            Self::Botocore => {
                // Its start says whom it is for, and unpacking all of them would take long.
                name.ends_with("service-2.json")
                    && file.take(2000).read_to_string(&mut text).is_ok()
                    && botocore::is_for(&text, host.unwrap_or_default())
            }
            Self::Routes { .. } => name.ends_with(".js"),
            _ => name.ends_with(".json"),
        };
        if !is_it || file.take(MOST_BYTES).read_to_string(&mut text).is_err() {
            return Vec::new();
        }
        let document = || serde_json::from_str(&text).unwrap_or_default();
        let names_host =
            |before: &str| host.is_none_or(|host| text.contains(&format!("{before}://{host}")));
        match self {
            Self::OpenApi if names_host("") => {
                openapi::operations(&document(), host).unwrap_or_default()
            }
            Self::Discovery if names_host("\"rootUrl\": \"https") => {
                discovery::operations(&document())
            }
            Self::Botocore => botocore::operations(&document()),
            Self::Routes { base, pattern } => routes(&text, base, pattern),
            _ => Vec::new(),
        }
    }
}

fn routes(code: &str, base: &str, pattern: &str) -> Vec<Operation> {
    let route = |found: regex::Captures| {
        // What is joined to a word, and not after a slash, is the query.
        let path = pattern!(r"([^/])\$\{.*|\?.*")
            .replace(&found[2], "$1")
            .replace("${p.", "{")
            .replace("${", "{");
        Operation {
            method: found[1].to_uppercase(),
            path: format!("{base}{path}"),
            status: 200,
            ..Operation::default()
        }
    };
    Regex::new(pattern).expect("a fixed pattern is valid").captures_iter(code).map(route).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn read(format: Format, name: &str, document: &Value, host: &str) -> Vec<Operation> {
        let text = serde_json::to_string_pretty(document).unwrap();
        format.operations(name, &mut text.as_bytes(), Some(host))
    }

    #[test]
    fn each_form_gives_the_route_what_it_needs_and_an_answer() {
        let google = json!({"rootUrl": "https://a.googleapis.com/", "servicePath": "v1/",
            "resources": {"notes": {"methods": {"get": {"id": "a.notes.get", "httpMethod": "GET", "path": "notes/{id}",
                "parameters": {"view": {"location": "query", "required": true}}, "response": {"$ref": "Note"}}}}},
            "schemas": {"Note": {"type": "object", "properties": {"title": {"type": "string"}, "nextPageToken": {"type": "string"}}}}});
        let aws = json!({"metadata": {"endpointPrefix": "a", "protocol": "rest-json"},
            "operations": {"GetNote": {"http": {"method": "GET", "requestUri": "/v1/notes/{id}"}, "input": {"shape": "In"}, "output": {"shape": "Out"}}},
            "shapes": {"Text": {"type": "string"}, "Out": {"type": "structure", "members": {"title": {"shape": "Text"}}},
                "In": {"required": ["Id", "View"], "members": {"Id": {"location": "uri"}, "View": {"location": "querystring", "locationName": "view"}}}}});
        let open = json!({"servers": [{"url": "https://a.example/v1"}], "paths": {"/notes/{id}": {"get": {
            "parameters": [{"in": "query", "name": "view", "required": true}, {"in": "query", "name": "api_key", "required": true}],
            "responses": {"200": {"content": {"application/json": {"schema": {"properties": {"title": {"type": "string"}}}}}}}}}}});
        for (format, name, document, host) in [
            (Format::Discovery, "a.json", &google, "a.googleapis.com"),
            (Format::Botocore, "service-2.json", &aws, "a.eu-west-1.amazonaws.com"),
            (Format::OpenApi, "a.json", &open, "a.example"),
        ] {
            let [found] = &read(format, name, document, host)[..] else { panic!("{host}") };
            assert_eq!(
                (&*found.path, &found.required[..]),
                ("/v1/notes/{id}", &["view".to_owned()][..])
            );
            assert_eq!(found.body.as_deref(), Some(r#"{"title":"sample{marker}"}"#), "{host}");
            assert!(read(format, name, document, "b.eu-west-1.amazonaws.com").is_empty(), "{host}");
        }
    }

    #[test]
    fn an_sdk_gives_its_routes() {
        let found =
            routes("get(`jobs/${id}/log${query}`) post(`jobs`)", "/v2/", r"(get|post)\(`([^`]+)`");
        let found: Vec<_> = found.iter().map(|it| format!("{} {}", it.method, it.path)).collect();
        assert_eq!(found, ["GET /v2/jobs/{id}/log", "POST /v2/jobs"]);
    }
}
