//! Which routes there are, and who may use each.

mod access;
mod audience;
mod table;

pub use access::{DESK_PATH, SIGN_IN_PATH, WorkerName};
pub use audience::Audience;
pub use table::{Route, Routes};
