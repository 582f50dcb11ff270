//! What a team has approved: a file that people review, and that a later audit is held to.

mod compare;
mod file;
mod observed;
mod renew;

pub use self::file::Approvals;
