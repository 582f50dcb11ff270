//! Connections that idle or dawdle.

use jiff::SignedDuration;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::harness::{App, Database};

#[tokio::test]
async fn a_connection_that_stops_sending_is_closed() {
    let app = App::new(Database::Sqlite).await;
    let app = app.beside(|s| s.limits.request_time = SignedDuration::from_secs(1)).await;
    let until_closed = async |sent: &str| {
        let mut stream = TcpStream::connect(app.base.trim_start_matches("http://")).await.unwrap();
        stream.write_all(sent.as_bytes()).await.unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).await.unwrap();
        answer
    };
    let (silent, half_a_head, answered, half_a_body) = tokio::join!(
        until_closed(""),
        until_closed("GET /health HTTP/1.1\r\nHo"),
        until_closed("GET /assets/icon.svg HTTP/1.1\r\nHost: a\r\n\r\n"),
        until_closed("POST /api/lookup HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n{"),
    );
    assert_eq!((silent.as_str(), half_a_head.as_str()), ("", ""));
    assert!(answered.starts_with("HTTP/1.1 200"), "{answered}");
    assert!(half_a_body.starts_with("HTTP/1.1 408"), "{half_a_body}");
}

#[tokio::test]
async fn a_connection_that_stops_reading_is_closed() {
    let app = App::new(Database::Sqlite).await;
    let app = app.beside(|s| s.limits.request_time = SignedDuration::from_secs(1)).await;
    let mut stream = TcpStream::connect(app.base.trim_start_matches("http://")).await.unwrap();
    // The answers fill every buffer on their way, and then a write waits until the far end is gone.
    let requests = "GET /assets/site.css HTTP/1.1\r\nHost: a\r\n\r\n".repeat(1000);
    while stream.write_all(requests.as_bytes()).await.is_ok() {}
    assert_eq!(app.get("/assets/icon.svg").await.status, 200);
}
