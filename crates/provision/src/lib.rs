//! A target and its world, ready to start: the install, the sandbox's contents and the launch.
#![doc(hidden)]

pub mod environment;
pub mod install;
pub mod launch;
pub mod samples;
pub mod secrets;
pub mod settings;
pub mod target;
mod world;

pub use world::{Watch, World};
