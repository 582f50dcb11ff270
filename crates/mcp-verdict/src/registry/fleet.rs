//! The tasks of `admin` that concern workers, the queue and the move to PostgreSQL.

use clap::Subcommand;
use serde_json::json;
use verdict_registry::fleet::{GivenUp, Worker};
use verdict_registry::{Registry, Uuid};
use verdict_report::visible;

use crate::exit::Failure;
use crate::output::{self, Format};

#[derive(Subcommand)]
pub enum Task {
    /// List the evaluations that were given up, and why
    GivenUp {
        /// The output's format
        #[arg(long, value_enum, default_value_t = Format::Text)]
        format: Format,
    },
    /// Queue a given-up evaluation again
    Retry {
        /// The evaluation's id, from `admin given-up`
        #[arg(required_unless_present = "all")]
        id: Option<Uuid>,
        /// Queue them all
        #[arg(long, conflicts_with = "id")]
        all: bool,
    },
    /// Make a worker's token, or replace it, and print it
    AddWorker {
        /// A name for the worker
        name: String,
        /// Trust it with the secrets of test accounts
        #[arg(long)]
        secrets: bool,
    },
    /// End a worker's token
    RevokeWorker {
        /// The worker's name
        name: String,
    },
    /// List the workers that were given a token, and what each has done
    Workers {
        /// The output's format
        #[arg(long, value_enum, default_value_t = Format::Text)]
        format: Format,
    },
    /// Print the SQL that makes a PostgreSQL role limited to the queue
    QueueRole {
        /// The role's name
        #[arg(default_value = "mcp_verdict_worker")]
        name: String,
    },
    /// Move the registry from SQLite to an empty PostgreSQL database
    MoveTo {
        /// A postgres:// URL
        #[arg(env = "MCP_VERDICT_MOVE_TO", hide_env_values = true)]
        url: String,
    },
}

impl Task {
    /// Whether it may be the first thing that is done to a fleet's new database.
    pub fn sets_up(&self) -> bool {
        matches!(self, Self::QueueRole { .. } | Self::AddWorker { .. })
    }

    /// Gives what to print.
    pub async fn perform(&self, registry: &Registry) -> Result<String, Failure> {
        Ok(match self {
            Self::GivenUp { format } => {
                let jobs = registry.given_up().await?;
                match format {
                    Format::Json => output::json(&json!({"evaluations": jobs}))?,
                    Format::Text => jobs.iter().map(given_up_line).collect(),
                }
            }
            Self::Retry { id, .. } => {
                format!("{} queued again\n", registry.retry_given_up(*id).await?)
            }
            Self::AddWorker { name, secrets: false } => {
                format!("{}\n", registry.add_worker(name).await?)
            }
            Self::AddWorker { name, .. } => {
                format!("{}\n", registry.add_trusted_worker(name).await?)
            }
            Self::RevokeWorker { name } => {
                registry.revoke_worker(name).await.map(|()| String::new())?
            }
            Self::Workers { format } => {
                let workers = registry.workers().await?;
                match format {
                    Format::Json => output::json(&json!({"workers": workers}))?,
                    Format::Text => workers.iter().map(worker_line).collect(),
                }
            }
            Self::QueueRole { name } => registry.queue_role(name).await?,
            Self::MoveTo { url } => format!(
                "Moved {} rows. The SQLite file now takes no writes: restart serve with --database.\n",
                registry.move_to(url).await?
            ),
        })
    }
}

fn given_up_line(GivenUp { evaluation_id, target, attempts, reason, .. }: &GivenUp) -> String {
    format!("{evaluation_id}  {target}  (attempt {attempts}: {})\n", visible(reason, 300))
}

fn worker_line(Worker { name, revoked, running, results }: &Worker) -> String {
    let state = if *revoked { "revoked" } else { "active" };
    format!("{state:7}  {running} running  {results:7} done  {name}\n")
}
