//! Finding, for each tool, a call that works or a fault that can be proved.

mod api;
mod attempt;
mod common_failure;
mod confirm;
mod culprit;
mod examples;
mod explorer;
mod page;
mod passes;
mod verify;

pub(crate) use self::explorer::Explorer;
