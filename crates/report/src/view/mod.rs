//! What a report says, in words and in order. Every format lays out this one view, so none can
//! say something that another does not.

mod apis;
mod arithmetic;
mod calls;
mod clients;
mod fields;
mod gate;
mod headline;
mod items;
pub mod overview;
mod problems;
mod reply;
mod run;
mod touched;

pub use arithmetic::Arithmetic;
pub use fields::{Depth, Field, Fields, Section, Text, as_plain_text};
pub use gate::Gate;
pub use headline::{Headline, Mark, Tone};
pub use items::Row;
pub use problems::{Problem, Topic};
pub use run::tallies;
pub use touched::reach;

use crate::{Measured, Outcome, Report};

pub struct View<'a> {
    pub headline: Headline,
    /// `None` when there is no grade.
    pub arithmetic: Option<Arithmetic>,
    pub run: Section,
    /// The gravest first.
    pub problems: Vec<Problem<'a>>,
    /// What to call the rows, in the singular.
    pub noun: &'static str,
    pub rows: Vec<Row<'a>>,
    /// `None` when the server never answered.
    pub scope: Option<Section>,
    pub touched: Section,
    /// Where it works, and its cost in tokens.
    pub clients: Vec<Section>,
    /// The shell line that runs the same evaluation again.
    pub command: Text,
}

impl<'a> View<'a> {
    pub fn new(report: &'a Report, depth: Depth) -> Self {
        let measured: Vec<Measured> = report.evaluations.iter().map(Measured::from).collect();
        let mut arithmetic = report.score.as_ref().map(|s| Arithmetic::new(&measured, s, depth));
        if report.never_started()
            && let Some(security) = arithmetic.as_mut().and_then(|sum| sum.parts.last_mut())
        {
            security.origin = format!("not tested, as no tool ran; {}", security.origin);
            security.is_tested = false;
        }
        Self {
            headline: Headline::new(report),
            arithmetic,
            run: run::section(report, depth),
            problems: problems::all(report, depth),
            noun: report.item_noun(),
            rows: items::rows(report, depth),
            scope: touched::scope(report, depth),
            touched: touched::section(report, depth),
            clients: clients::sections(report, depth),
            command: Text::whole(&run::command(report)),
        }
    }

    /// Broken, then untested, then working.
    pub fn rows_worst_first(&self) -> Vec<&Row<'a>> {
        let mut rows: Vec<&Row> = self.rows.iter().collect();
        rows.sort_by_key(|row| {
            (row.item.outcome != Outcome::Broken, row.item.outcome == Outcome::Worked)
        });
        rows
    }
}
