//! The database as a whole.

pub mod backup;
pub mod connection;
pub mod moving;
mod open;
mod schema;
