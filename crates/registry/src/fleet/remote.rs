//! The registry as a worker on another machine sees it. It mirrors the methods of `queue`.

use crate::model::setup::Secrets;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use reqwest::header::{AUTHORIZATION, HeaderValue};
use reqwest::{Method, RequestBuilder, Response, StatusCode, Url, redirect};
use verdict_report::{Report, visible};

use super::protocol::{ANSWER_TIME, LEASE_HEADER, PATH, in_time};
use crate::model::json::encode;
use crate::model::limits;
use crate::model::queue::{Job, Trouble};
use crate::model::wire::Problem;
use crate::store::tickets::Tickets;
use crate::{Error, Result, fetch};

const CONNECT_TIME: Duration = Duration::from_secs(3);

pub struct Remote {
    tickets: Tickets,
    http: reqwest::Client,
    authorization: HeaderValue,
    addresses: Vec<Url>,
    /// Counts faults, so that each one moves us on to the next address.
    turn: AtomicUsize,
}

impl Remote {
    /// Proves the token and the role. Each address is a `serve` of the same registry.
    pub async fn connect(addresses: &[Url], token: &str, queue: &str) -> Result<Self> {
        if addresses.is_empty() || !addresses.iter().all(fetch::is_web) {
            return Err(Error::invalid("a registry's URL begins https:// or http://"));
        }
        let mut authorization = HeaderValue::try_from(format!("Bearer {}", token.trim()))
            .map_err(|_| Error::invalid("the worker's token is not one that a registry makes"))?;
        authorization.set_sensitive(true);
        let http = fetch::client_builder()
            .redirect(redirect::Policy::none())
            .connect_timeout(CONNECT_TIME)
            .timeout(2 * ANSWER_TIME);
        let remote = Self {
            tickets: in_time(Tickets::connect(queue)).await?,
            http: http.build().map_err(Error::internal)?,
            authorization,
            addresses: addresses.to_vec(),
            turn: AtomicUsize::new(0),
        };
        let mut untried = addresses.len();
        loop {
            untried -= 1;
            match remote.send(remote.request(Method::GET, "")).await {
                Err(error) if error.is_ours() && untried > 0 => {}
                greeted => return greeted.map(|_| remote),
            }
        }
    }

    pub async fn claim_next(&self) -> Result<Option<Job>> {
        while let Some(id) = in_time(self.tickets.take()).await? {
            let reply = self.send(self.request(Method::POST, &format!("/{id}/claim"))).await?;
            if let Some(job) = reply.json().await.map_err(unreachable)? {
                return Ok(Some(job));
            }
        }
        Ok(None)
    }

    pub async fn renew(&self, job: &Job) -> Result<()> {
        // One that hangs must leave time to try another address.
        self.send(self.about(job, "renewal").timeout(2 * job.renew_every)).await.map(drop)
    }

    pub async fn secrets(&self, job: &Job) -> Result<Secrets> {
        self.send(self.about(job, "secrets")).await?.json().await.map_err(unreachable)
    }

    pub async fn complete(&self, job: &Job, report: &Report) -> Result<()> {
        self.send(self.about(job, "report").body(encode(report)?)).await.map(drop)
    }

    pub async fn abandon(&self, job: &Job, trouble: &Trouble) -> Result<()> {
        self.send(self.about(job, "trouble").json(trouble)).await.map(drop)
    }

    fn about(&self, Job { id, lease, .. }: &Job, what: &str) -> RequestBuilder {
        self.request(Method::POST, &format!("/{id}/{what}")).header(LEASE_HEADER, lease)
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let base = &self.addresses[self.turn.load(Ordering::Relaxed) % self.addresses.len()];
        let url = format!("{}{PATH}{path}", base.as_str().trim_end_matches('/'));
        self.http.request(method, url).header(AUTHORIZATION, &self.authorization)
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response> {
        let error = match request.send().await {
            Ok(reply) if reply.status().is_success() => return Ok(reply),
            Ok(reply) => refusal(reply).await,
            Err(error) => unreachable(error),
        };
        self.turn.fetch_add(error.is_ours().into(), Ordering::Relaxed);
        Err(error)
    }
}

/// Only the registry's own refusal is final. A proxy's may pass.
async fn refusal(reply: Response) -> Error {
    let status = reply.status();
    let said = reply.json::<Problem>().await.ok();
    match (status, said.map(|problem| visible(&problem.message, limits::REASON_CHARS))) {
        (StatusCode::BAD_REQUEST, Some(why)) => Error::Invalid(why),
        (StatusCode::FORBIDDEN, Some(why)) => Error::Denied(why),
        (StatusCode::CONFLICT, Some(why)) => Error::Conflict(why),
        (StatusCode::PAYLOAD_TOO_LARGE, _) => {
            Error::invalid("the report is too large for the registry or its proxy")
        }
        _ => Error::Internal(format!("the registry answered {status}")),
    }
}

fn unreachable(error: reqwest::Error) -> Error {
    Error::Internal(format!("cannot reach the registry: {}", fetch::root_cause(error)))
}
