//! What a report must meet for a command to succeed.

use clap::ValueEnum;
use verdict_report::{Basis, Client, Gate, Grade, Report};

use crate::exit::Exit;

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum FailOn {
    Broken,
}

#[derive(Debug, Clone, clap::Args)]
pub struct Accept {
    /// Let a grade on this basis pass a gate: stand-in or live-read-only; repeatable
    #[arg(long = "accept", value_name = "BASIS", value_delimiter = ',')]
    pub bases: Vec<Basis>,
}

#[derive(Debug, Clone, clap::Args)]
pub struct Clients {
    /// Exit with 1 if this client would refuse the server or a tool: claude, claude-code, openai, codex, gemini, vscode or cursor; repeatable
    #[arg(long = "client", value_name = "NAME", value_delimiter = ',')]
    pub clients: Vec<Client>,
}

#[derive(Debug, Clone, Copy)]
pub struct Demands<'a> {
    pub clients: &'a [Client],
    pub accepted: &'a [Basis],
    pub min_grade: Option<Grade>,
    pub fail_on: Option<FailOn>,
}

impl Demands<'_> {
    /// `None` when nothing is demanded.
    pub fn gate(self, report: &Report) -> Option<Gate> {
        let by_grade = self.min_grade.map(|grade| Gate::accepting(report, grade, self.accepted));
        let by_tools =
            self.fail_on.map(|FailOn::Broken| Gate::nothing_broken(report, self.accepted));
        let by_clients = self.clients.iter().map(|client| Gate::for_client(report, *client));
        by_grade.into_iter().chain(by_tools).chain(by_clients).reduce(Gate::and)
    }

    pub fn exit(self, report: &Report) -> Exit {
        let Some(gate) = self.gate(report) else {
            return if report.score.is_some() { Exit::Success } else { Exit::NoGrade };
        };
        match () {
            () if gate.is_met => Exit::Success,
            () if gate.found_broken || (self.min_grade.is_some() && report.has_high_flag()) => {
                Exit::BelowGate
            }
            () if self.min_grade.is_some_and(|it| {
                report.is_accepted(self.accepted)
                    && !Gate::accepting(report, it, self.accepted).is_met
            }) =>
            {
                Exit::BelowGate
            }
            () => Exit::NoGrade,
        }
    }

    /// As they were typed. `None` when nothing is demanded.
    pub fn flags(self) -> Option<String> {
        let by_grade = self.min_grade.map(|grade| format!("--min-grade {grade}"));
        let by_tools = self.fail_on.map(|FailOn::Broken| "--fail-on broken".to_owned());
        let by_clients = self.clients.iter().map(|client| format!("--client {}", client.id()));
        by_grade
            .into_iter()
            .chain(by_tools)
            .chain(by_clients)
            .reduce(|first, second| format!("{first} {second}"))
    }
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
        Demands { min_grade, fail_on: None, accepted: &[], clients: &[] }.exit(&report)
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
