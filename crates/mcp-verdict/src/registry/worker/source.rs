//! Where a worker's jobs come from and its evidence goes.

use verdict_registry::fleet::Remote;
use verdict_registry::queue::{Job, Trouble};
use verdict_registry::setup::Secrets;
use verdict_registry::{Registry, Result};
use verdict_report::Report;

pub enum Source {
    Inside(Registry),
    Remote(Box<Remote>),
}

impl Source {
    pub async fn claim_next(&self) -> Result<Option<Job>> {
        match self {
            Self::Inside(registry) => registry.claim_next().await,
            Self::Remote(remote) => remote.claim_next().await,
        }
    }

    pub async fn renew(&self, job: &Job) -> Result<()> {
        match self {
            Self::Inside(registry) => registry.renew(job.id, &job.lease).await,
            Self::Remote(remote) => remote.renew(job).await,
        }
    }

    pub async fn secrets(&self, job: &Job) -> Result<Secrets> {
        match self {
            _ if !job.launch.needs_secrets() => Ok(Secrets::new()),
            Self::Inside(registry) => registry.secrets(job.id, &job.lease, None).await,
            Self::Remote(remote) => remote.secrets(job).await,
        }
    }

    pub async fn complete(&self, job: &Job, report: &Report) -> Result<()> {
        match self {
            Self::Inside(registry) => registry.complete(job.id, &job.lease, report.clone()).await,
            Self::Remote(remote) => remote.complete(job, report).await,
        }
    }

    pub async fn abandon(&self, job: &Job, trouble: &Trouble) -> Result<()> {
        match self {
            Self::Inside(registry) => registry.abandon(job.id, &job.lease, trouble).await,
            Self::Remote(remote) => remote.abandon(job, trouble).await,
        }
    }
}
