//! Keeps a ticket in the queue for each evaluation at the head of the line.
//!
//! The queue is derived from the rows, over and over. So a lost ticket, a lapsed lease and a
//! restored backup all mend the same way, and a round costs the same however many are waiting.

use std::time::Duration;

use sqlx::PgPool;

use super::protocol::in_time;
use crate::context::Context;
use crate::store::is_postgres;
use crate::{Error, Result, store};

const ROUND_EVERY: Duration = Duration::from_millis(500);
const AFTER_A_FAULT: Duration = Duration::from_secs(2);

/// Feeds the queue for ever. Any number of processes may do so at once. SQLite has no queue.
pub async fn keep_dispatching(cx: &Context) {
    if postgres_url(cx).is_err() {
        return std::future::pending().await;
    }
    loop {
        let Err(error) = dispatch_until_fault(cx).await;
        tracing::error!(%error, "the queue could not be fed, and will be tried again");
        tokio::time::sleep(AFTER_A_FAULT).await;
    }
}

/// The SQL that makes a role which can take tickets and do nothing else.
pub async fn queue_role(cx: &Context, name: &str) -> Result<String> {
    let role = store::tickets::role(name)?;
    open_queue(cx).await?.close().await;
    Ok(role)
}

fn postgres_url(cx: &Context) -> Result<&str> {
    let url = cx.settings().database.as_deref().filter(|url| is_postgres(url));
    url.ok_or_else(|| Error::invalid("only a registry on PostgreSQL has a queue"))
}

async fn open_queue(cx: &Context) -> Result<PgPool> {
    store::tickets::open(postgres_url(cx)?).await
}

async fn dispatch_until_fault(cx: &Context) -> Result<std::convert::Infallible> {
    let pool = open_queue(cx).await?;
    loop {
        in_time(store::tickets::dispatch(&pool, cx.now().as_millisecond())).await?;
        tokio::time::sleep(ROUND_EVERY).await;
    }
}
