//! Tools that wrap a web API: holding them to its description, and seeing how they take its failures.

mod contract;
mod failures;
mod uses;

pub use self::contract::{Standing, hold_to_contract};
pub(crate) use self::failures::notes;
pub(crate) use self::uses::uses;
