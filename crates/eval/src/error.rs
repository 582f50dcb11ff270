//! Why a check gave no report at all.

use verdict_client::EndpointError;
use verdict_provision::install::InstallError;
use verdict_record::Stop;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// What the user asked for cannot be done as asked.
    #[error("{message}")]
    Input { message: String, hint: Option<String> },
    /// Our own or this machine's fault, which must never become a server's score.
    #[error("{message}")]
    Machine { message: String, hint: Option<String> },
}

impl From<InstallError> for Error {
    fn from(error: InstallError) -> Self {
        let (message, hint) = (error.to_string(), error.hint().map(str::to_owned));
        match error {
            InstallError::Input { .. } => Self::Input { message, hint },
            _ => Self::Machine { message, hint },
        }
    }
}

impl From<EndpointError> for Error {
    fn from(error: EndpointError) -> Self {
        let message = error.to_string();
        match error {
            EndpointError::Url | EndpointError::Header => Self::Input { message, hint: None },
            EndpointError::Machine(_) => Self::Machine {
                message,
                hint: Some("check SSL_CERT_FILE, SSL_CERT_DIR and the proxy variables".to_owned()),
            },
        }
    }
}

impl From<verdict_sandbox::Error> for Error {
    fn from(error: verdict_sandbox::Error) -> Self {
        InstallError::from(error).into()
    }
}

/// Why a server could not be brought up.
#[derive(Debug)]
pub(crate) enum Halt {
    Ours(Error),
    Stopped(Box<Stop>),
}

impl<E: Into<Error>> From<E> for Halt {
    fn from(error: E) -> Self {
        Self::Ours(error.into())
    }
}
