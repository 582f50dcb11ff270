//! Each item's outcome, from the scenarios that explored it.

mod attempt;
mod canned;
mod confirm;
mod findings;
mod items;
mod ledger;
mod stand_in;
mod stops;
mod undeclared;

pub use self::attempt::{Tried, attempt, call_and_verify};
pub use self::confirm::{Retried, retry};
pub use self::findings::{Findings, Suspect};
pub(crate) use self::items::{items, notes};
pub use self::ledger::Ledger;
pub(crate) use self::stand_in::basis_without_stand_in;
pub use self::stops::is_stopped;
