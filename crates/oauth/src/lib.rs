//! Signs in to a remote MCP server as the specification gives it: discovery, PKCE, a redirect to
//! loopback, client registration and refresh. Every call blocks.

mod discovery;
mod error;
mod grant;
mod redirect;
mod sign_in;
mod store;
mod web;

pub use discovery::faults_in_discovery;
pub use error::Error;
pub use grant::Grant;
pub use sign_in::{Identity, sign_in};
pub use store::Store;
pub use url::Url;
