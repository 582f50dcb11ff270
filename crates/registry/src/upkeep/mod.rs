//! Staying current: new servers, new versions, reruns, stale marks, and the clock's other chores.

mod backlog;
pub mod chores;
pub mod operator;
pub mod options;
pub mod releases;
pub mod schedule;
mod sweep;
pub mod sync;
