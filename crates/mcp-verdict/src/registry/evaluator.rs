//! Runs one evaluation in a child process, so that no crash or hang of it can reach the registry.

use crate::check::secrets::PREFIX;
use std::path::PathBuf;
use std::process::{Output, Stdio};
use std::time::Duration;
use std::{io, thread};
use tempfile::TempDir;
use verdict_registry::setup::{PROFILE_FILE, Secrets};

use tokio::process::Command;
use verdict_eval::Limits;
use verdict_registry::Launch;
use verdict_registry::queue::Trouble;
use verdict_report::{Report, parse_json};

use crate::check;
use crate::exit::{Exit, Failure};
use crate::units::Size;

const DOCTOR_TIME: Duration = Duration::from_mins(2);

/// The registry's own secrets, which an evaluation has no use for.
const WITHHELD: &[&str] = &[
    "MCP_VERDICT_REGISTRY",
    "MCP_VERDICT_CLIENT_SECRET",
    "MCP_VERDICT_QUEUE",
    "MCP_VERDICT_WORKER_TOKEN",
    "MCP_VERDICT_SYNC_FROM",
    "MCP_VERDICT_WATCH_NPM",
    "MCP_VERDICT_WATCH_PYPI",
    "MCP_VERDICT_DATABASE",
    "MCP_VERDICT_MOVE_TO",
    "MCP_VERDICT_SMTP",
    "MCP_VERDICT_FOUNDERS",
    "MCP_VERDICT_OPERATOR_TOKEN",
    "MCP_VERDICT_SECRETS_KEY",
];

/// The child's side: `check`, ending at once if its parent does.
pub fn run(args: &check::Args) -> Result<Exit, Failure> {
    thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        std::process::exit(Exit::OurFault as i32);
    });
    check::run(args)
}

/// Dropping any of its futures ends the child, and the sandbox with it.
#[derive(Clone)]
pub struct Evaluator {
    pub program: PathBuf,
    pub max_cache: Size,
    /// Inside `serve`, npm and uv use their own caches, which nothing holds to a size. And a missing
    /// runtime stops only the jobs that need it, since there may be no other worker.
    pub is_inside: bool,
}

impl Evaluator {
    /// Says what failed, if anything did.
    pub async fn doctor(&self) -> Result<(), String> {
        let mut command = Command::new(&self.program);
        command.arg("doctor").args(self.is_inside.then_some("--no-runtimes"));
        let output = self.run(&mut command, DOCTOR_TIME).await?;
        if output.status.success() {
            return Ok(());
        }
        let findings = String::from_utf8_lossy(&output.stdout);
        let faults = findings.lines().filter(|line| !line.starts_with("ok")).map(str::trim);
        Err(format!("{}; {}", said(&output), faults.collect::<Vec<_>>().join("; ")))
    }

    pub async fn evaluate(&self, launch: &Launch, secrets: &Secrets) -> Result<Report, Trouble> {
        let mut command = Command::new(&self.program);
        command.args(["evaluate", "--format", "json", "--quiet"]);
        command.args(launch.on_behalf_of.iter().map(|url| format!("--on-behalf-of={url}")));
        command.args(launch.setup.iter().flat_map(|setup| setup.flags())).args(launch.check_args());
        command.envs(secrets.iter().map(|(name, value)| (format!("{PREFIX}{name}"), value)));
        let profile = launch.setup.as_ref().and_then(|setup| setup.profile.as_deref());
        let folder =
            profile.map(folder_with).transpose().map_err(|it| Trouble::Passing(it.to_string()))?;
        if let Some(folder) = &folder {
            command.current_dir(folder);
        }
        command.env("MCP_VERDICT_MAX_CACHE", self.max_cache.to_string());
        let downloads = (!self.is_inside).then(verdict_eval::install::Scratch::new).transpose();
        let downloads = downloads.map_err(|error| Trouble::Passing(error.to_string()))?;
        if let Some(folder) = &downloads {
            command.env("npm_config_cache", folder.path().join("npm"));
            command.env("UV_CACHE_DIR", folder.path().join("uv"));
        }
        // `check` keeps to its own limits, so this one only catches a bug in it.
        let limits = Limits::default();
        let longest = 2 * (limits.install + limits.evaluation);
        let output = self.run(&mut command, longest).await.map_err(Trouble::Passing)?;
        let is = |exit: Exit| output.status.code() == Some(exit as i32);
        if is(Exit::Success) || is(Exit::NoGrade) {
            let report = String::from_utf8_lossy(&output.stdout);
            parse_json("the evaluator's report", &report)
                .map_err(|error| Trouble::Passing(error.to_string()))
        } else if is(Exit::BadInput) {
            Err(Trouble::Lasting(said(&output)))
        } else {
            Err(Trouble::Passing(format!("{} ({})", said(&output), output.status)))
        }
    }

    async fn run(&self, command: &mut Command, longest: Duration) -> Result<Output, String> {
        for name in WITHHELD {
            command.env_remove(name);
        }
        command.env("NO_COLOR", "1");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let failed = |error| format!("cannot run {}: {error}", self.program.display());
        // In a group of its own, so that Ctrl-C reaches it only through us.
        let mut child = command.process_group(0).kill_on_drop(true).spawn().map_err(failed)?;
        let _lifeline = child.stdin.take();
        let output = tokio::time::timeout(longest, child.wait_with_output()).await;
        output.map_err(|_| "the evaluator did not finish".to_owned())?.map_err(failed)
    }
}

/// The evaluation starts in it, so that its report names no folder of this machine.
fn folder_with(profile: &str) -> io::Result<TempDir> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join(PROFILE_FILE), profile).map(|()| folder)
}

fn said(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).trim().trim_start_matches("error: ").replace('\n', "; ")
}
