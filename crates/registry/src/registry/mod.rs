//! The handle through which the web layer and other crates use the layers below.

mod handle;
mod operations;
mod released;

pub use handle::Registry;
