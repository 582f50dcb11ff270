//! Evaluations waiting and running. The row is the truth: a worker holds it by a lease that it
//! renews, attempts are bounded, and one result is accepted for each id.

use super::live;
use crate::model::setup::Secrets;
use jiff::SignedDuration;
use url::Url;
use uuid::Uuid;

use crate::context::Context;
use crate::model::queue::{Job, Trouble};
use crate::model::{limits, token};
use crate::store::Tx;
use crate::store::queue::Claim;
use crate::{Error, Launch, Result, store};

/// The pause after a worker's trouble. It triples with each attempt.
const FIRST_PAUSE: SignedDuration = SignedDuration::from_secs(10);
const SHORT_WAIT: SignedDuration = SignedDuration::from_secs(10);
const RENEWALS_PER_LEASE: u32 = 5;

/// Claims the evaluation that has waited longest, if any.
pub async fn claim_next(cx: &Context) -> Result<Option<Job>> {
    while let Some(id) = store::queue::next(cx.db(), cx.now()).await? {
        if let Some(job) = claim(cx, id, None).await? {
            return Ok(Some(job));
        }
    }
    Ok(None)
}

/// Claims one evaluation. `None` if it is over, pausing, or with a worker that is alive.
pub async fn claim(cx: &Context, id: Uuid, worker: Option<&str>) -> Result<Option<Job>> {
    let mut tx = cx.begin().await?;
    let Some((launch, attempts)) = store::queue::available(&mut tx, id).await? else {
        return Ok(None);
    };
    let most = cx.limits().evaluation_attempts;
    if attempts >= most.into() {
        let cause = limits::out_of_attempts(most, "the worker vanished");
        store::queue::put_back(&mut tx, id, None, attempts, Some(&cause)).await?;
        return cx.commit(tx).await.map(|()| None);
    }
    let launch = live::equipped(cx, &mut tx, launch).await?;
    if let Some(cause) = reason_to_wait(&mut tx, id, &launch, worker).await? {
        store::queue::put_back(&mut tx, id, Some(SHORT_WAIT), attempts, Some(cause)).await?;
        return cx.commit(tx).await.map(|()| None);
    }
    let renew_every = cx.limits().lease.unsigned_abs() / RENEWALS_PER_LEASE;
    let job = Job { id, lease: token::secret(), renew_every, launch };
    store::queue::take(&mut tx, &job, cx.limits().lease, worker).await?;
    cx.commit(tx).await.map(|()| Some(job))
}

async fn reason_to_wait(
    tx: &mut Tx,
    id: Uuid,
    launch: &Launch,
    worker: Option<&str>,
) -> Result<Option<&'static str>> {
    if launch.needs_secrets() && !store::workers::takes_secrets(tx.db(), worker).await? {
        return Ok(Some("it waits for a worker that is trusted with secrets"));
    }
    let host =
        |launch: &Launch| Some(Url::parse(&launch.target.to_string()).ok()?.host()?.to_owned());
    if launch.on_behalf_of.is_some() {
        let running = store::queue::in_state(tx.db(), "running", u32::MAX).await?;
        if running.iter().any(|it| it.evaluation_id != id && host(&it.launch) == host(launch)) {
            return Ok(Some("it waits for another evaluation at the same host"));
        }
    }
    Ok(None)
}

/// The secrets of a live run, for the worker that holds its lease.
pub async fn secrets(cx: &Context, id: Uuid, lease: &str, worker: Option<&str>) -> Result<Secrets> {
    let (tx, claim) = open_claim(cx, id, lease).await?;
    live::secrets_for(cx, tx, &claim.launch, worker).await
}

/// Keeps the claim for another lease. A conflict means that it is lost.
pub async fn renew(cx: &Context, id: Uuid, lease: &str) -> Result<()> {
    let (mut tx, _) = open_claim(cx, id, lease).await?;
    store::queue::renew(&mut tx, id, cx.limits().lease).await?;
    cx.commit(tx).await
}

/// Gives a claim back without a result.
pub async fn abandon(cx: &Context, id: Uuid, lease: &str, trouble: &Trouble) -> Result<()> {
    let (mut tx, Claim { attempts, .. }) = open_claim(cx, id, lease).await?;
    let most = cx.limits().evaluation_attempts;
    let (pause, attempts, cause) = match trouble {
        Trouble::Interrupted => (Some(SignedDuration::ZERO), attempts - 1, None),
        Trouble::Passing(cause) if attempts < most.into() => {
            (Some(FIRST_PAUSE * 3_i32.pow(attempts as u32 - 1)), attempts, Some(cause.clone()))
        }
        Trouble::Passing(cause) => (None, attempts, Some(limits::out_of_attempts(most, cause))),
        Trouble::Lasting(cause) => (None, attempts, Some(cause.clone())),
    };
    store::queue::put_back(&mut tx, id, pause, attempts, cause.as_deref()).await?;
    cx.commit(tx).await
}

pub(super) async fn open_claim(cx: &Context, id: Uuid, lease: &str) -> Result<(Tx, Claim)> {
    let mut tx = cx.begin().await?;

    let lost = || Error::conflict("this evaluation is over, or is with another worker");
    let claim = store::queue::claim(&mut tx, id, lease).await?.ok_or_else(lost)?;
    Ok((tx, claim))
}
