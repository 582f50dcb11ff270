//! The worker inside `serve`: claims an evaluation, keeps its lease, and hands in the evidence.

use std::time::Duration;

use tokio::sync::watch;
use tokio::time::sleep;
use verdict_registry::queue::{Job, Trouble};
use verdict_registry::{Error, Registry};

use super::evaluator;

const IDLE: Duration = Duration::from_millis(250);
const AFTER_A_FAULT: Duration = Duration::from_secs(2);
const RENEWALS_PER_LEASE: u32 = 5;

pub async fn work(registry: Registry, mut stop: watch::Receiver<bool>) {
    while !*stop.borrow() {
        let turn = match registry.claim_next().await {
            Ok(Some(job)) => carry_out(&registry, &job, &mut stop).await.map(|()| Duration::ZERO),
            Ok(None) => Ok(IDLE),
            Err(error) => Err(error),
        };
        let pause = turn.unwrap_or_else(|error| {
            tracing::error!(%error, "the worker could not finish its turn");
            AFTER_A_FAULT
        });
        let _ = tokio::time::timeout(pause, stop.changed()).await;
    }
}

/// If the registry cannot be told how it went, the lease runs out and the job is done again.
async fn carry_out(
    registry: &Registry,
    job: &Job,
    stop: &mut watch::Receiver<bool>,
) -> Result<(), Error> {
    tracing::info!(evaluation = %job.id, server = %job.launch.target, "evaluating");
    let outcome = tokio::select! {
        outcome = evaluator::evaluate(&job.launch) => outcome,
        lost = keep_lease(registry, job) => return Err(lost),
        _ = stop.wait_for(|stop| *stop) => Err(Trouble::Interrupted),
    };
    let trouble = match outcome {
        Ok(report) => match registry.complete(job.id, &job.lease, report).await {
            Err(Error::Invalid(why)) => Trouble::Lasting(why),
            done => return done.inspect(|()| tracing::info!(evaluation = %job.id, "evaluated")),
        },
        Err(trouble) => trouble,
    };
    tracing::warn!(evaluation = %job.id, ?trouble, "no result");
    registry.abandon(job.id, &job.lease, &trouble).await
}

/// Returns only when the claim is lost. A database that is away for a while does not lose it.
async fn keep_lease(registry: &Registry, job: &Job) -> Error {
    loop {
        sleep(registry.settings().lease.unsigned_abs() / RENEWALS_PER_LEASE).await;
        match registry.renew(job.id, &job.lease).await {
            Ok(()) => {}
            Err(error) if error.is_ours() => tracing::warn!(%error, "cannot renew a lease"),
            Err(lost) => return lost,
        }
    }
}
