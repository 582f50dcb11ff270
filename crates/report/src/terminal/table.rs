//! Several servers in one table.

use anstyle::Style;
use textwrap::core::display_width;

use super::Options;
use super::page::{PLAIN, Page, STRONG, style};
use crate::view::{Mark, Tone};
use crate::words::{count, sentence, series};
use crate::{Report, visible};

const NAME_CHARS: usize = 32;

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

impl<'a> Standing<'a> {
    fn report(self) -> Option<&'a Report> {
        if let Self::Evaluated(report) = self { Some(report) } else { None }
    }
}

/// The rows in the order given, and a count of them.
pub fn render(rows: &[Row], options: Options) -> String {
    let has_grades = rows.iter().any(|row| matches!(row.standing, Standing::Evaluated(_)));
    let names: Vec<_> = rows.iter().map(|row| visible(row.name, NAME_CHARS)).collect();
    let width = names.iter().map(|name| display_width(name)).fold("Server".len(), usize::max);
    let padded = |name: &str| format!("{name}{}  ", " ".repeat(width - display_width(name)));
    let columns = |grade: &str, judged: &str| match has_grades {
        true => (format!("{grade:<10}"), format!("{judged:<17} ")),
        false => Default::default(),
    };
    let indent = " ".repeat(if has_grades { 28 } else { 2 });
    let mut page = Page::new(options);
    let (first, second) = columns("Grade", "Judged  Verified");
    page.line(&[(STRONG, &format!("{first}{second}{}Target", padded("Server")))]);
    for (row, name) in rows.iter().zip(&names) {
        let (style, grade, judged) = summary(row.standing);
        let (grade, judged) = columns(&grade, &judged);
        let target = match row.standing {
            Standing::Evaluated(report) => &report.subject.target,
            _ => row.target,
        };
        let name = padded(name);
        let spans = [(style, &*grade), (PLAIN, &judged), (STRONG, &name), (PLAIN, target)];
        page.hanging("", &indent, &spans);
        let sources = row.sources.iter().map(|source| (PLAIN, format!("in {source}")));
        let origin = row.published_by.zip(row.standing.report()).map(|(registry, report)| {
            let day = report.created_at.strftime("%Y-%m-%d");
            (PLAIN, format!("Not run here: published by {registry}, tested on {day}."))
        });
        for (style, text) in remarks(row.standing).into_iter().chain(origin).chain(sources) {
            page.hanging(&indent, &indent, &[(style, &text)]);
        }
        page.gap();
    }
    page.line(&[(PLAIN, &tally(rows))]);
    page.finish()
}

fn summary(standing: Standing) -> (Style, String, String) {
    match standing {
        Standing::Evaluated(report) => {
            let (tone, text) = Mark::phrase(report.score.as_ref().map(Mark::of));
            let judged = format!("{}/{}", report.coverage.judged, report.coverage.total);
            let verified = report.coverage.verified.map_or("-".to_owned(), |n| n.to_string());
            let judged = format!("{judged:<7} {verified}");
            (style(tone), text.trim_start_matches("Grade ").to_owned(), judged)
        }
        Standing::Disabled => (PLAIN, "Disabled".to_owned(), String::new()),
        Standing::Listed | Standing::NotRun(_) => {
            (style(Tone::Doubtful), "Not run".to_owned(), String::new())
        }
    }
}

fn remarks(standing: Standing) -> Vec<(Style, String)> {
    match standing {
        Standing::Listed => Vec::new(),
        Standing::Disabled => vec![(PLAIN, "The client has it switched off.".to_owned())],
        Standing::NotRun(reason) => vec![(PLAIN, sentence(&format!("Not run: {reason}")))],
        Standing::Evaluated(report) => {
            let warning =
                report.warning.iter().map(|text| (style(Tone::Bad), format!("warning: {text}")));
            let lead = if report.coverage.provisional { "Provisional. " } else { "" };
            let ungraded = report.evaluations.last().filter(|_| report.score.is_none());
            let seen = ungraded.and_then(|it| it.apis.summary()).map(|text| (PLAIN, text));
            warning.chain([(PLAIN, format!("{lead}{}", report.reason))]).chain(seen).collect()
        }
    }
}

fn tally(rows: &[Row]) -> String {
    let label = |row: &Row| match row.standing {
        Standing::Evaluated(report) if report.score.is_some() => "graded",
        Standing::Evaluated(_) => "with no grade",
        Standing::Listed => "to check",
        Standing::NotRun(_) => "not run",
        Standing::Disabled => "disabled",
    };
    let part = |kind| {
        let number = rows.iter().filter(|row| label(row) == kind).count();
        (number > 0).then(|| format!("{number} {kind}"))
    };
    let kinds = ["graded", "with no grade", "to check", "not run", "disabled"];
    let parts: Vec<_> = kinds.into_iter().filter_map(part).collect();
    format!("{}: {}.", count(rows.len(), "server"), series(&parts))
}
