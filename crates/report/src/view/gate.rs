//! How a report fares against `--min-grade`, `--fail-on` and `--client`.

use verdict_method::Grade;

use super::fields::Depth;
use super::headline::Mark;
use crate::words::count;
use crate::{Basis, Client, Report};

#[derive(Debug, Clone)]
pub struct Gate {
    pub is_met: bool,
    pub sentence: String,
    /// True when it fails under `--fail-on broken` or `--client`, and not merely for want of a grade.
    pub found_broken: bool,
}

impl Gate {
    pub fn new(report: &Report, min_grade: Grade) -> Self {
        Self::accepting(report, min_grade, &[])
    }

    /// As `new`, when a grade on one of these bases counts too.
    pub fn accepting(report: &Report, min_grade: Grade, accepted: &[Basis]) -> Self {
        let is_met = report.is_accepted(accepted) && report.reaches(min_grade);
        let outcome = match &report.score {
            _ if is_met => "met".to_owned(),
            _ if report.has_high_flag() => "not met: a high flag is unresolved".to_owned(),
            Some(score) if report.is_accepted(accepted) => {
                format!("not met: the grade is {}", Mark::of(score))
            }
            _ => for_want_of_a_grade(report),
        };
        Self {
            is_met,
            sentence: format!("--min-grade {min_grade} is {outcome}"),
            found_broken: false,
        }
    }

    /// `--fail-on broken`. A server that does not run has no tool that works, and one with no grade
    /// was not tested enough to pass.
    pub fn nothing_broken(report: &Report, accepted: &[Basis]) -> Self {
        let broken = report.broken().len();
        let found_broken = broken > 0 || report.never_started();
        let is_met = !found_broken && report.is_accepted(accepted);
        let outcome = match broken {
            _ if is_met => "met".to_owned(),
            0 if found_broken => "not met: the server does not run".to_owned(),
            0 => for_want_of_a_grade(report),
            _ => {
                let verb = if broken == 1 { "is" } else { "are" };
                format!("not met: {} {verb} broken", count(broken, report.item_noun()))
            }
        };
        Self { is_met, sentence: format!("--fail-on broken is {outcome}"), found_broken }
    }

    /// `--client`, which needs a list of tools and no grade.
    pub fn for_client(report: &Report, client: Client) -> Self {
        let refused =
            report.client_fit().map(|it| Depth::Brief.names(it.objected_to(client, true)));
        let (is_met, found_broken, outcome) = match refused {
            Some(refused) if refused.is_empty() => (true, false, "met".to_owned()),
            Some(refused) => (false, true, format!("not met: {client} refuses {refused}")),
            None if report.never_started() => {
                (false, true, "not met: the server does not run".to_owned())
            }
            None => (false, false, "not met: no tools were held to the clients' rules".to_owned()),
        };
        Self { is_met, sentence: format!("--client {} is {outcome}", client.id()), found_broken }
    }

    /// The gate that is met when both are.
    pub fn and(self, other: Self) -> Self {
        Self {
            is_met: self.is_met && other.is_met,
            sentence: format!("{}; {}", self.sentence, other.sentence),
            found_broken: self.found_broken || other.found_broken,
        }
    }
}

fn for_want_of_a_grade(report: &Report) -> String {
    match report.caveat().zip(report.basis) {
        Some((caveat, basis)) => {
            format!("not met: the grade is {caveat}, and counts only with --accept {basis}")
        }
        None => "not met: there is no grade".to_owned(),
    }
}
