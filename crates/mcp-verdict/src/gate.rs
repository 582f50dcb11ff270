//! What a report must meet for a command to succeed.

use clap::ValueEnum;
use verdict_report::{Gate, Grade, Report};

use crate::exit::Exit;

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum FailOn {
    Broken,
}

#[derive(Debug, Clone, Copy)]
pub struct Demands {
    pub min_grade: Option<Grade>,
    pub fail_on: Option<FailOn>,
}

impl Demands {
    /// `None` when nothing is demanded.
    pub fn gate(self, report: &Report) -> Option<Gate> {
        let by_grade = self.min_grade.map(|grade| Gate::new(report, grade));
        let by_tools = self.fail_on.map(|FailOn::Broken| Gate::nothing_broken(report));
        by_grade.into_iter().chain(by_tools).reduce(Gate::and)
    }

    pub fn exit(self, report: &Report) -> Exit {
        match self.gate(report) {
            Some(gate) if gate.found_broken => Exit::BelowGate,
            _ => Exit::of(report, self.min_grade),
        }
    }

    /// As they were typed. `None` when nothing is demanded.
    pub fn flags(self) -> Option<String> {
        let by_grade = self.min_grade.map(|grade| format!("--min-grade {grade}"));
        let by_tools = self.fail_on.map(|FailOn::Broken| "--fail-on broken".to_owned());
        by_grade.into_iter().chain(by_tools).reduce(|first, second| format!("{first} {second}"))
    }
}
