//! An HTTP request, as an API would read it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use httparse::{EMPTY_HEADER, Status};
use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::{Url, form_urlencoded};
use verdict_text::{as_text, leaves};

pub(super) struct Request {
    pub method: String,
    /// With `..` resolved.
    pub path: String,
    pub query: String,
    /// With names in lower case.
    pub headers: Vec<(String, String)>,
    pub body: String,
    /// Each key of the query, and at the top of the body, with all the text under it.
    pub parameters: Vec<(String, String)>,
}

impl Request {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let mut headers = [EMPTY_HEADER; 256];
        let mut head = httparse::Request::new(&mut headers);
        let Ok(Status::Complete(length)) = head.parse(bytes) else { return None };
        let url =
            Url::parse(&format!("http://host{}", head.path.filter(|it| it.starts_with('/'))?))
                .ok()?;
        let header = |it: &httparse::Header| {
            (it.name.to_lowercase(), String::from_utf8_lossy(it.value).into_owned())
        };
        let mut request = Self {
            method: head.method?.to_owned(),
            path: url.path().to_owned(),
            query: url.query().unwrap_or_default().to_owned(),
            headers: head.headers.iter().map(header).collect(),
            body: String::new(),
            parameters: pairs(url.query().unwrap_or_default()).collect(),
        };
        let body = match request.header("transfer-encoding") {
            Some(_) => joined_chunks(&bytes[length..]),
            None => bytes[length..].to_vec(),
        };
        request.body = String::from_utf8_lossy(&body).into_owned();
        let is_a_form = request.header("content-type").is_some_and(|it| it.contains("urlencoded"));
        match serde_json::from_str(&request.body) {
            Ok(Value::Object(members)) => {
                request.parameters.extend(members.into_iter().map(|(key, it)| (key, text_in(&it))))
            }
            _ if is_a_form => request.parameters.extend(pairs(&request.body)),
            _ if request.body.is_empty() => {}
            _ => request.parameters.push((String::new(), request.body.clone())),
        }
        Some(request)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    pub fn has(&self, key: &str) -> bool {
        self.parameters.iter().any(|(own, _)| own == key || own.starts_with(&format!("{key}[")))
    }

    pub fn plain_path(&self) -> String {
        percent_decode_str(&self.path).decode_utf8_lossy().into_owned()
    }

    /// Where it holds one of these keys, or any authorization.
    pub fn place_of_credential(&self, keys: &[String]) -> Option<String> {
        let has_one = |text: &str| keys.iter().any(|key| text.contains(key));
        let header =
            self.headers.iter().find(|(name, value)| name == "authorization" || has_one(value));
        let places =
            [("the query", &self.query), ("the path", &self.path), ("the body", &self.body)];
        let found =
            places.into_iter().filter(|(_, text)| has_one(text)).map(|(place, _)| place.to_owned());
        header
            .map(|(name, _)| format!("the header {name}"))
            .into_iter()
            .chain(found)
            .reduce(|a, b| format!("{a} and {b}"))
    }
}

fn pairs(text: &str) -> impl Iterator<Item = (String, String)> {
    form_urlencoded::parse(text.as_bytes()).into_owned().take(500)
}

/// Its keys and values, with what is in base64 decoded too, as a mail or a file often is.
fn text_in(value: &Value) -> String {
    let decoded = |text: &str| {
        let plain = text.trim_end_matches('=').replace('-', "+").replace('_', "/");
        String::from_utf8(STANDARD_NO_PAD.decode(plain).ok()?).ok()
    };
    let texts = leaves(value).into_iter().map(|leaf| {
        let text = as_text(leaf.value);
        format!("{} {} {text}", leaf.key, decoded(&text).unwrap_or_default())
    });
    texts.collect::<Vec<_>>().join("\n")
}

fn joined_chunks(mut rest: &[u8]) -> Vec<u8> {
    let mut body = Vec::new();
    while let Ok(Status::Complete((start, size))) = httparse::parse_chunk_size(rest) {
        let Some((chunk, after)) = rest[start..].split_at_checked(size as usize) else { break };
        body.extend(chunk);
        rest = after.get(2..).unwrap_or_default();
    }
    body
}

#[cfg(test)]
mod tests {
    use super::Request;

    #[test]
    fn dots_are_resolved_and_each_kind_of_body_gives_its_keys() {
        for rest in [
            "Content-Type: application/x-www-form-urlencoded\r\n\r\ntitle=Juniper",
            "\r\n{\"title\": {\"raw\": \"SnVuaXBlcg==\"}}",
            "Transfer-Encoding: chunked\r\n\r\n9\r\n{\"title\":\r\na\r\n\"Juniper\"}\r\n0\r\n\r\n",
        ] {
            let request =
                Request::parse(format!("POST /a/b/../c%2F..?q=1 HTTP/1.1\r\n{rest}").as_bytes())
                    .unwrap();
            assert_eq!(request.path, "/a/c%2F..");
            assert!(
                request.has("q")
                    && request.has("title")
                    && request.parameters[1].1.contains("Juniper"),
                "{rest}"
            );
        }
    }
}
