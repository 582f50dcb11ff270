//! The registry's commands, and what they share.

mod add;
pub mod admin;
mod daemon;
pub mod evaluator;
mod fleet;
mod keys;
mod limits;
pub mod serve;
mod setup;
mod upkeep;
pub mod worker;

use std::path::PathBuf;

use verdict_registry::Settings;

use crate::exit::Failure;

/// Where the registry keeps its data.
#[derive(clap::Args)]
#[command(next_help_heading = "Store")]
pub struct StoreArgs {
    /// The folder for the SQLite file and the outbox
    #[arg(
        long,
        value_name = "DIR",
        env = "MCP_VERDICT_DATA",
        default_value = "mcp-verdict-data",
        global = true
    )]
    data: PathBuf,
    /// A postgres:// or sqlite:// URL to use in place of that file
    #[arg(
        long,
        value_name = "URL",
        env = "MCP_VERDICT_DATABASE",
        hide_env_values = true,
        global = true
    )]
    database: Option<String>,
    /// The file of the key that encrypts test accounts' secrets [default: secrets.key in the data folder]
    #[arg(long, value_name = "FILE", env = "MCP_VERDICT_SECRETS_KEY", global = true)]
    secrets_key: Option<PathBuf>,
}

impl StoreArgs {
    fn settings(&self) -> Settings {
        Settings {
            database: self.database.clone(),
            secrets_key: self.secrets_key.clone(),
            check_profile: verdict_eval::Profile::check_text,
            ..Settings::new(&self.data)
        }
    }
}

pub fn block_on<T>(work: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
    let runtime = tokio::runtime::Runtime::new()
        .map_err(|error| Failure::machine(format!("cannot start threads: {error}")))?;
    runtime.block_on(work)
}

impl From<verdict_registry::Error> for Failure {
    fn from(error: verdict_registry::Error) -> Self {
        if error.is_ours() { Self::machine(error) } else { Self::input(error) }
    }
}
