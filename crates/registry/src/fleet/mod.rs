//! Workers on other machines. The queue tells one which evaluation to ask for; the API gives it
//! the job and takes its evidence. `docs/fleet.md` has the design.

mod dispatch;
mod given_up;
mod remote;
mod tickets;
mod tokens;

use std::time::Duration;

use crate::{Error, Result};

pub use given_up::GivenUp;
pub use remote::Remote;
pub use tokens::Worker;

/// Every route that a worker uses begins with this.
pub(crate) const PATH: &str = "/api/worker";
/// The header that carries a job's lease.
pub(crate) const LEASE_HEADER: &str = "x-lease";
/// The queue's name in apalis.
const QUEUE: &str = "evaluations";
/// How long the queue or the registry may take to answer.
const ANSWER_TIME: Duration = Duration::from_secs(30);

impl From<apalis_postgres::Error> for Error {
    fn from(error: apalis_postgres::Error) -> Self {
        Self::Internal(format!("the queue failed: {error}"))
    }
}

/// A database that vanishes without closing its connections would otherwise be awaited for ever.
async fn in_time<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let done = tokio::time::timeout(ANSWER_TIME, work).await;
    done.map_err(|_| Error::internal("the queue did not answer"))?
}

/// One connection, made again whenever it is lost.
fn queue_pool(url: &str) -> Result<sqlx::PgPool> {
    let options = sqlx::postgres::PgPoolOptions::new().max_connections(1);
    Ok(options.acquire_timeout(Duration::from_secs(5)).connect_lazy(url)?)
}
