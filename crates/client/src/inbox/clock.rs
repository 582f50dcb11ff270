//! When a call's time is up: later, if the server reports progress or the machine holds it up.

use std::time::{Duration, Instant};

use crate::PROGRESS_LIMIT;

/// How much of the last while the server was held up.
pub(crate) type Delay = Box<dyn Fn(Duration) -> Duration + Send + Sync>;

/// Of one call, burst or list.
#[derive(Clone, Copy)]
pub(crate) struct Clock {
    began: Instant,
    timeout: Duration,
    pub progressed_at: Option<Instant>,
}

impl Default for Clock {
    fn default() -> Self {
        Self::start(Duration::ZERO)
    }
}

impl Clock {
    pub fn start(timeout: Duration) -> Self {
        Self { began: Instant::now(), timeout, progressed_at: None }
    }

    pub fn is_progressing(self) -> bool {
        self.progressed_at.is_some_and(|at| at.elapsed() < self.timeout)
    }

    pub fn extended(self, deadline: Instant, delay: Option<&Delay>) -> Instant {
        let limit = self.began + self.timeout * PROGRESS_LIMIT;
        let renewed = self.progressed_at.map(|at| limit.min(at + self.timeout));
        let deadline = deadline.max(renewed.unwrap_or(deadline));
        // A server can stop itself, so this too has an end.
        let longest = self.timeout * 10 + Duration::from_mins(1);
        let delay = delay.filter(|_| deadline <= Instant::now());
        deadline + delay.map_or(Duration::ZERO, |delay| delay(self.began.elapsed()).min(longest))
    }
}
