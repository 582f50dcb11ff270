//! This process's responses, by the first digit of their status.

use std::sync::atomic::{AtomicU64, Ordering};

use axum::http::StatusCode;

#[derive(Default)]
pub struct Counts([AtomicU64; 6]);

impl Counts {
    pub fn add(&self, status: StatusCode) {
        self.0[usize::from(status.as_u16() / 100).min(5)].fetch_add(1, Ordering::Relaxed);
    }

    pub fn of(&self, class: usize) -> u64 {
        self.0[class].load(Ordering::Relaxed)
    }
}
