//! The registry's only source of time.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use jiff::{SignedDuration, Timestamp};

/// Clones share one time.
#[derive(Debug, Clone, Default)]
pub struct Clock {
    stopped_at: Option<Timestamp>,
    ahead_ms: Arc<AtomicI64>,
}

impl Clock {
    /// A clock that moves only when it is advanced. The default follows the system's.
    pub fn stopped_at(time: Timestamp) -> Self {
        Self { stopped_at: Some(time), ..Self::default() }
    }

    pub fn advance(&self, by: SignedDuration) {
        self.ahead_ms.fetch_add(by.as_millis() as i64, Ordering::Relaxed);
    }

    /// In whole seconds, as every public time is.
    pub fn now(&self) -> Timestamp {
        let base = self.stopped_at.unwrap_or_else(Timestamp::now).as_millisecond();
        let seconds = (base + self.ahead_ms.load(Ordering::Relaxed)) / 1000;
        Timestamp::from_second(seconds).unwrap_or(Timestamp::MAX)
    }
}

pub(crate) const fn days(count: u32) -> SignedDuration {
    SignedDuration::from_hours(24 * count as i64)
}

pub(crate) fn from_stored(milliseconds: i64) -> Timestamp {
    Timestamp::from_millisecond(milliseconds).unwrap_or_default()
}
