//! Bridging consensus: ratings in, agreement across camps out.
//!
//! Accounts are free, so nothing here is decided by a head count. The oldest accounts fix what
//! divides the camps, later ones are placed along that divide, a week's sign-ups share a few
//! voices, and a camp is counted oldest first. `docs/community.md` gives the reasons and the limits.
//!
//! The same input gives the same output. No score, name, clock or file is in sight.

mod divide;
mod factorise;
mod fit;
mod founders;
mod intake;
mod outcome;
mod ratings;
pub mod rules;
mod tally;

pub use fit::fit;
pub use outcome::{Fit, Outcome, Place};
pub use ratings::{Answer, Item, Rater};
