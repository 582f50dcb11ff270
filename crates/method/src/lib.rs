//! The scoring method: outcomes, times and severities in, a score out.
//!
//! Nothing here can see a name, a clock or the outside world, so nothing but
//! the measurements can move a score.

mod community;
mod grade;
mod measures;
pub mod rules;
mod score;

pub use community::Camps;
pub use grade::Grade;
pub use measures::*;
pub use score::*;
