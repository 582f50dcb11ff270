//! Runs one evaluation in a child process, so that no crash or hang of it can reach the registry.

use std::process::{Output, Stdio};
use std::{env, io, thread};

use tokio::process::Command;
use verdict_eval::Limits;
use verdict_registry::Launch;
use verdict_registry::queue::Trouble;
use verdict_report::{Report, parse_json};

use crate::check;
use crate::exit::{Exit, Failure};

/// The registry's own secrets, which an evaluation has no use for.
const WITHHELD: [&str; 3] =
    ["MCP_VERDICT_DATABASE", "MCP_VERDICT_SMTP", "MCP_VERDICT_OPERATOR_TOKEN"];

/// The child's side: `check`, ending at once if its parent does.
pub fn run(args: &check::Args) -> Result<Exit, Failure> {
    thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        std::process::exit(Exit::OurFault as i32);
    });
    check::run(args)
}

/// Dropping it ends the child, and the sandbox with it.
pub async fn evaluate(launch: &Launch) -> Result<Report, Trouble> {
    // `check` keeps to its own limits, so this one only catches a bug in it.
    let limits = Limits::default();
    let longest = 2 * (limits.install + limits.evaluation);
    let output = tokio::time::timeout(longest, run_child(launch))
        .await
        .map_err(|_| Trouble::Passing("the evaluator did not finish".to_owned()))?
        .map_err(|error| Trouble::Passing(format!("cannot run the evaluator: {error}")))?;
    let said = String::from_utf8_lossy(&output.stderr)
        .trim()
        .trim_start_matches("error: ")
        .replace('\n', "; ");
    let is = |exit: Exit| output.status.code() == Some(exit as i32);
    if is(Exit::Success) || is(Exit::NoGrade) {
        let report = parse_json("the evaluator's report", &String::from_utf8_lossy(&output.stdout));
        report.map_err(|error| Trouble::Passing(error.to_string()))
    } else if is(Exit::BadInput) {
        Err(Trouble::Lasting(said))
    } else {
        Err(Trouble::Passing(format!("{said} ({})", output.status)))
    }
}

async fn run_child(launch: &Launch) -> io::Result<Output> {
    let mut command = Command::new(env::current_exe()?);
    command.args(["evaluate", "--format", "json", "--quiet"]).args(launch.check_args());
    for name in WITHHELD {
        command.env_remove(name);
    }
    command
        .env("NO_COLOR", "1")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    // In a group of its own, so that Ctrl-C reaches it only through us.
    let mut child = command.process_group(0).kill_on_drop(true).spawn()?;
    let _lifeline = child.stdin.take();
    child.wait_with_output().await
}
