//! Keeps a worker's own trouble out of a server's score: an unfit machine takes no job, and what
//! was seen while it was unfit is thrown away.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{env, fs};
use verdict_registry::setup::Secrets;

use verdict_eval::Limits;
use verdict_registry::Launch;
use verdict_registry::queue::Trouble;
use verdict_report::Report;

use crate::exit::Failure;
use crate::registry::evaluator::Evaluator;
use crate::units::Size;

const LOAD_PERIOD: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
#[command(next_help_heading = "Evaluating")]
pub struct MachineArgs {
    /// Take no job, and keep no result, while work takes over N times as long as it should
    #[arg(long, value_name = "N", env = "MCP_VERDICT_MAX_SLOWDOWN", default_value_t = 5, value_parser = clap::value_parser!(u32).range(2..))]
    max_slowdown: u32,
    /// Likewise while the cache's or the temporary folder's disk has less free
    #[arg(long, value_name = "SIZE", env = "MCP_VERDICT_MIN_FREE", default_value_t = Size(512 << 20))]
    min_free: Size,
    /// The install cache
    #[arg(long, value_name = "SIZE", env = "MCP_VERDICT_MAX_CACHE", default_value_t = Size(Limits::default().cache_bytes))]
    max_cache: Size,
    /// Run this in place of mcp-verdict for `doctor` and each evaluation, such as a VM's wrapper
    #[arg(long, value_name = "PROGRAM", env = "MCP_VERDICT_EVALUATOR")]
    evaluator: Option<PathBuf>,
}

#[derive(Clone)]
pub struct Machine {
    evaluator: Evaluator,
    max_slowdown: f64,
    /// When the machine was last found quick enough.
    was_quick_at: Arc<Mutex<Option<Instant>>>,
    min_free: Size,
    disks: [PathBuf; 2],
}

impl Machine {
    pub fn new(args: &MachineArgs, is_inside: bool) -> Result<Self, Failure> {
        let program = args.evaluator.clone().map_or_else(env::current_exe, Ok);
        // An evaluation may start in another folder.
        let program =
            program.and_then(|it| if it.exists() { std::path::absolute(it) } else { Ok(it) });
        let program = program.map_err(Failure::machine)?;
        let cache = verdict_eval::install::default_cache().map_err(Failure::machine)?;
        Ok(Self {
            evaluator: Evaluator { program, max_cache: args.max_cache, is_inside },
            max_slowdown: args.max_slowdown.into(),
            was_quick_at: Arc::default(),
            min_free: args.min_free,
            disks: [cache, env::temp_dir()],
        })
    }

    /// Why no job should be taken now. The sandbox is tried too, unless it `is_proved`.
    pub async fn check(&self, is_proved: bool) -> Result<(), String> {
        self.check_disks()?;
        let was_quick_at = || self.was_quick_at.lock().unwrap_or_else(PoisonError::into_inner);
        if was_quick_at().is_none_or(|at| at.elapsed() > LOAD_PERIOD) {
            let slowdown = tokio::task::spawn_blocking(verdict_sandbox::slowdown).await;
            self.check_load(slowdown.map_err(|error| error.to_string())?)?;
            *was_quick_at() = Some(Instant::now());
        }
        if is_proved { Ok(()) } else { self.evaluator.doctor().await }
    }

    pub async fn evaluate(&self, launch: &Launch, secrets: &Secrets) -> Result<Report, Trouble> {
        let kills = out_of_memory_kills();
        let outcome = self.evaluator.evaluate(launch, secrets).await;
        if out_of_memory_kills() != kills {
            return Err(Trouble::Passing("the worker's machine ran out of memory".to_owned()));
        }
        self.check_disks().map_err(Trouble::Passing)?;
        for evaluation in outcome.iter().flat_map(|report| &report.evaluations) {
            let own_ms = evaluation.duration_ms - evaluation.timing.delay_ms.unwrap_or(0.0);
            self.check_load(evaluation.duration_ms / own_ms.max(1.0)).map_err(Trouble::Passing)?;
        }
        outcome
    }

    fn check_load(&self, slowdown: f64) -> Result<(), String> {
        match slowdown > self.max_slowdown {
            true => Err("the worker's machine is overloaded, past --max-slowdown".to_owned()),
            false => Ok(()),
        }
    }

    fn check_disks(&self) -> Result<(), String> {
        for folder in &self.disks {
            let disk = folder.ancestors().find_map(|folder| rustix::fs::statvfs(folder).ok());
            // Some file systems count no inodes.
            let is_full = disk.is_some_and(|disk| {
                disk.f_bavail.saturating_mul(disk.f_frsize) < self.min_free.0
                    || (disk.f_files > 0 && disk.f_favail == 0)
            });
            if is_full {
                let (folder, least) = (folder.display(), self.min_free);
                return Err(format!("the disk of {folder} has less free than --min-free {least}"));
            }
        }
        Ok(())
    }
}

/// A server that the kernel kills for the machine's lack of memory looks as if it had crashed.
fn out_of_memory_kills() -> Option<u64> {
    let counters = fs::read_to_string("/proc/vmstat").ok()?;
    counters.lines().find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok())
}
