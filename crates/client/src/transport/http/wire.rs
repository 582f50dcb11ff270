//! One HTTP request, through redirects and rate limits. Nothing leaves the endpoint's origin.

use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue, LOCATION, RETRY_AFTER};
use reqwest::{Method, Response, StatusCode, Url, redirect};

use super::failure;
use super::guest::{self, Guest};
use super::mirror::Mirrors;
use crate::http_failure::HttpFailure;
use crate::{Reply, anomaly, lock};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Below any server's own, so that we never write to a connection as it is being closed.
const IDLE_TIMEOUT: Duration = Duration::from_millis(1500);
const MOST_REDIRECTS: usize = 5;
/// How often, and how long in all, one request waits out a rate limit.
const MOST_WAITS: u32 = 5;
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const FIRST_WAIT: Duration = Duration::from_millis(500);

/// Where a server takes HTTP. It has no `Debug`, since it holds credentials.
#[derive(Clone, Default)]
pub struct Endpoint {
    pub url: String,
    pub headers: Vec<(String, String)>,
    /// A Unix socket to connect to in place of the URL's host.
    pub socket: Option<PathBuf>,
    pub memory: HttpMemory,
}

/// What one session learns that the next with the same server must know. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct HttpMemory {
    pub(super) mirrors: Arc<Mutex<Mirrors>>,
    quiet_until: Arc<Mutex<Option<Instant>>>,
    guest: Option<Arc<Guest>>,
}

