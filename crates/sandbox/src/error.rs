use std::io;

use serde::{Deserialize, Serialize};

/// A failure of the sandbox or of a request to it. None is the confined program's fault.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
pub enum Error {
    #[error("the sandbox cannot run here: {cause}")]
    Unavailable { cause: String, fix: String },
    #[error("the program `{program}` was not found in the sandbox")]
    ProgramNotFound { program: String },
    #[error("the sandbox was given a bad setting: {cause}")]
    InvalidSpec { cause: String },
    #[error("the sandbox could not {action}: {cause}")]
    Failed { action: String, cause: String },
    #[error("the sandbox failed its own test: {cause}")]
    SelfTest { cause: String },
}

impl Error {
    /// For `map_err`: names what was being done.
    pub(crate) fn during(action: impl Into<String>) -> impl FnOnce(io::Error) -> Error {
        move |error| Error::Failed { action: action.into(), cause: error.to_string() }
    }
}
