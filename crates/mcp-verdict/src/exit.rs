//! How a command ends: its exit code, and the message when it could not do its job.

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

use verdict_eval::target::TargetError;
use verdict_report::{Grade, Report};

use crate::message::{Label, tell};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    BelowGate = 1,
    BadInput = 2,
    NoGrade = 3,
    OurFault = 4,
}

impl Exit {
    pub fn of(report: &Report, min_grade: Option<Grade>) -> Self {
        let fails_gate = min_grade.is_some_and(|grade| !report.meets(grade));
        match report.score {
            _ if fails_gate && report.has_high_flag() => Self::BelowGate,
            None => Self::NoGrade,
            Some(_) if fails_gate => Self::BelowGate,
            Some(_) => Self::Success,
        }
    }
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn exit(functional: Option<&str>, severity: &str, min_grade: Option<Grade>) -> Exit {
        let flag = json!({"check": "any", "severity": severity, "resolved": false, "tools": []});
        let evaluation = serde_json::from_value(json!({"functional": functional, "flags": [flag]}));
        let evaluations = vec![evaluation.unwrap()];
        let report =
            Report::new(Default::default(), Default::default(), evaluations, Default::default());
        Exit::of(&report, min_grade)
    }

    #[test]
    fn any_grade_succeeds_without_a_gate() {
        assert_eq!(exit(Some("fail"), "high", None), Exit::Success);
        assert_eq!(exit(None, "high", None), Exit::NoGrade);
    }

    #[test]
    fn a_gate_tells_a_low_grade_from_no_grade() {
        assert_eq!(exit(Some("pass"), "info", Some(Grade::C)), Exit::Success);
        assert_eq!(exit(Some("pass"), "info", Some(Grade::B)), Exit::BelowGate);
        assert_eq!(exit(None, "info", Some(Grade::F)), Exit::NoGrade);
    }

    #[test]
    fn a_high_flag_fails_any_gate_with_or_without_a_grade() {
        assert_eq!(exit(Some("pass"), "high", Some(Grade::F)), Exit::BelowGate);
        assert_eq!(exit(None, "high", Some(Grade::F)), Exit::BelowGate);
    }
}
