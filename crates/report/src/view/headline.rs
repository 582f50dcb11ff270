//! The grade, and all that must be shown wherever it is.

use std::fmt;

use verdict_method::{Grade, Score, Severity};

use super::{Depth, Text};
use crate::Report;
use crate::words::count;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Good,
    Doubtful,
    Bad,
    Aside,
    Plain,
}

impl Tone {
    pub fn of_grade(grade: Grade) -> Self {
        match grade {
            Grade::A | Grade::B => Self::Good,
            Grade::C | Grade::D => Self::Doubtful,
            Grade::F => Self::Bad,
        }
    }

    pub fn of_severity(severity: Severity) -> Self {
        match severity {
            Severity::High => Self::Bad,
            Severity::Medium => Self::Doubtful,
            Severity::Low | Severity::Info => Self::Aside,
        }
    }
}

/// A letter and its number, which are only ever shown together: `A 98.1`.
#[derive(Debug, Clone, Copy)]
pub struct Mark {
    pub letter: Grade,
    pub number: f64,
}

impl Mark {
    pub fn of(score: &Score) -> Self {
        Self { letter: score.grade, number: score.composite }
    }

    /// `Grade A 98.1` or `No grade`.
    pub fn phrase(mark: Option<Self>) -> (Tone, String) {
        let Some(mark) = mark else { return (Tone::Doubtful, "No grade".to_owned()) };
        (Tone::of_grade(mark.letter), format!("Grade {mark}"))
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {:.1}", self.letter, self.number)
    }
}

pub struct Headline {
    pub target: Text,
    pub mark: Option<Mark>,
    pub tone: Tone,
    pub is_provisional: bool,
    /// `Grade A 98.1 (provisional)`.
    pub grade: String,
    /// "security not tested", the coverage and the confidence.
    pub qualifiers: Vec<(Tone, String)>,
    pub reason: Text,
    pub warning: Option<Text>,
}

impl Headline {
    pub fn new(report: &Report) -> Self {
        let mark = report.score.as_ref().map(Mark::of);
        let (tone, mut grade) = Mark::phrase(mark);
        if report.coverage.provisional {
            grade += " (provisional)";
        }
        let coverage = match report.coverage.total {
            0 => "no tools judged".to_owned(),
            total => {
                format!("{} of {} judged", report.coverage.judged, count(total, report.item_noun()))
            }
        };
        let verified = report.coverage.verified.filter(|_| report.coverage.judged > 0);
        let qualifiers = [
            report.caveat().map(|caveat| (Tone::Doubtful, caveat.to_owned())),
            report.security_untested().then(|| (Tone::Doubtful, "security not tested".to_owned())),
            report.subject.withdrawal.as_ref().map(|it| (Tone::Doubtful, it.label().to_owned())),
            Some((Tone::Plain, coverage)),
            verified.map(|verified| (Tone::Plain, format!("{verified} verified"))),
            report.score.as_ref().map(|s| (Tone::Plain, format!("confidence {:.2}", s.confidence))),
        ];
        let target = match report.subject.target.trim_start_matches("-- ") {
            "" => report.subject.purl.as_deref().unwrap_or("an unnamed server"),
            target => target,
        };
        Self {
            target: Depth::Brief.text(target),
            mark,
            tone,
            is_provisional: report.coverage.provisional,
            grade,
            qualifiers: qualifiers.into_iter().flatten().collect(),
            reason: Depth::Brief.text(&report.reason),
            warning: report.warning.as_deref().map(|warning| Depth::Brief.text(warning)),
        }
    }

    /// The grade with its qualifiers. It holds none of a server's text.
    pub fn line(&self) -> String {
        let qualifiers = self.qualifiers.iter().map(|(_, text)| format!(" · {text}"));
        qualifiers.fold(self.grade.clone(), |line, qualifier| line + &qualifier)
    }

    /// The line, the reason and any warning.
    pub fn paragraph(&self) -> String {
        let warning = self.warning.as_ref().map(|warning| format!(" Warning: {warning}"));
        format!("{}. {}{}", self.line(), self.reason, warning.unwrap_or_default())
    }
}
