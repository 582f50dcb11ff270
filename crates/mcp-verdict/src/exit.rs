//! How a command ends: its exit code, and the message when it could not do its job.

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

use verdict_eval::target::TargetError;

use crate::message::{Label, tell};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    BelowGate = 1,
    BadInput = 2,
    NoGrade = 3,
    OurFault = 4,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// Why a command gave no result.
#[derive(Debug)]
pub enum Failure {
    /// The user can mend it by typing something else.
    Input { message: String, hint: Option<String> },
    /// Our own or this machine's fault.
    Machine { message: String, hint: Option<String> },
}

impl Failure {
    pub fn input(message: impl ToString) -> Self {
        Self::Input { message: message.to_string(), hint: None }
    }

    pub fn machine(message: impl ToString) -> Self {
        Self::Machine { message: message.to_string(), hint: None }
    }

    pub fn with_hint(mut self, advice: impl Into<String>) -> Self {
        let (Self::Input { hint, .. } | Self::Machine { hint, .. }) = &mut self;
        *hint = Some(advice.into());
        self
    }

    /// Tells the user, and gives the exit code.
    pub fn show(self) -> Exit {
        let (exit, message, hint) = match self {
            Self::Input { message, hint } => (Exit::BadInput, message, hint),
            Self::Machine { message, hint } => (Exit::OurFault, message, hint),
        };
        tell(Label::Error, &message);
        if let Some(hint) = hint {
            tell(Label::Help, &hint);
        }
        exit
    }
}

impl From<verdict_eval::Error> for Failure {
    fn from(error: verdict_eval::Error) -> Self {
        match error {
            verdict_eval::Error::Input { message, hint } => Self::Input { message, hint },
            verdict_eval::Error::Machine { message, hint } => Self::Machine { message, hint },
        }
    }
}

impl From<TargetError> for Failure {
    fn from(error: TargetError) -> Self {
        Self::Input { message: error.to_string(), hint: error.hint().map(str::to_owned) }
    }
}

pub fn current_folder() -> Result<PathBuf, Failure> {
    env::current_dir()
        .map_err(|error| Failure::machine(format!("cannot find the current folder: {error}")))
}
