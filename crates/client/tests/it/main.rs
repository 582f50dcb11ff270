#![allow(clippy::unwrap_used)]

mod calls;
mod fake;
mod frames;
mod lists;
mod memory;
mod opening;
mod properties;
mod sdks;
