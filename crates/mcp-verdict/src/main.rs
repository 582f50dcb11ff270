//! The `mcp-verdict` command. Data goes to stdout; progress and errors go to stderr.

mod audit;
mod check;
mod destination;
mod diff;
mod doctor;
mod exit;
mod gate;
mod judge;
#[cfg(not(feature = "registry"))]
mod left_out;
#[cfg(feature = "registry")]
mod lookup;
mod manual;
#[cfg(feature = "registry")]
mod mcp;
mod message;
mod output;
mod policy;
mod present;
mod progress;
#[cfg(feature = "registry")]
mod registry;
mod render;
mod replay;
mod saved;
mod score;
mod sign_in;
mod units;
#[cfg(feature = "registry")]
mod verify;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use exit::{Exit, Failure};
#[cfg(not(feature = "registry"))]
use left_out::{
    self as admin, self as evaluator, self as lookup, self as mcp, self as serve, self as verify,
    self as worker,
};
#[cfg(feature = "registry")]
use registry::{admin, evaluator, serve, worker::command as worker};

const EXIT_CODES: &str = "Exit codes:
  0  graded, and through every gate given
  1  fails a gate, such as --min-grade
  2  bad usage or input
  3  no grade
  4  our own or this machine's fault";

/// Tests MCP servers in a sandbox and grades them
#[derive(Parser)]
#[command(version, after_help = EXIT_CODES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Install a server in a sandbox, call every tool, and grade it
    Check(Box<check::Args>),
    /// Grade every server in your MCP clients' configurations
    Audit(Box<audit::Args>),
    /// Recompute a score from a report or from bare evaluations, showing the arithmetic
    Score(score::Args),
    /// Make a report's calls again on the recorded versions, and say what differs
    Replay(Box<replay::Args>),
    /// Judge a saved record again, and run nothing
    Judge(judge::Args),
    /// Write a saved report in another format
    Render(render::Args),
    /// Say what changed between two reports, and whether it is a regression
    Diff(diff::Args),
    /// Write the least that a server needs as a sandbox's policy
    Policy(policy::Args),
    /// Ask a registry for a server's published grade, and run nothing
    Lookup(Box<lookup::Args>),
    /// Serve published verdicts to an agent, as an MCP server on stdio
    Mcp(Box<mcp::Args>),
    /// Check a signed score against keys that you trust, and recompute it, offline
    Verify(verify::Args),
    /// Run the registry, with a worker inside
    Serve(Box<serve::Args>),
    /// Evaluate servers for a registry on another machine
    Worker(Box<worker::Args>),
    /// Add servers and reviewers to a registry, list its entries, and back it up
    Admin(Box<admin::Args>),
    /// `check` for a registry's worker: it ends when its stdin does
    #[command(hide = true)]
    Evaluate(Box<check::Args>),
    /// Prove that the sandbox works on this machine, or say how to fix it
    Doctor(doctor::Args),
    /// Print a script that completes commands and options in a shell
    Completions {
        /// The shell that will load it
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    Man {
        /// Write it into this folder instead, with a page for each command
        #[arg(long, value_name = "DIR")]
        folder: Option<PathBuf>,
    },
}

fn main() -> ExitCode {
    verdict_sandbox::run_helper_if_requested();
    let outcome = std::panic::catch_unwind(run).unwrap_or_else(|_| {
        Err(Failure::machine("mcp-verdict stopped on a bug of its own, so there is no result"))
    });
    outcome.unwrap_or_else(Failure::show).into()
}

fn run() -> Result<Exit, Failure> {
    match Cli::parse().command {
        Command::Check(args) => check::run(&args),
        Command::Audit(args) => audit::run(&args),
        Command::Score(args) => score::run(&args),
        Command::Replay(args) => replay::run(&args),
        Command::Judge(args) => judge::run(&args),
        Command::Render(args) => render::run(&args),
        Command::Diff(args) => diff::run(&args),
        Command::Policy(args) => policy::run(&args),
        Command::Lookup(args) => lookup::run(&args),
        Command::Mcp(args) => mcp::run(&args),
        Command::Verify(args) => verify::run(&args),
        Command::Serve(args) => serve::run(&args),
        Command::Worker(args) => worker::run(&args),
        Command::Admin(args) => admin::run(&args),
        Command::Evaluate(args) => evaluator::run(&args),
        Command::Doctor(args) => doctor::run(&args),
        Command::Completions { shell } => manual::completions(Cli::command(), shell),
        Command::Man { folder } => manual::man(Cli::command(), folder.as_deref()),
    }
}
