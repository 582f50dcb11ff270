//! A target and its world, ready to start: the install, the sandbox's contents and the launch.
#![doc(hidden)]

pub mod apis;
pub mod browser;
pub mod environment;
pub mod install;
pub mod launch;
mod names;
pub mod needs;
mod provided;
pub mod samples;
pub mod secrets;
pub mod services;
pub mod settings;
mod site;
pub mod target;
mod world;

pub use provided::{Provided, service_name};
pub use world::{Watch, World};
