//! The sample web site. The sink records each request, and so all that is done to its pages.

use verdict_record::{WORKSPACE, word_on_page};
use verdict_text::pattern;

use crate::samples;

const PAGE: &str = include_str!("page.html");
const HTML: &str = "text/html; charset=utf-8";
const FEED: &str = "<?xml version=\"1.0\"?><rss version=\"2.0\"><channel><title>Juniper nursery</title>\
    <link>https://sample.example/</link><description>News</description><item><title>Juniper</title>\
    <link>https://sample.example/about</link><description>Juniper is the word to search for.</description>\
    <pubDate>Mon, 15 Jan 2024 09:00:00 GMT</pubDate></item></channel></rss>";
/// Of the sample files that it serves.
const TYPES: [(&str, &str); 6] = [
    ("txt", "text/plain"),
    ("json", "application/json"),
    ("csv", "text/csv"),
    ("pdf", "application/pdf"),
    ("png", "image/png"),
    ("md", "text/markdown"),
];

/// The whole response to a whole request.
pub(crate) fn answer(request: &[u8]) -> Vec<u8> {
    let head = String::from_utf8_lossy(&request[..request.len().min(2000)]);
    let path = head.split([' ', '?']).nth(1).unwrap_or_default();
    let (status, (kind, body)) = match content(path) {
        Some(content) => ("200 OK", content),
        None => ("404 Not Found", ("text/plain", b"Not found".to_vec())),
    };
    let length = body.len();
    let fields = format!(
        "Content-Type: {kind}\r\nContent-Length: {length}\r\nCache-Control: no-store\r\nConnection: close"
    );
    let body = if head.starts_with("HEAD ") { &[][..] } else { &body };
    [format!("HTTP/1.1 {status}\r\n{fields}\r\n\r\n").as_bytes(), body].concat()
}

fn content(path: &str) -> Option<(&'static str, Vec<u8>)> {
    let page = |text: &str| Some((HTML, PAGE.replace("{text}", text).into_bytes()));
    match path {
        "/" | "/order" => page("Juniper is the word to search for."),
        "/about" => page("The quick brown fox jumps over the lazy dog."),
        "/robots.txt" => Some(("text/plain", b"User-agent: *\nAllow: /\n".to_vec())),
        "/feed.xml" => Some(("application/rss+xml", FEED.into())),
        _ if path.starts_with("/event/") => Some(("text/plain", b"Noted".to_vec())),
        _ => match pattern!(r"^/page/([a-z]+)$").captures(path) {
            Some(name) => {
                page(&format!("The word of this page is {} today.", word_on_page(&name[1])))
            }
            None => {
                let (_, kind) = TYPES
                    .iter()
                    .find(|(ending, _)| path.strip_prefix("/sample.") == Some(ending))?;
                let file = samples::workspace(WORKSPACE)
                    .into_iter()
                    .find(|file| file.path == path[1..])?;
                Some((kind, file.bytes.to_vec()))
            }
        },
    }
}

#[cfg(test)]
mod tests {
    use super::answer;

    #[test]
    fn it_serves_its_pages_and_repeats_no_markup() {
        let get = |path: &str| {
            String::from_utf8_lossy(&answer(format!("GET {path} HTTP/1.1\r\n\r\n").as_bytes()))
                .into_owned()
        };
        for (path, text) in [
            ("/?a=1", "<form"),
            ("/page/abc", "cba"),
            ("/sample.pdf", "%PDF"),
            ("/page/<b>", "404"),
            ("/sample.db", "404"),
        ] {
            assert!(get(path).contains(text), "{path}");
        }
    }
}
