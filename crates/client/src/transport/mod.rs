//! How frames travel. A transport sends what it is given, and passes what arrives to the inbox.

mod http;
mod interface;
mod stdio;

pub(crate) use http::Http;
pub use http::{Endpoint, EndpointError, HttpMemory};
pub(crate) use interface::Transport;
pub use interface::TransportKind;
pub(crate) use stdio::Stdio;
