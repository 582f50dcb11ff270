//! Measures the sandbox against its limits.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

use super::files;
use crate::sys::{self, Pid, Usage};
use crate::wire::Setup;
use crate::{Access, Limit, Limits};

pub struct Watchdog {
    limits: Limits,
    scratch: Vec<PathBuf>,
    /// What mounts and copies took before any command ran.
    baseline: Usage,
    writable: Vec<HostFolder>,
    was_full: bool,
}

impl Watchdog {
    pub fn new(setup: &Setup) -> Watchdog {
        let writable = setup.spec.mounts.iter().filter(|mount| mount.access == Access::Writable);
        Watchdog {
            limits: setup.spec.limits,
            scratch: setup.scratch.clone(),
            baseline: total_usage(&setup.scratch),
            writable: writable.map(|mount| HostFolder::new(mount.target.clone())).collect(),
            was_full: false,
        }
    }

    /// The limit that has just been passed. Full scratch space counts once, so that a later command
    /// can clear it.
    pub fn breach(&mut self) -> Option<Limit> {
        let pids = processes();
        let statuses: Vec<_> =
            pids.iter().filter_map(|pid| sys::proc_file(*pid, "status")).collect();
        if statuses.len() as u64 > self.limits.processes
            || sum(&statuses, &["Threads:"]) > self.limits.threads()
        {
            return Some(Limit::Processes);
        }
        let too_much = |kib: u64| kib.saturating_mul(1024) > self.limits.memory_bytes;
        // Resident sizes are cheap to read, but count a page again for each fork that shares it.
        if too_much(sum(&statuses, &["RssAnon:", "RssShmem:", "VmSwap:"])) {
            let shares: Vec<_> =
                pids.iter().filter_map(|pid| sys::proc_file(*pid, "smaps_rollup")).collect();
            if shares.is_empty() || too_much(sum(&shares, &["Pss_Anon:", "Pss_Shmem:", "SwapPss:"]))
            {
                return Some(Limit::Memory);
            }
        }
        let is_full = self.scratch_is_full();
        let newly_full = !std::mem::replace(&mut self.was_full, is_full) && is_full;
        let limits = self.limits;
        (newly_full || self.writable.iter_mut().any(|folder| folder.outgrew(limits)))
            .then_some(Limit::Scratch)
    }

    pub fn scratch_is_full(&self) -> bool {
        let used = total_usage(&self.scratch);
        used.bytes.saturating_sub(self.baseline.bytes) >= self.limits.scratch_bytes
            || used.files.saturating_sub(self.baseline.files) >= self.limits.scratch_files()
    }
}

/// Every process but init.
pub fn processes() -> Vec<Pid> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .filter(|pid| *pid != 1)
        .collect()
}

fn sum(files: &[String], fields: &[&str]) -> u64 {
    files
        .iter()
        .flat_map(|text| fields.iter().filter_map(|field| sys::proc_field(text, field)))
        .sum()
}

fn total_usage(paths: &[PathBuf]) -> Usage {
    paths.iter().filter_map(|path| sys::usage(path).ok()).fold(Usage::default(), |total, one| {
        Usage { bytes: total.bytes + one.bytes, files: total.files + one.files }
    })
}

/// A writable mount. It shares a disk with the host, so only a walk can tell how much it has grown.
struct HostFolder {
    path: PathBuf,
    started_seconds: i64,
    disk_at_last_walk: Usage,
}

impl HostFolder {
    fn new(path: PathBuf) -> HostFolder {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let disk_at_last_walk = sys::usage(&path).unwrap_or_default();
        HostFolder { path, started_seconds: now.as_secs() as i64, disk_at_last_walk }
    }

    fn outgrew(&mut self, limits: Limits) -> bool {
        let (disk, last) = (sys::usage(&self.path).unwrap_or_default(), self.disk_at_last_walk);
        if disk.bytes.saturating_sub(last.bytes) < limits.scratch_bytes / 4
            && disk.files.saturating_sub(last.files) < limits.scratch_files() / 4
        {
            return false;
        }
        self.disk_at_last_walk = disk;
        let mut written = Usage::default();
        files::walk(&self.path, |_, metadata| {
            if metadata.ctime() >= self.started_seconds {
                written.bytes += metadata.blocks() * 512;
                written.files += 1;
            }
            true
        });
        written.bytes > limits.scratch_bytes || written.files > limits.scratch_files()
    }
}
