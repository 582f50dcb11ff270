//! A worker's end of the queue.
//!
//! It asks apalis for one ticket at a time, and does not use apalis's worker loop: that fetches
//! ahead of a worker that may be unfit, and ends when the database restarts.

use std::time::{Duration, Instant};

use apalis::prelude::WorkerContext;
use apalis_postgres::{Config, queries};
use sqlx::{Connection, PgConnection, PgPool};
use tokio::sync::Mutex;
use uuid::Uuid;

use super::pool::{QUEUE, queue_pool};
use crate::model::token;
use crate::store::is_postgres;
use crate::{Error, Result};

/// The dispatcher forgets a name after a day.
const NAME_LASTS: Duration = Duration::from_hours(1);

const REGISTER: &str =
    "INSERT INTO apalis.workers (id, worker_type, storage_name) VALUES ($1, $2, 'PgStorage')";

const RIGHTS: &str = "SELECT
    bool_or(n.nspname = 'apalis' AND c.relname = 'jobs' AND has_table_privilege(c.oid, 'SELECT')),
    bool_or(c.relname = 'evaluations' AND has_any_column_privilege(c.oid, 'SELECT, UPDATE'))
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.relkind = 'r'";

pub struct Tickets {
    pool: PgPool,
    /// The name by which apalis knows us, and since when.
    taker: Mutex<Option<(WorkerContext, Instant)>>,
}

impl Tickets {
    /// Refuses a role that can do more than take tickets, since a worker runs hostile code.
    pub async fn connect(url: &str) -> Result<Self> {
        if !is_postgres(url) {
            return Err(Error::invalid("the queue's URL begins postgres://"));
        }
        let mut connection = PgConnection::connect(url).await?;
        let rights: (bool, bool) = sqlx::query_as(RIGHTS).fetch_one(&mut connection).await?;
        connection.close().await?;
        let fault = match rights {
            (true, false) => return Ok(Self { pool: queue_pool(url)?, taker: Mutex::default() }),
            (_, true) => "can read the registry's own tables",
            (false, _) => "cannot read the queue",
        };
        Err(Error::Invalid(format!(
            "the queue's role {fault}; make one with `mcp-verdict admin queue-role`"
        )))
    }

    /// The evaluation to ask for next. A ticket that leads to no claim comes round again.
    pub async fn take(&self) -> Result<Option<Uuid>> {
        let mut known = self.taker.lock().await;
        let mut db = self.pool.acquire().await?;
        // A fault drops the name, which a restored database would not know.
        let (taker, since) = match known.take().filter(|(_, since)| since.elapsed() < NAME_LASTS) {
            Some(known) => known,
            None => {
                let name = token::id().to_string();
                sqlx::query(REGISTER).bind(&name).bind(QUEUE).execute(&mut *db).await?;
                (WorkerContext::new(&name), Instant::now())
            }
        };
        let one = Config::default().queue(QUEUE).batch_size(1);
        let tickets = queries::fetch_next(&mut *db, &one, &taker).await?;
        *known = Some((taker, since));
        let id = tickets.first().map(|ticket| Uuid::try_parse_ascii(&ticket.args));
        id.transpose().map_err(|error| Error::Internal(format!("a ticket is damaged: {error}")))
    }
}
