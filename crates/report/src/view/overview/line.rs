//! What is said of one server among several.

use super::facts::facts;
use super::risk::Risk;
use crate::Report;
use crate::view::headline::{Mark, Tone};
use crate::words::{count, sentence, series};

pub struct Row<'a> {
    pub name: &'a str,
    pub target: &'a str,
    /// Each place where it is configured.
    pub sources: Vec<String>,
    pub standing: Standing<'a>,
    /// The registry whose result stands in for a run.
    pub published_by: Option<&'a str>,
}

#[derive(Clone, Copy)]
pub enum Standing<'a> {
    Listed,
    Disabled,
    NotRun(&'a str),
    Evaluated(&'a Report),
}

/// A row, with what is known of its entries.
#[non_exhaustive]
pub struct Line<'a> {
    pub row: Row<'a>,
    pub risks: Vec<Risk>,
    /// Where what was tested differs from what the user runs, each a clause.
    pub differences: Vec<String>,
    /// Why it is not as it was approved, each a sentence.
    pub unapproved: Vec<String>,
    /// The file that SARIF's alerts are attached to.
    pub location: String,
}

impl<'a> Line<'a> {
    pub fn new(row: Row<'a>) -> Self {
        let (risks, differences, unapproved, location) = Default::default();
        Self { row, risks, differences, unapproved, location }
    }

    pub(crate) fn report(&self) -> Option<&'a Report> {
        if let Standing::Evaluated(report) = self.row.standing { Some(report) } else { None }
    }

    pub(crate) fn target(&self) -> &'a str {
        self.report().map_or(self.row.target, |report| &report.subject.target)
    }

    pub(crate) fn grade(&self) -> (Tone, String) {
        match self.row.standing {
            Standing::Evaluated(report) => {
                let (tone, text) = Mark::phrase(report.score.as_ref().map(Mark::of));
                (tone, text.trim_start_matches("Grade ").to_owned())
            }
            Standing::Disabled => (Tone::Plain, "Disabled".to_owned()),
            Standing::Listed | Standing::NotRun(_) => (Tone::Doubtful, "Not run".to_owned()),
        }
    }

    /// How many tools were judged, and how many verified.
    pub(crate) fn cover(&self) -> [String; 2] {
        let Some(Report { coverage, .. }) = self.report() else { return Default::default() };
        let verified = coverage.verified.map_or("-".to_owned(), |number| number.to_string());
        [format!("{}/{}", coverage.judged, coverage.total), verified]
    }

    /// The gravest first. None is yet safe to show.
    pub(crate) fn remarks(&self) -> Vec<(Tone, String)> {
        let unapproved = self.unapproved.iter().map(|why| format!("not approved: {why}"));
        let warning = self.report().and_then(|it| it.warning.as_ref());
        let grave = unapproved.chain(warning.map(|text| format!("warning: {text}")));
        let risks =
            self.risks.iter().map(|it| format!("risk[{}]: {} {}", it.id(), it.message, it.remedy));
        let mut plain = match self.row.standing {
            Standing::Listed => Vec::new(),
            Standing::Disabled => vec!["The client has it switched off.".to_owned()],
            Standing::NotRun(reason) => vec![sentence(&format!("Not run: {reason}"))],
            Standing::Evaluated(report) => self.findings(report),
        };
        plain.extend(self.row.sources.iter().map(|source| format!("in {source}")));
        let toned = |tone| move |text| (tone, text);
        grave
            .map(toned(Tone::Bad))
            .chain(risks.map(toned(Tone::Doubtful)))
            .chain(plain.into_iter().map(toned(Tone::Plain)))
            .collect()
    }

    fn findings(&self, report: &Report) -> Vec<String> {
        let lead = match report.caveat() {
            Some(caveat) => format!("Provisional, {caveat}. "),
            None if report.coverage.provisional => "Provisional. ".to_owned(),
            None => String::new(),
        };
        let ungraded = report.evaluations.last().filter(|_| report.score.is_none());
        let day = report.created_at.strftime("%Y-%m-%d");
        let remarks = [
            Some(format!("{lead}{}", report.reason)),
            facts(report),
            ungraded.and_then(|it| it.apis.summary()),
            (!self.differences.is_empty())
                .then(|| format!("Unlike yours, it ran {}.", series(&self.differences))),
            self.row
                .published_by
                .map(|registry| format!("Not run here: published by {registry}, tested on {day}.")),
        ];
        remarks.into_iter().flatten().collect()
    }
}

pub(crate) fn tally(lines: &[Line]) -> String {
    let label = |line: &Line| match line.row.standing {
        Standing::Evaluated(report) if report.score.is_some() => "graded",
        Standing::Evaluated(_) => "with no grade",
        Standing::Listed => "to check",
        Standing::NotRun(_) => "not run",
        Standing::Disabled => "disabled",
    };
    let part = |kind| {
        let number = lines.iter().filter(|line| label(line) == kind).count();
        (number > 0).then(|| format!("{number} {kind}"))
    };
    let kinds = ["graded", "with no grade", "to check", "not run", "disabled"];
    let parts: Vec<_> = kinds.into_iter().filter_map(part).collect();
    let risks = match lines.iter().map(|line| line.risks.len()).sum() {
        0 => String::new(),
        risks => format!(" Their entries have {}, which no grade includes.", count(risks, "risk")),
    };
    format!("{}: {}.{risks}", count(lines.len(), "server"), series(&parts))
}
