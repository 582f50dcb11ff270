//! Keeps account of the time in which the sandbox waited for a processor, or was stopped.

use std::collections::{HashMap, VecDeque};
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::watchdog;
use crate::load::Times;
use crate::sys::{self, Pid};

const PERIOD: Duration = Duration::from_millis(100);
/// A sample that is this late shows that init itself was stopped.
const OVERDUE: Duration = Duration::from_millis(500);
const MOST_SAMPLES: usize = 20_000;

#[derive(Default)]
pub struct Delays {
    threads: HashMap<PathBuf, Times>,
    /// The sums over all threads, each up to its moment.
    samples: VecDeque<(Instant, Times)>,
    had_processes: bool,
}

impl Delays {
    pub fn sample_if_due(&mut self) {
        if self.samples.back().is_none_or(|(at, _)| at.elapsed() >= PERIOD) {
            self.sample();
        }
    }

    /// How much of the last `time` was lost. Work that could fill every processor by itself loses none.
    pub fn within(&mut self, time: Duration) -> Duration {
        let (now, total) = self.sample();
        let start = now.checked_sub(time).unwrap_or(now);
        let next = self.samples.partition_point(|(at, _)| *at <= start);
        let ((from, before), (to, after)) =
            (self.samples[next.saturating_sub(1)], self.samples[next.min(self.samples.len() - 1)]);
        let share =
            (start - from).div_duration_f64((to - from).max(Duration::from_micros(1))).min(1.0);
        let (step, spent) = (after.since(before), total.since(before));
        let spent =
            spent.since(Times { ran: step.ran.mul_f64(share), waited: step.waited.mul_f64(share) });
        let processors = std::thread::available_parallelism().map_or(1, usize::from);
        spent.waited.min(time.saturating_sub(spent.ran / processors as u32))
    }

    fn sample(&mut self) -> (Instant, Times) {
        let (now, processes) = (Instant::now(), watchdog::processes());
        let (last, mut total) = self.samples.back().copied().unwrap_or((now, Times::default()));
        // Init is among them, since a traced process waits for it.
        let folders = processes
            .iter()
            .chain(&[1])
            .filter_map(|pid| fs::read_dir(format!("/proc/{pid}/task")).ok());
        let threads = folders.flatten().flatten().map(|thread| thread.path());
        let threads: HashMap<_, _> =
            threads.filter_map(|path| Times::of(&path).map(|it| (path, it))).collect();
        let (mut waited, mut has_run) = (Duration::ZERO, false);
        for (path, times) in &threads {
            let spent = times.since(self.threads.get(path).copied().unwrap_or_default());
            has_run |= !spent.ran.is_zero() && !path.starts_with("/proc/1");
            total.ran += spent.ran;
            waited += spent.waited;
        }
        let gap = now - last;
        let were_stopped =
            !has_run && !processes.is_empty() && processes.iter().all(|pid| is_stopped(*pid));
        total.waited += match self.had_processes {
            true if were_stopped => gap.max(waited),
            true if gap > OVERDUE => (gap - PERIOD).max(waited),
            _ => waited,
        };
        (self.threads, self.had_processes) = (threads, !processes.is_empty());
        if self.samples.len() == MOST_SAMPLES {
            self.samples.pop_front();
        }
        self.samples.push_back((now, total));
        (now, total)
    }

    /// No sample is taken while nothing runs, so the next one is not late.
    pub fn resume(&mut self) {
        self.had_processes = false;
        self.sample();
    }
}

fn is_stopped(pid: Pid) -> bool {
    let stat = sys::proc_file(pid, "stat").unwrap_or_default();
    stat.rsplit_once(") ").is_some_and(|(_, fields)| fields.starts_with(['T', 't']))
}
