//! Reads from a service whose address a person gave: bounded in time and size, and retried.

use std::str::FromStr;
use std::time::Duration;

use reqwest::header::{ACCEPT, RETRY_AFTER};
use reqwest::{StatusCode, redirect};
use url::{Host, Url};
use verdict_report::MAX_FILE_BYTES;
use verdict_report::words::size;

use crate::{Error, Result};

pub const JSON: &str = "application/json";

const ATTEMPTS: u32 = 3;
/// It doubles with each attempt, unless the service names another.
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
const CONNECT_TIME: Duration = Duration::from_secs(5);
const REQUEST_TIME: Duration = Duration::from_secs(30);
const REDIRECTS: usize = 5;

/// It displays without any user or password.
#[derive(Clone)]
pub struct Service {
    base: Url,
    http: reqwest::Client,
}

pub(crate) struct Fetched {
    pub status: StatusCode,
    pub body: Vec<u8>,
}

struct Setback {
    cause: String,
    retry_after: Option<Duration>,
}

impl FromStr for Service {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let base = Url::parse(text)
            .ok()
            .filter(|url| is_web(url) && url.query().is_none())
            .ok_or_else(|| Error::invalid("write the address as https://HOST[:PORT][/PATH]"))?;
        let origin = base.origin();
        let within_origin = redirect::Policy::custom(move |hop| {
            let is_near = hop.url().origin() == origin && hop.previous().len() <= REDIRECTS;
            if is_near { hop.follow() } else { hop.stop() }
        });
        let mut http = client_builder()
            .redirect(within_origin)
            .connect_timeout(CONNECT_TIME)
            .timeout(REQUEST_TIME);
        if is_loopback(&base) {
            http = http.no_proxy();
        }
        if base.scheme() == "http" {
            http = http.tls_certs_only([]);
        }
        Ok(Self { base, http: http.build().map_err(Error::internal)? })
    }
}

impl std::fmt::Display for Service {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (origin, path) = (self.base.origin(), self.base.path().trim_end_matches('/'));
        write!(f, "{}{path}", origin.ascii_serialization())
    }
}

impl Service {
    /// Any answer but a 429 or a 5xx, which are tried again as a broken connection is.
    pub(crate) async fn get(
        &self,
        path: &str,
        query: &[(&str, String)],
        accept: &str,
    ) -> Result<Fetched> {
        let mut url = self.base.clone();
        url.set_path(&format!("{}{path}", self.base.path().trim_end_matches('/')));
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        let mut attempt = 1;
        loop {
            let setback = match self.attempt(url.clone(), accept).await {
                Ok(Some(fetched)) => return Ok(fetched),
                Ok(None) => {
                    let limit = size(MAX_FILE_BYTES);
                    return Err(self.fault(format!("its answer is over the limit of {limit}")));
                }
                Err(setback) => setback,
            };
            let pause = setback.retry_after.unwrap_or(FIRST_PAUSE * 2_u32.pow(attempt - 1));
            if attempt == ATTEMPTS || pause > LONGEST_PAUSE {
                return Err(self.fault(setback.cause));
            }
            tokio::time::sleep(pause).await;
            attempt += 1;
        }
    }

    /// The body of a 200, as `T`.
    pub(crate) fn read<'a, T: serde::Deserialize<'a>>(&self, fetched: &'a Fetched) -> Result<T> {
        if fetched.status != StatusCode::OK {
            return Err(self.fault(format!("it answered {}", fetched.status)));
        }
        serde_json::from_slice(&fetched.body)
            .map_err(|error| self.fault(format!("its answer is not what was asked for: {error}")))
    }

    pub(crate) fn fault(&self, cause: impl std::fmt::Display) -> Error {
        Error::Internal(format!("cannot read from {self}: {cause}"))
    }

    /// `None` if the answer is too large.
    async fn attempt(&self, url: Url, accept: &str) -> Result<Option<Fetched>, Setback> {
        let mut response = self.http.get(url).header(ACCEPT, accept).send().await?;
        let status = response.status();
        if status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error() {
            let seconds = response.headers().get(RETRY_AFTER);
            let seconds = seconds.and_then(|value| value.to_str().ok()?.parse().ok());
            let cause = format!("it answered {status}");
            return Err(Setback { cause, retry_after: seconds.map(Duration::from_secs) });
        }
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await? {
            body.extend_from_slice(&chunk);
            if body.len() as u64 > MAX_FILE_BYTES {
                return Ok(None);
            }
        }
        Ok(Some(Fetched { status, body }))
    }
}

impl From<reqwest::Error> for Setback {
    fn from(error: reqwest::Error) -> Self {
        Self { cause: root_cause(error), retry_after: None }
    }
}

pub(crate) fn client_builder() -> reqwest::ClientBuilder {
    // It fails only when a provider is there already.
    #[expect(deprecated, reason = "the other provider needs a C toolchain and minutes to build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder().user_agent(concat!("mcp-verdict/", env!("CARGO_PKG_VERSION")))
}

/// It leaves out the URL, which may hold a password.
pub(crate) fn root_cause(error: reqwest::Error) -> String {
    let error: &dyn std::error::Error = &error.without_url();
    let root = std::iter::successors(Some(error), |error| error.source()).last();
    root.unwrap_or(error).to_string()
}

pub fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}
