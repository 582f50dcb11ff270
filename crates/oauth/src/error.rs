//! Why there is no token. A message may quote a server, and holds no secret.

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("it asks for no sign-in")]
    NotProtected,
    /// Something that the specification demands of the server.
    #[error("{0}")]
    Fault(String),
    #[error("{0}")]
    Refused(String),
    /// It may pass, and says nothing of the server.
    #[error("{0}")]
    Trouble(String),
}

pub(crate) type Result<T> = std::result::Result<T, Error>;
