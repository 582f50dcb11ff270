//! What every operation works with.

pub mod cache;
mod handle;

pub use handle::Context;
