//! A worker: checks itself, claims an evaluation, keeps its lease, and hands in the evidence.

pub mod command;
mod fitness;
mod source;

use std::time::{Duration, Instant};

use tokio::time::{sleep, timeout};
use verdict_registry::Error;
use verdict_registry::queue::{Job, Trouble};
use verdict_report::Report;

use super::daemon::Stop;
pub use fitness::{Machine, MachineArgs};
pub use source::Source;

const IDLE: Duration = Duration::from_millis(250);
const AFTER_A_FAULT: Duration = Duration::from_secs(1);
const LONGEST_REST: Duration = Duration::from_secs(60);
/// How long evidence is kept for a registry that is away, and how long once we are asked to stop.
const HAND_IN_TIME: Duration = Duration::from_mins(5);
const HAND_IN_GRACE: Duration = Duration::from_secs(5);

struct Worker {
    source: Source,
    machine: Machine,
    stop: Stop,
    /// Whether `doctor` has passed since the last trouble.
    is_proved: bool,
    /// Doubles with each trouble in a row, so that an outage does not use up every job's attempts.
    rest: Duration,
}

/// Works until it is stopped, or its token is refused.
pub async fn work(source: Source, machine: Machine, stop: Stop) -> Result<(), Error> {
    let mut worker = Worker { source, machine, stop, is_proved: false, rest: Duration::ZERO };
    while !worker.stop.has_come() {
        let pause = match worker.turn().await {
            Ok(pause) => pause,
            Err(refusal @ Error::Denied(_)) => return Err(refusal),
            Err(error) => {
                tracing::error!(%error, "the worker could not finish its turn");
                AFTER_A_FAULT
            }
        };
        if !pause.is_zero() {
            let _ = timeout(pause, worker.stop.wait()).await;
        }
    }
    Ok(())
}

impl Worker {
    /// Gives the pause before the next.
    async fn turn(&mut self) -> Result<Duration, Error> {
        let fitness = tokio::select! {
            fitness = self.machine.check(self.is_proved) => fitness,
            () = self.stop.wait() => return Ok(Duration::ZERO),
        };
        if let Err(cause) = fitness {
            tracing::warn!(cause, "this machine is unfit, so it takes no job");
            return Ok(self.rest_longer());
        }
        self.is_proved = true;

        let began = Instant::now();
        let claimed = tokio::select! {
            claimed = self.source.claim_next() => claimed?,
            () = self.out_of_grace() => None,
        };
        let Some(job) = claimed else { return Ok(IDLE) };
        let claim_ms = milliseconds(began);
        tracing::info!(evaluation = %job.id, server = %job.launch.target, claim_ms, "evaluating");

        if let Some(Trouble::Passing(_)) = self.carry_out(&job).await? {
            self.is_proved = false;
            return Ok(self.rest_longer());
        }
        self.rest = Duration::ZERO;
        Ok(self.rest)
    }

    /// If the registry cannot be told how it went, the lease runs out and the job is done again.
    async fn carry_out(&self, job: &Job) -> Result<Option<Trouble>, Error> {
        let began = Instant::now();
        let outcome = tokio::select! {
            outcome = self.evaluate(job) => outcome,
            lost = self.keep_lease(job) => return Err(lost),
            () = self.stop.wait() => Err(Trouble::Interrupted),
        };
        let evaluation_ms = milliseconds(began);
        // Handing in ends the lease, so its loss says nothing here.
        let patience = async {
            tokio::join!(self.keep_lease(job), std::future::pending::<()>());
        };
        let trouble = tokio::select! {
            trouble = self.hand_in(job, outcome) => trouble?,
            _ = timeout(HAND_IN_TIME, patience) => return Err(undelivered()),
            () = self.out_of_grace() => return Err(undelivered()),
        };
        match &trouble {
            None => tracing::info!(evaluation = %job.id, evaluation_ms, "evaluated"),
            Some(trouble) => tracing::warn!(evaluation = %job.id, ?trouble, "no result"),
        }
        Ok(trouble)
    }

    async fn evaluate(&self, job: &Job) -> Result<Report, Trouble> {
        match self.source.secrets(job).await {
            Ok(secrets) => self.machine.evaluate(&job.launch, &secrets).await,
            Err(Error::Invalid(why)) => Err(Trouble::Lasting(why)),
            Err(error) => Err(Trouble::Passing(error.to_string())),
        }
    }

    async fn hand_in(
        &self,
        job: &Job,
        outcome: Result<Report, Trouble>,
    ) -> Result<Option<Trouble>, Error> {
        let trouble = match outcome {
            Ok(report) => match insist(|| self.source.complete(job, &report)).await {
                Err(Error::Invalid(why)) => Trouble::Lasting(why),
                done => return done.map(|()| None),
            },
            Err(trouble) => trouble,
        };
        insist(|| self.source.abandon(job, &trouble)).await.map(|()| Some(trouble))
    }

    /// Returns only when the claim is lost. A database that is away for a while does not lose it.
    async fn keep_lease(&self, job: &Job) -> Error {
        loop {
            sleep(job.renew_every).await;
            match self.source.renew(job).await {
                Ok(()) => {}
                Err(error) if error.is_ours() => tracing::warn!(%error, "cannot renew a lease"),
                Err(lost) => return lost,
            }
        }
    }

    async fn out_of_grace(&self) {
        self.stop.wait().await;
        sleep(HAND_IN_GRACE).await;
    }

    fn rest_longer(&mut self) -> Duration {
        self.rest = (2 * self.rest).clamp(AFTER_A_FAULT, LONGEST_REST);
        self.rest
    }
}

/// Asks until the registry answers.
async fn insist<F: Future<Output = Result<(), Error>>>(ask: impl Fn() -> F) -> Result<(), Error> {
    loop {
        match ask().await {
            Err(error) if error.is_ours() => tracing::warn!(%error, "cannot hand in yet"),
            answer => return answer,
        }
        sleep(AFTER_A_FAULT).await;
    }
}

fn undelivered() -> Error {
    Error::Internal("the registry could not be told, so the job will be done again".to_owned())
}

fn milliseconds(since: Instant) -> f64 {
    since.elapsed().as_micros() as f64 / 1000.0
}
