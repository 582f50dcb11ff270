//! How a report fares against `--min-grade` and `--fail-on`.

use verdict_method::Grade;

use super::headline::Mark;
use crate::Report;
use crate::words::count;

#[derive(Debug, Clone)]
pub struct Gate {
    pub is_met: bool,
    pub sentence: String,
    /// True when it fails under `--fail-on broken`, and not merely for want of a grade.
    pub found_broken: bool,
}

impl Gate {
    pub fn new(report: &Report, min_grade: Grade) -> Self {
        let is_met = report.meets(min_grade);
        let outcome = match &report.score {
            _ if is_met => "met".to_owned(),
            _ if report.has_high_flag() => "not met: a high flag is unresolved".to_owned(),
            Some(score) => format!("not met: the grade is {}", Mark::of(score)),
            None => "not met: there is no grade".to_owned(),
        };
        Self {
            is_met,
            sentence: format!("--min-grade {min_grade} is {outcome}"),
            found_broken: false,
        }
    }

    /// `--fail-on broken`. A server that does not run has no tool that works, and one with no grade
    /// was not tested enough to pass.
    pub fn nothing_broken(report: &Report) -> Self {
        let broken = report.broken().len();
        let found_broken = broken > 0 || report.never_started();
        let is_met = !found_broken && report.score.is_some();
        let outcome = match broken {
            _ if is_met => "met".to_owned(),
            0 if found_broken => "not met: the server does not run".to_owned(),
            0 => "not met: there is no grade".to_owned(),
            _ => {
                let verb = if broken == 1 { "is" } else { "are" };
                format!("not met: {} {verb} broken", count(broken, report.item_noun()))
            }
        };
        Self { is_met, sentence: format!("--fail-on broken is {outcome}"), found_broken }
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
