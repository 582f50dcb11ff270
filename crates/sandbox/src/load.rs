//! How long threads were kept from a processor, as the kernel counts it.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

/// Of one thread, since it began.
#[derive(Clone, Copy, Default)]
pub(crate) struct Times {
    pub ran: Duration,
    /// It was ready to run, and had no processor.
    pub waited: Duration,
}

impl Times {
    /// `thread` is its folder in `/proc`.
    pub fn of(thread: &Path) -> Option<Self> {
        let text = fs::read_to_string(thread.join("schedstat")).ok()?;
        let mut times = text.split(' ').map(|field| field.parse().ok().map(Duration::from_nanos));
        Some(Self { ran: times.next()??, waited: times.next()?? })
    }

    pub fn since(self, earlier: Self) -> Self {
        Self {
            ran: self.ran.saturating_sub(earlier.ran),
            waited: self.waited.saturating_sub(earlier.waited),
        }
    }
}

/// How many times as long work takes now as on an idle machine. It works for 10 ms to find out.
#[doc(hidden)]
pub fn slowdown() -> f64 {
    const WORK: Duration = Duration::from_millis(10);
    const LONGEST: Duration = Duration::from_secs(5);
    let now = || Times::of(Path::new("/proc/thread-self"));
    let (began, Some(before)) = (Instant::now(), now()) else { return 1.0 };
    let mut spent = Times::default();
    while spent.ran < WORK && began.elapsed() < LONGEST {
        spent = now().unwrap_or(before).since(before);
    }
    1.0 + spent.waited.div_duration_f64(spent.ran.max(WORK))
}
