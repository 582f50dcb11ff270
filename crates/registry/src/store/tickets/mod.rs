//! The queue of tickets, in PostgreSQL, that tells workers which evaluation to ask for.

mod issue;
mod pool;
mod take;

pub use issue::{dispatch, open, role};
pub use take::Tickets;
