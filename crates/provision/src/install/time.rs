//! An install's deadline, and the dates of releases.

use std::time::{Duration, Instant};

use jiff::civil::Date;

#[derive(Debug, Clone, Copy)]
pub(super) struct Deadline {
    start: Instant,
    limit: Duration,
}

impl Deadline {
    pub fn after(limit: Duration) -> Self {
        Self { start: Instant::now(), limit }
    }

    pub fn left(self) -> Duration {
        self.limit.saturating_sub(self.start.elapsed())
    }

    pub fn missed(self, doing: &str) -> String {
        format!("{doing} passed the install time limit of {:.0?} (--install-timeout)", self.limit)
    }
}

pub(super) fn end_of_day(date: Date) -> String {
    format!("{date}T23:59:59Z")
}

pub(super) fn date_of(timestamp: &str) -> Option<Date> {
    timestamp.get(..10)?.parse().ok()
}
