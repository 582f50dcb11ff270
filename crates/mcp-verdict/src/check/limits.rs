//! A flag for each limit. The defaults belong to [`Limits`].

use clap::builder::RangedU64ValueParser;
use verdict_eval::Limits;

use crate::units::{Size, Time};

/// The JSON parser goes no deeper, so this limit can only be lowered.
const DEEPEST_NESTING: u64 = 128;

#[derive(clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitArgs {
    /// For one call
    #[arg(long, value_name = "TIME", default_value_t = Time(Limits::default().call))]
    call_timeout: Time,
    /// For a tool to give up on a web API that stays silent
    #[arg(long, value_name = "TIME", default_value_t = Time(Limits::default().stall))]
    stall_timeout: Time,
    /// For the server to start and answer
    #[arg(long, value_name = "TIME", default_value_t = Time(Limits::default().start))]
    start_timeout: Time,
    /// For one evaluation, after installing
    #[arg(long, value_name = "TIME", default_value_t = Time(Limits::default().evaluation))]
    evaluation_timeout: Time,
    /// For installing the package
    #[arg(long, value_name = "TIME", default_value_t = Time(Limits::default().install))]
    install_timeout: Time,
    /// The size of one message from the server
    #[arg(long, value_name = "SIZE", default_value_t = Size(Limits::default().message_bytes as u64))]
    max_message: Size,
    /// The levels of nesting in one message
    #[arg(long, value_name = "N", default_value_t = Limits::default().nesting, value_parser = count(DEEPEST_NESTING))]
    max_nesting: usize,
    /// The entries of a list of tools, resources or prompts
    #[arg(long, value_name = "N", default_value_t = Limits::default().tools, value_parser = count(u32::MAX.into()))]
    max_tools: usize,
    /// The pages of such a list
    #[arg(long, value_name = "N", default_value_t = Limits::default().pages, value_parser = count(u32::MAX.into()))]
    max_pages: usize,
    /// The server's memory
    #[arg(long, value_name = "SIZE", default_value_t = Size(Limits::default().memory_bytes))]
    max_memory: Size,
    /// The server's processes; it may have eight times as many threads
    #[arg(long, value_name = "N", default_value_t = Limits::default().processes, value_parser = clap::value_parser!(u64).range(1..=u32::MAX.into()))]
    max_processes: u64,
    /// The server's scratch disk
    #[arg(long, value_name = "SIZE", default_value_t = Size(Limits::default().scratch_bytes))]
    max_disk: Size,
    /// The install cache; what was used longest ago is removed
    #[arg(long, value_name = "SIZE", env = "MCP_VERDICT_MAX_CACHE", default_value_t = Size(Limits::default().cache_bytes))]
    max_cache: Size,
    /// Fetch no runtime, service or API description; those in the cache are still used
    #[arg(long, env = "MCP_VERDICT_NO_DOWNLOAD", value_parser = clap::builder::FalseyValueParser::new())]
    no_download: bool,
}

fn count(most: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most)
}

impl From<&LimitArgs> for Limits {
    fn from(args: &LimitArgs) -> Self {
        Self {
            message_bytes: usize::try_from(args.max_message.0).unwrap_or(usize::MAX),
            nesting: args.max_nesting,
            tools: args.max_tools,
            pages: args.max_pages,
            start: args.start_timeout.0,
            call: args.call_timeout.0,
            stall: args.stall_timeout.0,
            evaluation: args.evaluation_timeout.0,
            install: args.install_timeout.0,
            memory_bytes: args.max_memory.0,
            processes: args.max_processes,
            scratch_bytes: args.max_disk.0,
            cache_bytes: args.max_cache.0,
            downloads: !args.no_download,
        }
    }
}

/// Each limit that is not at its default, as a flag and its value.
pub fn changed_flags(limits: &Limits) -> impl Iterator<Item = (&'static str, String)> {
    let flags = |limits: &Limits| {
        [
            ("--call-timeout", Time(limits.call).to_string()),
            ("--stall-timeout", Time(limits.stall).to_string()),
            ("--start-timeout", Time(limits.start).to_string()),
            ("--evaluation-timeout", Time(limits.evaluation).to_string()),
            ("--install-timeout", Time(limits.install).to_string()),
            ("--max-message", Size(limits.message_bytes as u64).to_string()),
            ("--max-nesting", limits.nesting.to_string()),
            ("--max-tools", limits.tools.to_string()),
            ("--max-pages", limits.pages.to_string()),
            ("--max-memory", Size(limits.memory_bytes).to_string()),
            ("--max-processes", limits.processes.to_string()),
            ("--max-disk", Size(limits.scratch_bytes).to_string()),
        ]
    };
    let defaults = flags(&Limits::default());
    flags(limits).into_iter().filter(move |flag| !defaults.contains(flag))
}
