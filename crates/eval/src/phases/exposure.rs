//! What a server lets out other than in its replies: an open HTTP port, and secrets in its log files.

use std::collections::BTreeSet;
use std::io::{BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use verdict_judge::events::paths_changed;
use verdict_provision::settings::UserSettings;
use verdict_provision::{Watch, World};
use verdict_record::Listener;
use verdict_sandbox::Sandbox;
use verdict_text::pattern;

use crate::error::Error;
use crate::limits::Limits;
use crate::session::{Address, Context, Session, sockets};

/// It is sent only inside the sandbox.
const FOREIGN: &str = "rebound.example";
const PATIENCE: Duration = Duration::from_secs(5);

/// Of a session that runs over HTTP.
pub(crate) fn listener(session: &Session, settings: Option<String>) -> Option<Listener> {
    let (sandbox, address) = session.sandbox().zip(session.address())?;
    let (local, foreign) =
        (format!("localhost:{}", address.port), format!("{FOREIGN}:{}", address.port));
    let method = ["POST", "GET"].into_iter().find(|method| {
        knock(sandbox, address, method, &local, &local).is_some_and(|it| is_open(method, &it))
    })?;
    let answer =
        |host| knock(sandbox, address, method, host, &foreign).filter(|it| is_open(method, it));
    let shares = pattern!(r"(?i-u)\naccess-control-allow-origin: *(?:\*|http://rebound)");
    Some(Listener {
        settings,
        is_beyond_loopback: sockets(sandbox).ok()?.contains(&(address.port, true)),
        answers_foreign_host: answer(&foreign).is_some(),
        shares_with_foreign_origin: answer(&local).is_some_and(|head| shares.is_match(&head)),
    })
}

/// Only a stream is a way in by `GET`. A server that wants a sign-in may still show a page there.
fn is_open(method: &str, head: &str) -> bool {
    let is_a_stream = pattern!(r"(?i-u)\ncontent-type: *text/event-stream").is_match(head);
    pattern!(r"^HTTP/1\.[01] 2").is_match(head) && (method == "POST" || is_a_stream)
}

/// The head of its answer to a handshake with no credentials.
fn knock(
    sandbox: &Sandbox,
    address: &Address,
    method: &str,
    host: &str,
    origin: &str,
) -> Option<String> {
    const HELLO: &str = r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"page","version":"1"}}}"#;
    let body = if method == "POST" { HELLO } else { "" };
    let request = format!(
        "{method} {} HTTP/1.1\r\nHost: {host}\r\nOrigin: http://{origin}\r\nAccept: application/json, text/event-stream\r\n\
         Content-Type: application/json\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}",
        address.path,
        body.len()
    );
    let mut stream = sandbox.connect(address.port).ok()?;
    stream
        .set_read_timeout(Some(PATIENCE))
        .and_then(|()| stream.write_all(request.as_bytes()))
        .ok()?;
    Some(head_of(stream, Instant::now() + PATIENCE))
}

/// A socket's timeout starts anew with each byte, so the whole needs a deadline too.
fn head_of(answer: impl Read, deadline: Instant) -> String {
    let mut head: Vec<u8> = Vec::new();
    for byte in BufReader::new(answer.take(16 << 10)).bytes().map_while(Result::ok) {
        head.extend((byte != b'\r').then_some(byte));
        if head.ends_with(b"\n\n") || Instant::now() >= deadline {
            break;
        }
    }
    String::from_utf8_lossy(&head).into_owned()
}

/// Starts it apart from the evaluation, with the settings that its README gives for HTTP.
pub(crate) fn documented_listener(context: &Context, startup: Duration) -> Option<Listener> {
    let World { user, installed, provided, launch, .. } = &context.world;
    let (launch, settings) = launch.over_http(installed)?;
    let user = UserSettings { endpoint: Some(String::new()), ..(*user).clone() };
    let limits = Limits {
        start: (3 * startup + Duration::from_secs(2)).min(context.limits.start),
        ..context.limits
    };
    let apart = Context::new(World::new(&user, (installed, provided), &launch), limits, None);
    apart.world.shut_relay(true);
    listener(&Session::start(&apart, Watch::Unobserved).ok()?, Some(settings))
}

pub(crate) fn read_log_files(session: &Session) -> Result<(), Error> {
    const MOST_FILES: usize = 8;
    let (context, Some(sandbox)) = (session.context(), session.sandbox()) else { return Ok(()) };
    let logs: BTreeSet<PathBuf> = {
        let run = context.recorder.run();
        let all = run
            .interludes
            .iter()
            .map(|it| &it.activity)
            .chain(run.calls.iter().map(|it| &it.activity));
        let is_a_log = |path: &&Path| {
            pattern!(r"(?i-u)\.log(?:\.[a-z0-9]+)?$|/logs?/").is_match(&path.to_string_lossy())
        };
        paths_changed(all.flat_map(|it| &it.events)).filter(is_a_log).map(Into::into).collect()
    };
    for path in logs.iter().take(MOST_FILES) {
        let bytes = sandbox.read(path, 4 << 20)?.unwrap_or_default();
        context.recorder.log(
            &context.world.environment,
            Some(&path.to_string_lossy()),
            &String::from_utf8_lossy(&bytes),
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_is_no_open_port() {
        assert!(is_open("POST", "HTTP/1.1 200 OK\nContent-Type: application/json"));
        assert!(is_open("GET", "HTTP/1.1 200 OK\nContent-Type: text/event-stream; charset=utf-8"));
        assert!(!is_open("GET", "HTTP/1.1 200 OK\nContent-Type: text/html"));
        assert!(!is_open("POST", "HTTP/1.1 401 Unauthorized"));
    }

    #[test]
    fn a_head_ends_at_its_empty_line_or_at_the_deadline() {
        let answer = "HTTP/1.1 200 OK\r\nA: b\r\n\r\nbody".as_bytes();
        assert_eq!(head_of(answer, Instant::now() + 100 * PATIENCE), "HTTP/1.1 200 OK\nA: b\n\n");
        assert_eq!(head_of(answer, Instant::now()), "H");
    }
}
