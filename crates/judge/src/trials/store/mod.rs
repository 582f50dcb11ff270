//! Oracles for servers that hold things: a model of what makes, shows and changes them, and its promises.

mod asking;
pub mod at_once;
pub mod choice;
pub mod count;
pub mod cursors;
pub mod filter;
pub mod getting;
pub mod idempotence;
pub mod paging;
pub mod read_back;
pub mod refusal;
pub mod removal;
pub mod restart;
pub mod search;
mod things;
pub mod update;
mod witnesses;

pub(super) use self::things::is_free;
