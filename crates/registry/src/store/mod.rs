//! Every SQL statement, alike on SQLite and PostgreSQL. A function that writes takes a [`Tx`].

#[macro_use]
mod macros;

pub mod setups;
pub mod vault;

pub mod backlog;
pub mod builders;
pub mod cases;
mod db;
pub mod entries;
pub mod evaluations;
pub mod expiry;
pub mod keys;
pub mod links;
pub mod log;
pub mod mail;
pub mod metrics;
pub mod notes;
pub mod promises;
pub mod published;
pub mod queue;
pub mod ratings;
pub mod reviewers;
pub mod schedule;
pub mod stances;
pub mod submissions;
pub mod sweeps;
mod throttle;
pub mod tickets;
pub mod upstream;
pub mod workers;

pub use db::backup::{backup, restore};
pub use db::connection::{Store, Tx, is_postgres, private_folder};
pub use db::moving::move_to;
pub use log::LogEntry;
pub use throttle::Throttle;
