//! The time that one evaluation may take, which its phases share.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// A kind of work. Each is given up once its share of the time has passed, so the later ones get their turn.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Work {
    Examples,
    MeasuringAgain,
    Exploring,
    Verifying,
    Confirming,
    Measuring,
    Probing,
    Anything,
}

pub(crate) struct Budget {
    began: Instant,
    whole: Duration,
    delay_micros: AtomicU64,
}

impl Budget {
    pub fn of(whole: Duration) -> Self {
        Self { began: Instant::now(), whole, delay_micros: AtomicU64::new(0) }
    }

    pub fn elapsed(&self) -> Duration {
        self.began.elapsed()
    }

    /// Time in which the server waited for a processor, or was stopped.
    pub fn add_delay(&self, delay: Duration) {
        self.delay_micros.fetch_add(delay.as_micros() as u64, Relaxed);
    }

    pub fn delay(&self) -> Duration {
        Duration::from_micros(self.delay_micros.load(Relaxed)).min(self.elapsed())
    }

    /// Without the delays, up to as much again as the whole.
    pub fn spent(&self) -> Duration {
        self.elapsed().saturating_sub(self.delay().min(self.whole))
    }

    pub fn is_too_late_for(&self, work: Work) -> bool {
        let share = match work {
            Work::Examples => 0.2,
            Work::MeasuringAgain => 0.5,
            Work::Exploring => 0.6,
            Work::Verifying => 0.7,
            Work::Confirming => 0.8,
            Work::Measuring => 0.85,
            Work::Probing => 0.95,
            Work::Anything => 1.0,
        };
        self.spent() >= self.whole.mul_f64(share)
    }
}
