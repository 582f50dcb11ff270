//! The port on loopback to which the browser brings the answer.

use std::collections::HashMap;
use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::error::{Error, Result};

const PATH: &str = "/callback";
const PATIENCE: Duration = Duration::from_mins(5);
/// A browser also opens connections on which it sends nothing.
const READ_TIME: Duration = Duration::from_secs(1);

pub struct Redirect {
    listener: TcpListener,
    pub uri: String,
}

impl Redirect {
    /// Port 0 takes a free one.
    pub fn listen(port: u16) -> Result<Self> {
        let listen = || {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
            listener.set_nonblocking(true)?;
            Ok(Self { uri: format!("http://{}{PATH}", listener.local_addr()?), listener })
        };
        listen().map_err(|error: std::io::Error| {
            Error::Trouble(format!("cannot listen on port {port}: {error}"))
        })
    }

    /// The query of the first request that carries our `state`. Any other is turned away.
    pub fn answer(&self, state: &str) -> Result<HashMap<String, String>> {
        let deadline = Instant::now() + PATIENCE;
        while Instant::now() < deadline {
            let Ok((mut stream, _)) = self.listener.accept() else {
                sleep(Duration::from_millis(20));
                continue;
            };
            let query =
                query_of(&mut stream).filter(|it| it.get("state").is_some_and(|it| it == state));
            let (status, text) = match query {
                Some(_) => ("200 OK", "MCP Verdict has the answer. You can close this page."),
                None => ("404 Not Found", "This is not the answer that MCP Verdict waits for."),
            };
            let head = "Content-Type: text/plain\r\nCache-Control: no-store\r\nConnection: close";
            let _ = write!(stream, "HTTP/1.1 {status}\r\n{head}\r\n\r\n{text}\n");
            if let Some(query) = query {
                return Ok(query);
            }
        }
        Err(Error::Refused("nobody signed in within 5 minutes".to_owned()))
    }
}

fn query_of(stream: &mut TcpStream) -> Option<HashMap<String, String>> {
    stream.set_read_timeout(Some(READ_TIME)).ok()?;
    let (mut buffer, mut filled) = (vec![0; 64 << 10], 0);
    loop {
        filled += stream.read(&mut buffer[filled..]).ok().filter(|read| *read > 0)?;
        let mut headers = [httparse::EMPTY_HEADER; 100];
        let mut request = httparse::Request::new(&mut headers);
        if request.parse(&buffer[..filled]).ok()?.is_complete() {
            let query = request.path?.strip_prefix(PATH)?.strip_prefix('?')?;
            return Some(url::form_urlencoded::parse(query.as_bytes()).into_owned().collect());
        }
    }
}
