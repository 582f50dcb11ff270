//! The report as a person reads it in a terminal. It makes sense without colour.

mod arithmetic;
mod calls;
mod page;
mod problems;
mod scanners;
mod summary;

use anstyle::Style;
use verdict_method::{Grade, Score};

use crate::words::count;
use crate::{Measured, Report};
use page::{BAD, DOUBTFUL, GOOD, PLAIN, Page, STRONG};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Options {
    /// The column at which to wrap.
    pub width: usize,
    pub color: bool,
    /// Show every tool and problem, however many.
    pub verbose: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { width: 100, color: false, verbose: false }
    }
}

const SEPARATOR: (Style, &str) = (PLAIN, " · ");

/// The whole report. `command` is the shell line that runs the same evaluation again.
pub fn report(report: &Report, command: Option<&str>, options: Options) -> String {
    let mut page = Page::new(options);
    headline(&mut page, report);
    if let Some(score) = &report.score {
        let measured: Vec<Measured> = report.evaluations.iter().map(Measured::from).collect();
        arithmetic::write(&mut page, &measured, score);
    }
    summary::run(&mut page, report);
    scanners::write(&mut page, report);
    problems::write(&mut page, report);
    summary::untested(&mut page, report);
    if options.verbose {
        summary::every_item(&mut page, report);
    }
    summary::scope(&mut page, report);
    summary::touched(&mut page, report);
    if let Some(command) = command {
        page.heading("To run it again");
        page.unwrapped(command);
    }
    page.finish()
}

/// The score of these evaluations, with the arithmetic that leads to it.
pub fn score(evaluations: &[Measured], options: Options) -> String {
    let mut page = Page::new(options);
    let score = crate::score(evaluations);
    let (style, grade) = grade(score.as_ref());
    page.line(&[(style, &grade)]);
    if evaluations.iter().any(Measured::has_high_flag) {
        page.problem(BAD, "warning", "A high flag is unresolved.");
    }
    if let Some(score) = &score {
        arithmetic::write(&mut page, evaluations, score);
    }
    page.finish()
}

fn headline(page: &mut Page, report: &Report) {
    let (style, mut grade) = grade(report.score.as_ref());
    if report.coverage.provisional {
        grade += " (provisional)";
    }
    let coverage = match report.coverage.total {
        0 => "no tools judged".to_owned(),
        total => {
            format!("{} of {} judged", report.coverage.judged, count(total, report.item_noun()))
        }
    };
    let confidence = report.score.as_ref().map(|s| format!("confidence {:.2}", s.confidence));
    let mut spans = vec![(style, grade.as_str())];
    if report.security_untested() {
        spans.extend([SEPARATOR, (DOUBTFUL, "security not tested")]);
    }
    spans.extend([SEPARATOR, (PLAIN, &coverage)]);
    if let Some(confidence) = &confidence {
        spans.extend([SEPARATOR, (PLAIN, confidence)]);
    }
    page.line(&[(STRONG, report.subject.target.trim_start_matches("-- "))]);
    page.line(&spans);
    page.line(&[(PLAIN, &report.reason)]);
    if let Some(warning) = &report.warning {
        page.problem(BAD, "warning", warning);
    }
}

fn grade(score: Option<&Score>) -> (Style, String) {
    let Some(score) = score else {
        return (DOUBTFUL, "No grade".to_owned());
    };
    let style = match score.grade {
        Grade::A | Grade::B => GOOD,
        Grade::C | Grade::D => DOUBTFUL,
        Grade::F => BAD,
    };
    (style, format!("Grade {} {:.1}", score.grade, score.composite))
}
