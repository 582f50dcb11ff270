//! What both ends of a worker's requests agree on.

use std::time::Duration;

use crate::{Error, Result};

/// Every route that a worker uses begins with this.
pub const PATH: &str = "/api/worker";

/// The header that carries a job's lease.
pub const LEASE_HEADER: &str = "x-lease";

/// How long the queue or the registry may take to answer.
pub const ANSWER_TIME: Duration = Duration::from_secs(30);

/// A database that vanishes without closing its connections would otherwise be awaited for ever.
pub async fn in_time<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let done = tokio::time::timeout(ANSWER_TIME, work).await;
    done.map_err(|_| Error::internal("the queue did not answer"))?
}
