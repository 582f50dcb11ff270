//! The time that one evaluation may take, which its phases share.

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
}

impl Budget {
    pub fn of(whole: Duration) -> Self {
        Self { began: Instant::now(), whole }
    }

    pub fn spent(&self) -> Duration {
        self.began.elapsed()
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
