//! Reading from other services, another registry among them.

pub(crate) mod directory;
mod service;

pub use service::{JSON, Service, is_web};
pub(crate) use service::{client_builder, root_cause};
