//! Reading from other services, another registry among them.

pub(crate) mod directory;
mod service;

pub(crate) use service::{Fetched, client_builder, root_cause};
pub use service::{JSON, Service, is_web};
