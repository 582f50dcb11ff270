//! The registry's end of the queue.

use apalis::prelude::TaskBuilder;
use apalis_postgres::{PostgresStorage, queries};
use sqlx::PgPool;

use super::pool::{QUEUE, queue_pool};
use crate::{Error, Result};

const TICKETS: i64 = 256;

/// The number is arbitrary, and the same in every process.
const TAKE_TURN: &str = "SELECT pg_try_advisory_xact_lock(7307485)";

/// A ticket is spent once its row is claimed, or soon after a worker took it and claimed nothing.
const REMOVE_SPENT: &str = "DELETE FROM apalis.jobs t
    WHERE (SELECT available_at <= $1 FROM evaluations WHERE id = t.idempotency_key) IS NOT TRUE
       OR (status <> 'Pending' AND (lock_at BETWEEN now() - interval '5 s' AND clock_timestamp()) IS NOT TRUE)";

const FORGET_TAKERS: &str =
    "DELETE FROM apalis.workers w WHERE last_seen < now() - interval '1 day'
    AND NOT EXISTS (SELECT 1 FROM apalis.jobs WHERE lock_by = w.id)";

const WITHOUT_TICKET: &str = "SELECT id, available_at FROM
    (SELECT id, available_at, seq FROM evaluations WHERE available_at <= $1
     ORDER BY available_at, seq LIMIT $2) head
    WHERE NOT EXISTS (SELECT 1 FROM apalis.jobs WHERE job_type = $3 AND idempotency_key = head.id)
    ORDER BY available_at, seq";

/// Connects, and makes the queue's tables if they are missing.
pub async fn open(url: &str) -> Result<PgPool> {
    let pool = queue_pool(url)?;
    PostgresStorage::setup(&pool).await?;
    Ok(pool)
}

/// One round: removes the tickets that are spent, and adds those that are missing.
pub async fn dispatch(pool: &PgPool, now: i64) -> Result<()> {
    let mut tx = pool.begin().await?;
    if !sqlx::query_scalar::<_, bool>(TAKE_TURN).fetch_one(&mut *tx).await? {
        return Ok(());
    }
    sqlx::query(REMOVE_SPENT).bind(now).execute(&mut *tx).await?;
    sqlx::query(FORGET_TAKERS).execute(&mut *tx).await?;
    let wanting = sqlx::query_as(WITHOUT_TICKET).bind(now).bind(TICKETS).bind(QUEUE);
    let wanting: Vec<(String, i64)> = wanting.fetch_all(&mut *tx).await?;
    let ticket = |(id, since): (String, i64)| {
        let task = TaskBuilder::new(id.clone().into_bytes()).idempotency_key(id);
        task.run_at_timestamp(since.unsigned_abs() / 1000).build()
    };
    if !wanting.is_empty() {
        queries::push_tasks(&mut *tx, QUEUE, wanting.into_iter().map(ticket).collect()).await?;
    }
    Ok(tx.commit().await?)
}

/// The SQL that makes a role which can take tickets and do nothing else.
pub fn role(name: &str) -> Result<String> {
    let is_plain = name.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '_'));
    if !is_plain || !(1..=63).contains(&name.len()) {
        return Err(Error::invalid("a role's name is 1 to 63 of a-z, 0-9 and _"));
    }
    Ok(format!(
        "BEGIN;
CREATE ROLE \"{name}\" LOGIN;
REVOKE CREATE ON SCHEMA public FROM PUBLIC;
GRANT USAGE ON SCHEMA apalis TO \"{name}\";
GRANT SELECT, UPDATE (status, lock_by, lock_at) ON apalis.jobs TO \"{name}\";
GRANT INSERT (id, worker_type, storage_name) ON apalis.workers TO \"{name}\";
COMMIT;
"
    ))
}
