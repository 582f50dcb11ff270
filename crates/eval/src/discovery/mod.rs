//! Finding a launch with which a server starts, or the cause when none does.

mod asked;

mod drift;
mod failure;
mod files;
mod rehearsal;
mod search;

pub(crate) use self::failure::Found;
pub(crate) use self::search::Search;