impl HttpMemory {
    /// For a stranger's server. Requests name `sender`, are paced, and go only to a public address.
    pub fn as_guest_from(sender: &str) -> Self {
        Self { guest: Some(Guest::new(sender, guest::system_lookup).into()), ..Self::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EndpointError {
    #[error("the URL is not valid")]
    Url,
    #[error("a header's name or value cannot be sent")]
    Header,
    #[error("cannot set up HTTP: {0}")]
    Machine(String),
}

pub(super) struct Wire {
    http: reqwest::Client,
    /// Where the endpoint was last found, so that a redirect is paid for once.
    url: Mutex<Url>,
    headers: HeaderMap,
    pub memory: HttpMemory,
}

pub(super) struct Outgoing {
    pub method: Method,
    /// `None` for the endpoint itself.
    pub url: Option<Url>,
    pub headers: HeaderMap,
    pub body: Option<String>,
}

impl Wire {
    pub fn new(endpoint: &Endpoint) -> Result<Self, EndpointError> {
        let url: Url = endpoint.url.parse().map_err(|_| EndpointError::Url)?;
        let mut headers = HeaderMap::new();
        for (name, value) in &endpoint.headers {
            let name: HeaderName = name.parse().map_err(|_| EndpointError::Header)?;
            let value = HeaderValue::from_bytes(value.as_bytes());
            headers
                .try_append(name, value.map_err(|_| EndpointError::Header)?)
                .map_err(|_| EndpointError::Header)?;
        }
        // It fails only when a provider is there already.
        #[allow(deprecated, reason = "the other provider needs a C toolchain and minutes to build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut builder = reqwest::Client::builder()
            .user_agent(concat!("mcp-verdict/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .pool_idle_timeout(IDLE_TIMEOUT);
        if is_loopback(&url) {
            builder = builder.no_proxy();
            if url.scheme() == "http" {
                // Spares reading the system's certificates.
                builder = builder.tls_certs_only([]);
            }
        }
        if let Some(guest) = &endpoint.memory.guest {
            builder = guest.restrain(builder);
        }
        if let Some(socket) = &endpoint.socket {
            builder = builder.unix_socket(socket.clone());
        }
        let http = builder.build().map_err(|e| EndpointError::Machine(failure::root_cause(e)))?;
        Ok(Self { http, url: Mutex::new(url), headers, memory: endpoint.memory.clone() })
    }

    pub fn url(&self) -> Url {
        lock(&self.url).clone()
    }

    /// `on_wait` is told from when and until when a rate limit holds the request up.
    pub async fn send(
        &self,
        outgoing: &Outgoing,
        on_wait: impl Fn(Instant, Instant),
    ) -> Result<Response, Reply> {
        let (mut since, mut waited) = (Instant::now(), Duration::ZERO);
        for refusals in 0..=MOST_WAITS {
            let quiet_until = *lock(&self.memory.quiet_until);
            if let Some(until) = quiet_until.filter(|until| *until > since) {
                waited += until.saturating_duration_since(Instant::now());
                if waited > LONGEST_WAIT {
                    break;
                }
                on_wait(since, until);
                tokio::time::sleep_until(until.into()).await;
            }
            if let Some(guest) = &self.memory.guest {
                if !Guest::may_visit(&self.url()) {
                    return Err(HttpFailure::Unreachable(guest::NOT_PUBLIC.to_owned()).into());
                }
                let turn = guest.take_turn();
                on_wait(Instant::now(), turn);
                tokio::time::sleep_until(turn.into()).await;
            }
            since = Instant::now();
            let response = self.follow(outgoing).await?;
            if response.status() != StatusCode::TOO_MANY_REQUESTS {
                return Ok(response);
            }
            let pause = retry_after(&response).unwrap_or(FIRST_WAIT * (1 << refusals));
            let until = Instant::now() + pause.clamp(FIRST_WAIT / 10, Duration::from_hours(24));
            let mut quiet_until = lock(&self.memory.quiet_until);
            *quiet_until = quiet_until.max(Some(until));
        }
        Err(HttpFailure::Throttled.into())
    }

    async fn follow(&self, outgoing: &Outgoing) -> Result<Response, Reply> {
        let mut url = outgoing.url.clone().unwrap_or_else(|| self.url());
        let mut redirects = 0;
        loop {
            let mut request = self.http.request(outgoing.method.clone(), url.clone());
            request = request.headers(self.headers.clone()).headers(outgoing.headers.clone());
            if let Some(body) = &outgoing.body {
                request = request.body(body.clone());
            }
            let response = request.send().await.map_err(failure::of_error)?;
            let is_moved = matches!(response.status().as_u16(), 301 | 302 | 307 | 308);
            match response.headers().get(LOCATION).filter(|_| is_moved) {
                Some(place) if redirects < MOST_REDIRECTS => url = within(&url, place.as_bytes())?,
                _ => {
                    if outgoing.url.is_none() && response.status().is_success() {
                        *lock(&self.url) = url;
                    }
                    return Ok(response);
                }
            }
            redirects += 1;
        }
    }

    /// Whether the origin publishes the metadata of a resource that OAuth protects.
    pub async fn has_oauth_metadata(&self) -> bool {
        let url = self.url();
        let place =
            format!("{}/.well-known/oauth-protected-resource", url.origin().ascii_serialization());
        for path in [url.path().trim_end_matches('/'), ""] {
            let request = self.http.get(format!("{place}{path}")).timeout(Duration::from_secs(3));
            if let Ok(mut response) = request.send().await
                && let Ok(body) = body_of(&mut response, 64 << 10).await
                && let Ok(metadata) = serde_json::from_slice::<serde_json::Value>(&body)
                && metadata["resource"].is_string()
            {
                return true;
            }
        }
        false
    }
}

/// The place that a server names, unless it is in another origin.
pub(super) fn within(base: &Url, place: &[u8]) -> Result<Url, HttpFailure> {
    let mut url = base
        .join(String::from_utf8_lossy(place).trim())
        .map_err(|_| HttpFailure::Redirected("an invalid URL".to_owned()))?;
    if url.origin() != base.origin() {
        let shown = format!("{}{}", url.origin().ascii_serialization(), url.path());
        return Err(HttpFailure::Redirected(anomaly::sample(&shown)));
    }
    // These fail only for a URL with no host.
    let _ = (url.set_username(base.username()), url.set_password(base.password()));
    Ok(url)
}

/// The body, or its first `most + 1` bytes.
pub(super) async fn body_of(response: &mut Response, most: usize) -> Result<Vec<u8>, Reply> {
    let mut body = Vec::new();
    while body.len() <= most
        && let Some(chunk) = response.chunk().await.map_err(|_| Reply::Closed)?
    {
        body.extend_from_slice(&chunk);
    }
    body.truncate(most.saturating_add(1));
    Ok(body)
}

fn retry_after(response: &Response) -> Option<Duration> {
    let text = response.headers().get(RETRY_AFTER)?.to_str().ok()?.trim();
    if let Ok(seconds) = text.parse() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let date = DateTimeParser::new().parse_timestamp(text).ok()?;
    Timestamp::now().duration_until(date).try_into().ok()
}

/// A proxy's loopback is not ours.
fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

#[cfg(test)]
mod tests {
    use std::net::{Ipv4Addr, TcpListener};

    use super::*;

    #[tokio::test]
    async fn a_guest_never_connects_to_an_address_that_is_not_public() {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        listener.set_nonblocking(true).unwrap();
        let port = listener.local_addr().unwrap().port();
        for host in ["looks-public.test", "127.0.0.1", "2130706433", "[::ffff:127.0.0.1]"] {
            let guest = Guest::new("https://a.test", |_| Ok(vec![(Ipv4Addr::LOCALHOST, 0).into()]));
            let memory = HttpMemory { guest: Some(guest.into()), ..HttpMemory::default() };
            let url = format!("http://{host}:{port}/mcp");
            let wire = Wire::new(&Endpoint { url, memory, ..Endpoint::default() }).unwrap();
            let get =
                Outgoing { method: Method::GET, url: None, headers: HeaderMap::new(), body: None };
            let refusal = wire.send(&get, |_, _| {}).await.unwrap_err();
            assert!(format!("{refusal:?}").contains(guest::NOT_PUBLIC), "{host}: {refusal:?}");
        }
        assert!(listener.accept().is_err());
    }
}
