//! Requests to the places that a server names. A server cannot steer them to this machine.

use std::io::Read;
use std::time::Duration;

use reqwest::blocking::{Client, RequestBuilder};
use reqwest::header::WWW_AUTHENTICATE;
use reqwest::{StatusCode, redirect};
use serde_json::{Value, json};
use url::{Host, Url};

use crate::error::{Error, Result};

const TIMEOUT: Duration = Duration::from_secs(15);
const MOST_BYTES: u64 = 1 << 20;

pub struct Web {
    pub http: Client,
    pub server: Url,
}

pub struct Answer {
    pub status: StatusCode,
    /// Its `WWW-Authenticate` headers.
    pub challenge: String,
    /// Null unless it is JSON.
    pub body: Value,
}

impl Web {
    pub fn new(server: &Url) -> Result<Self> {
        // It fails only when a provider is there already.
        #[expect(
            deprecated,
            reason = "the other provider needs a C toolchain and minutes to build"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut builder = Client::builder()
            .user_agent(concat!("mcp-verdict/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none())
            .timeout(TIMEOUT);
        if is_loopback(server) {
            builder = builder.no_proxy();
        }
        let http = builder.build().map_err(|error| Error::Trouble(error.to_string()))?;
        let mut server = server.clone();
        server.set_fragment(None);
        Ok(Self { http, server })
    }

    /// An address that a document gives as `what`, if it is safe to use.
    pub fn place(&self, what: &str, named: &str) -> Result<Url> {
        let fault = |why| Error::Fault(format!("its {what} {why}"));
        let url: Url = named.parse().map_err(|_| fault("is not a whole URL"))?;
        match url.scheme() {
            "http" | "https" if is_loopback(&url) && is_loopback(&self.server) => Ok(url),
            _ if is_loopback(&url) => Err(fault("is on the user's own machine")),
            "https" => Ok(url),
            _ => Err(fault("is not an https URL")),
        }
    }

    /// What the server says to a request that does nothing.
    pub fn knock(&self, token: Option<&str>) -> Result<Answer> {
        let request = self.http.post(self.server.clone());
        let request = request.header("accept", "application/json, text/event-stream");
        let request = token.into_iter().fold(request, RequestBuilder::bearer_auth);
        send(request.json(&json!({"jsonrpc": "2.0", "id": 0, "method": "ping"})))
    }

    /// The first of these addresses that gives a JSON object.
    pub fn first_document(&self, places: impl IntoIterator<Item = Url>) -> Result<Option<Value>> {
        for place in places {
            let Answer { status, body, .. } = send(self.http.get(place.clone()))?;
            if status.is_success() && body.is_object() {
                return Ok(Some(body));
            }
            if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS {
                return Err(Error::Trouble(format!("{} answered {status}", place.authority())));
            }
        }
        Ok(None)
    }
}

pub fn send(request: RequestBuilder) -> Result<Answer> {
    let response = request.send().map_err(|error| {
        let host = error.url().and_then(Url::host_str).unwrap_or("the server");
        Error::Trouble(format!("{host} could not be reached"))
    })?;
    let challenges = response.headers().get_all(WWW_AUTHENTICATE).iter();
    let challenge = challenges.filter_map(|it| it.to_str().ok()).collect::<Vec<_>>().join(", ");
    let status = response.status();
    let body = serde_json::from_reader(response.take(MOST_BYTES)).unwrap_or_default();
    Ok(Answer { status, challenge, body })
}

impl Answer {
    /// The body of a success. `what` was asked, as in "the registration".
    pub fn granted(self, what: &str) -> Result<Value> {
        let said = ["error", "error_description"].map(|key| self.body[key].as_str());
        let said = said.into_iter().flatten().collect::<Vec<_>>().join(": ");
        match self.status.as_u16() {
            200..300 => Ok(self.body),
            429 | 500.. => Err(Error::Trouble(format!("{what} met {}", self.status))),
            _ => Err(Error::Refused(format!("{what} was refused ({}) {said:.300}", self.status))),
        }
    }
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => {
            address.to_canonical().is_loopback() || address.is_unspecified()
        }
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_elsewhere_can_name_neither_this_machine_nor_plain_http() {
        let web = Web::new(&"https://mcp.test/".parse().unwrap()).unwrap();
        assert!(web.place("issuer", "https://login.test").is_ok());
        for place in ["http://login.test", "https://localhost", "https://[::1]", "file:///a", "/a"]
        {
            assert!(matches!(web.place("issuer", place), Err(Error::Fault(_))), "{place}");
        }
    }
}
