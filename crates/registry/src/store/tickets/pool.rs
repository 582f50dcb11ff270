//! The connection to the queue.

use std::time::Duration;

use crate::{Error, Result};

/// The queue's name in apalis.
pub const QUEUE: &str = "evaluations";

impl From<apalis_postgres::Error> for Error {
    fn from(error: apalis_postgres::Error) -> Self {
        Self::Internal(format!("the queue failed: {error}"))
    }
}

/// One connection, made again whenever it is lost.
pub fn queue_pool(url: &str) -> Result<sqlx::PgPool> {
    let options = sqlx::postgres::PgPoolOptions::new().max_connections(1);
    Ok(options.acquire_timeout(Duration::from_secs(5)).connect_lazy(url)?)
}
