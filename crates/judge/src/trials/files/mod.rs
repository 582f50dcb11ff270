//! Oracles for tools that work on files. We own the workspace, so we know the answers.

pub mod cells;
pub mod documents;
pub mod editing;
pub mod finding;
pub mod listing;
pub mod moving;
pub mod reading;
pub mod rehearsal;
pub mod sizes;
pub mod styles;
pub mod writing;
