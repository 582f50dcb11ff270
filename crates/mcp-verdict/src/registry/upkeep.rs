//! The options of `serve` that keep a registry current.

use verdict_registry::current::Upkeep;
use verdict_registry::fetch::Service;

#[derive(clap::Args)]
#[command(next_help_heading = "Staying current")]
pub struct UpkeepArgs {
    /// Every hour, take in and evaluate the packages of this official MCP Registry
    #[arg(long, value_name = "URL", env = "MCP_VERDICT_SYNC_FROM", hide_env_values = true)]
    sync_from: Option<Service>,
    /// Evaluate its remote servers too: their reading tools, slowly, and only at public addresses
    #[arg(long, env = "MCP_VERDICT_EVALUATE_REMOTE", value_parser = clap::builder::FalseyValueParser::new())]
    pub evaluate_remote: bool,
    /// Watch this npm registry for new versions of the entries
    #[arg(long, value_name = "URL", env = "MCP_VERDICT_WATCH_NPM", hide_env_values = true)]
    watch_npm: Option<Service>,
    /// Watch this Python index, given as pip takes it, for new versions of the entries
    #[arg(long, value_name = "URL", env = "MCP_VERDICT_WATCH_PYPI", hide_env_values = true)]
    watch_pypi: Option<Service>,
    /// Do not evaluate published servers again on a schedule
    #[arg(long)]
    no_reruns: bool,
    /// Put off this share of reruns at random, so that a late one does not give a hold away
    #[arg(long, value_name = "PERCENT", default_value_t = 10, value_parser = clap::value_parser!(u8).range(..=100))]
    late_reruns: u8,
}

impl From<&UpkeepArgs> for Upkeep {
    fn from(args: &UpkeepArgs) -> Self {
        Self {
            sync_from: args.sync_from.clone(),
            npm_registry: args.watch_npm.clone(),
            pypi_index: args.watch_pypi.clone(),
            reruns: !args.no_reruns,
            late_reruns: args.late_reruns,
        }
    }
}
