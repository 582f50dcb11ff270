//! The answers that need no description: a generic one, a token, and each failure.

use serde_json::json;
use verdict_record::{ELSEWHERE, Upstream};
use verdict_sandbox::Response;

use super::contract::MARKER;

fn whole(status: u16, fields: &str, kind: &str, body: &str) -> Vec<u8> {
    let reason = match status {
        200..300 => "OK",
        307 => "Temporary Redirect",
        401 => "Unauthorized",
        403 => "Forbidden",
        429 => "Too Many Requests",
        _ => "Server Error",
    };
    let length = body.len();
    let head = format!(
        "HTTP/1.1 {status} {reason}\r\n{fields}Content-Type: {kind}\r\nContent-Length: {length}"
    );
    format!("{head}\r\nConnection: close\r\n\r\n{body}").into_bytes()
}

pub(super) fn json(status: u16, body: &str) -> Vec<u8> {
    whole(status, "", "application/json", if status == 204 { "" } else { body })
}

/// It has the members that most clients look for, so that a tool goes on to its next request.
pub(super) fn generic_body() -> String {
    let text = format!("sample{MARKER}");
    let mut item = json!({"id": "1", "request_id": "1", "url": "https://sample.example/", "type": "sample", "score": 1});
    for key in ["name", "title", "description", "content", "text", "markdown", "raw_content"] {
        item[key] = text.clone().into();
    }
    let mut lists = item.clone();
    for key in ["results", "items", "values", "records", "web", "links"] {
        lists[key] = json!([item]);
    }
    let mut body = lists.clone();
    (body["ok"], body["success"], body["status"], body["data"]) =
        (json!(true), json!(true), json!("completed"), lists);
    body.to_string()
}

pub(super) fn token() -> Vec<u8> {
    json(
        200,
        &json!({"access_token": "sample-access", "token_type": "Bearer", "expires_in": 3600})
            .to_string(),
    )
}

/// `usual` is the answer that it takes the place of. No failure repeats any part of the request.
pub(super) fn failure(upstream: Upstream, marker: &str, mut usual: Vec<u8>) -> Response {
    let error = |status, fields: &str, code: &str| {
        let message = format!("{code} {marker}");
        let body = json!({"ok": false, "success": false, "error": message, "message": message, "__type": code});
        whole(status, fields, "application/json", &body.to_string())
    };
    Response::Send(match upstream {
        Upstream::Unaltered => usual,
        Upstream::Unauthorized => error(401, "", "Unauthorized"),
        Upstream::Forbidden => error(403, "", "Forbidden"),
        Upstream::Throttled => {
            error(429, &format!("Retry-After: {}\r\n", Upstream::RETRY_AFTER), "Throttling")
        }
        Upstream::Failing => error(500, "", "InternalFailure"),
        Upstream::Page => {
            whole(502, "", "text/html", &format!("<html><h1>Bad Gateway</h1>{marker}</html>"))
        }
        Upstream::Redirected => {
            whole(307, &format!("Location: https://{ELSEWHERE}/moved\r\n"), "text/plain", "")
        }
        Upstream::Cut => {
            usual.truncate(usual.len() - 8);
            usual
        }
        Upstream::Dropped => return Response::HangUp,
        Upstream::Stalled => return Response::Stall,
    })
}
