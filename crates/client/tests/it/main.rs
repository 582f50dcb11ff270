#![allow(clippy::unwrap_used)]

mod calls;
mod fake;
mod frames;
mod lists;
mod memory;
mod official_clients;
mod opening;
mod properties;
mod sdks;
