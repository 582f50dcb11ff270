//! The versioned report: evidence, findings and their renderings.

mod evaluation;
mod evidence;
mod finding;
mod report;

pub use evaluation::*;
pub use evidence::*;
pub use finding::*;
pub use report::*;
pub use verdict_method::{Functional, Grade, Outcome, Score, Severity};
