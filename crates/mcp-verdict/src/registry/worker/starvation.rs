//! Notices when this machine keeps a program waiting, as it would a server under test.
//!
//! A thread asks for a little processor time each second and adds up how long it was kept from
//! it. Unlike a load average, that also sees a container's quota, a busy hypervisor and a pause.

use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::thread;
use std::time::{Duration, Instant};

const PERIOD: Duration = Duration::from_secs(1);
const WORK: Duration = Duration::from_millis(10);
/// Two readings of the clock that are further apart were interrupted.
const GAP: Duration = Duration::from_micros(200);
const SAMPLES: usize = 5;

#[derive(Clone)]
pub struct Watch(Arc<Mutex<Seen>>);

struct Seen {
    /// The waiting that is allowed over all the samples.
    allowed: Duration,
    waits: [Duration; SAMPLES],
    sampled_at: Instant,
    starved_at: Option<Instant>,
}

impl Watch {
    /// Work may take up to `slowdown` times as long as on an idle machine.
    pub fn start(slowdown: u32) -> Self {
        let seen = Arc::new(Mutex::new(Seen::new(slowdown, Instant::now())));
        let watched = Arc::downgrade(&seen);
        thread::spawn(move || keep_sampling(&watched));
        Self(seen)
    }

    pub fn starved_since(&self, since: Instant) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).starved(since, Instant::now())
    }
}

impl Seen {
    fn new(slowdown: u32, now: Instant) -> Self {
        let allowed = WORK * SAMPLES as u32 * (slowdown - 1);
        Self { allowed, waits: Default::default(), sampled_at: now, starved_at: None }
    }

    fn add(&mut self, waited: Duration, now: Instant) {
        self.waits.rotate_right(1);
        (self.waits[0], self.sampled_at) = (waited, now);
        if self.waits.iter().sum::<Duration>() > self.allowed {
            self.starved_at = Some(now);
        }
    }

    /// A finding stands until the next sample, and a sample that is overdue is itself one.
    fn starved(&self, since: Instant, now: Instant) -> bool {
        self.starved_at.is_some_and(|at| at >= since.min(self.sampled_at))
            || now - self.sampled_at > PERIOD + WORK + self.allowed
    }
}

fn keep_sampling(seen: &Weak<Mutex<Seen>>) {
    let mut due = Instant::now();
    while let Some(seen) = seen.upgrade() {
        thread::sleep(due.saturating_duration_since(Instant::now()));
        let (mut worked, mut last) = (Duration::ZERO, Instant::now());
        while worked < WORK {
            let now = Instant::now();
            worked += (now - last).min(GAP);
            last = now;
        }
        let waited = (last - due).saturating_sub(WORK);
        seen.lock().unwrap_or_else(PoisonError::into_inner).add(waited, last);
        due = last + PERIOD;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(waits_ms: &[u64], began: Instant) -> Seen {
        let mut seen = Seen::new(5, began);
        for (second, ms) in (1..).zip(waits_ms) {
            seen.add(Duration::from_millis(*ms), began + second * PERIOD);
        }
        seen
    }

    #[test]
    fn a_shared_core_and_a_hiccup_are_not_starvation() {
        let began = Instant::now();
        let seen = after(&[10, 10, 120, 10, 10, 10], began);
        assert!(!seen.starved(began, seen.sampled_at));
    }

    #[test]
    fn starvation_spoils_the_evaluation_that_it_fell_in_and_no_later_one() {
        let began = Instant::now();
        let seen = after(&[90, 90, 90, 0, 0, 0, 0], began);
        assert!(seen.starved(began, seen.sampled_at));
        assert!(!seen.starved(seen.sampled_at, seen.sampled_at));
    }

    #[test]
    fn it_holds_between_samples_and_when_none_comes() {
        let began = Instant::now();
        let soon = began + 3 * PERIOD + PERIOD / 2;
        assert!(after(&[90, 90, 90], began).starved(soon, soon));
        assert!(after(&[0], began).starved(soon, soon));
    }
}
