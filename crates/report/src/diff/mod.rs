//! What changed between two reports, and whether any of it is a regression.

mod change;
mod clients;
mod items;
mod measures;
mod security;
mod show;

use serde::Serialize;
use verdict_method::Score;

pub use self::change::{Change, Effect, Kind};
pub use self::items::{definition_changes, instructions_change};
use crate::view::Headline;
use crate::{Coverage, Report, Suite};

pub const FORMAT: &str = "mcp-verdict.diff.v1";

#[derive(Serialize)]
pub struct Diff {
    pub format: &'static str,
    /// True when any change is one.
    pub regression: bool,
    pub old: Side,
    pub new: Side,
    /// Regressions first, improvements last.
    pub changes: Vec<Change>,
    /// What limits the comparison.
    pub remarks: Vec<String>,
}

#[derive(Serialize)]
pub struct Side {
    pub target: String,
    /// The grade with all that qualifies it, as one line.
    pub verdict: String,
    pub score: Option<Score>,
    pub suite: Suite,
    pub coverage: Coverage,
    pub warning: Option<String>,
    #[serde(skip)]
    headline: Headline,
}

impl Diff {
    pub fn new(old: &Report, new: &Report) -> Self {
        // A server that never listed its tools has not lost them, nor mended what they did.
        let both_ran = has_run(old) && has_run(new);
        let mut changes = measures::changes(old, new);
        changes.extend(security::flags(old, new, both_ran));
        if both_ran {
            changes.extend(items::changes(old, new));
            changes.extend(security::reach(old, new));
            changes.extend(clients::changes(old, new));
        }
        changes.sort_by_key(|change| (change.effect, change.kind));

        let seed = |report: &Report| report.evaluations.first().map(|evaluation| evaluation.seed);
        let outcomes_differ = changes.iter().any(|change| {
            change.kind == Kind::Tool && !change.old.is_null() && !change.new.is_null()
        });
        let remarks = [
            (
                old.subject.identity() != new.subject.identity(),
                "The reports name different servers.",
            ),
            (
                old.suite != new.suite,
                "The suites differ, so a change may come from the tests and not from the server.",
            ),
            (
                !crate::Basis::counts(old.basis, new.basis),
                "The bases differ, so the server did not talk to the same thing.",
            ),
            (!both_ran, "Tools and reach are not compared, since one report lists no tools."),
            (
                outcomes_differ && seed(old) != seed(new),
                "The seeds differ, so the input did too. The same --seed makes a closer comparison.",
            ),
        ];
        Self {
            format: FORMAT,
            regression: changes.iter().any(|change| change.effect == Effect::Regression),
            old: Side::new(old),
            new: Side::new(new),
            changes,
            remarks: remarks
                .iter()
                .filter(|(applies, _)| *applies)
                .map(|r| r.1.to_owned())
                .collect(),
        }
    }
}

impl Diff {
    /// As [`Self::new`], but whatever widens what the server can do or say to a model is a regression.
    pub fn strict(old: &Report, new: &Report) -> Self {
        let mut diff = Self::new(old, new);
        for change in diff.changes.iter_mut().filter(|change| change.widens()) {
            change.effect = Effect::Regression;
            diff.regression = true;
        }
        diff.changes.sort_by_key(|change| (change.effect, change.kind));
        diff
    }
}

fn has_run(report: &Report) -> bool {
    report.coverage.total > 0 || report.evaluations.iter().all(|e| e.obstacle.is_none())
}

impl Side {
    fn new(report: &Report) -> Self {
        let headline = Headline::new(report);
        Self {
            target: report.subject.target.clone(),
            verdict: headline.line(),
            score: report.score.clone(),
            suite: report.suite,
            coverage: report.coverage,
            warning: report.warning.clone(),
            headline,
        }
    }
}
