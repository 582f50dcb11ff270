//! Workers on other machines. The queue tells one which evaluation to ask for; the API gives it
//! the job and takes its evidence. `docs/fleet.md` has the design.

mod dispatch;
mod given_up;
mod remote;
mod tickets;
mod tokens;

use crate::{Error, Result, limits};

pub use given_up::GivenUp;
pub use remote::Remote;
pub use tokens::Worker;

/// Every route that a worker uses begins with this.
pub(crate) const PATH: &str = "/api/worker";
/// The header that carries a job's lease.
pub(crate) const LEASE_HEADER: &str = "x-lease";
/// The queue's name in apalis.
const QUEUE: &str = "evaluations";

impl From<apalis_postgres::Error> for Error {
    fn from(error: apalis_postgres::Error) -> Self {
        Self::Internal(format!("the queue failed: {error}"))
    }
}

pub(crate) fn is_postgres(url: &str) -> bool {
    matches!(url.split_once(':'), Some(("postgres" | "postgresql", _)))
}

/// A database that vanishes without closing its connections would otherwise be awaited for ever.
async fn in_time<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let done = tokio::time::timeout(limits::REQUEST_TIME.unsigned_abs(), work).await;
    done.map_err(|_| Error::internal("the queue did not answer"))?
}

/// One connection, made again whenever it is lost.
fn queue_pool(url: &str) -> Result<sqlx::PgPool> {
    let options = sqlx::postgres::PgPoolOptions::new().max_connections(1);
    Ok(options.acquire_timeout(std::time::Duration::from_secs(5)).connect_lazy(url)?)
}
