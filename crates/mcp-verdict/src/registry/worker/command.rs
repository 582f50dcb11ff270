//! `worker`: one more worker for a registry on PostgreSQL.

use reqwest::Url;
use tracing::Level;
use verdict_registry::fleet::Remote;

use super::{Machine, MachineArgs, Source, work};
use crate::exit::{Exit, Failure};
use crate::registry::block_on;
use crate::registry::daemon::{Stop, start_log};

#[derive(clap::Args)]
pub struct Args {
    /// The registry; give several addresses of it to outlast the loss of one
    #[arg(
        long,
        value_name = "URL",
        env = "MCP_VERDICT_REGISTRY",
        hide_env_values = true,
        value_delimiter = ',',
        required = true
    )]
    registry: Vec<Url>,
    /// A postgres:// URL with the role that `admin queue-role` makes
    #[arg(long, value_name = "URL", env = "MCP_VERDICT_QUEUE", hide_env_values = true)]
    queue: String,
    /// What `admin add-worker` printed
    #[arg(
        long,
        env = "MCP_VERDICT_WORKER_TOKEN",
        hide_env_values = true,
        allow_hyphen_values = true
    )]
    token: String,
    /// The least that is logged: error, warn, info or debug
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log: Level,
    #[command(flatten)]
    machine: MachineArgs,
}

pub fn run(args: &Args) -> Result<Exit, Failure> {
    start_log(args.log);
    let machine = Machine::new(&args.machine, false)?;
    block_on(async {
        let remote = Remote::connect(&args.registry, &args.token, &args.queue).await?;
        let stop = Stop::on_signal()?;
        tracing::info!("connected");
        work(Source::Remote(Box::new(remote)), machine, stop).await?;
        Ok(Exit::Success)
    })
}
