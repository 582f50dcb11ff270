//! Why a check gave no report at all.

use verdict_report::Obstacle;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// What the user asked for cannot be done as asked.
    #[error("{message}")]
    Input { message: String, hint: Option<String> },
    /// Our own or this machine's fault, which must never become a server's score.
    #[error("{message}")]
    Machine { message: String, hint: Option<String> },
}

impl From<verdict_sandbox::Error> for Error {
    fn from(error: verdict_sandbox::Error) -> Self {
        match error {
            verdict_sandbox::Error::Unavailable { cause, fix } => Self::Machine {
                message: format!("there is no sandbox here: {cause}"),
                hint: Some(fix),
            },
            other => Self::Machine {
                message: format!("the sandbox failed: {other}"),
                hint: Some("`mcp-verdict doctor` checks this machine".to_owned()),
            },
        }
    }
}

/// Why a server could not be brought up.
#[derive(Debug)]
pub(crate) enum Halt {
    Ours(Error),
    Obstacle(Box<Obstacle>),
}

impl<E: Into<Error>> From<E> for Halt {
    fn from(error: E) -> Self {
        Self::Ours(error.into())
    }
}
