//! Installs with the real npm and uv, from a stand-in registry on loopback.

pub mod cache;
pub mod local;
pub mod npm;
pub mod pypi;
mod registry;
pub mod user;
