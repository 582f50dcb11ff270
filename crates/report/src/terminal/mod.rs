//! The report as a person reads it in a terminal. It makes sense without colour.

mod options;
pub(crate) mod page;
pub mod table;

use page::{PLAIN, Page, STRONG, style};

pub use self::options::Options;
use crate::view::{Arithmetic, Depth, Headline, Mark, Row, Section, Tone, View};
use crate::{Grade, Measured, Report};

/// Below this width an explanation goes under its figures, not beside them.
const NARROWEST_TABLE: usize = 70;

/// The whole report. `command` is the shell line that runs the same evaluation again.
pub fn report(report: &Report, command: Option<&str>, options: Options) -> String {
    let view = View::new(report, Depth::of(options.verbose));
    let mut page = Page::new(options);
    headline(&mut page, &view.headline);
    if let Some(sum) = &view.arithmetic {
        arithmetic(&mut page, sum);
    }
    section(&mut page, &view.run);
    for problem in &view.problems {
        page.problem(problem.tone, &problem.kind, &problem.title);
        page.indented(&problem.detail);
        page.fields(&problem.fields);
    }
    if options.verbose && !view.rows.is_empty() {
        page.heading(&format!("Every {}", view.noun));
        view.rows.iter().for_each(|item| row(&mut page, item));
    }
    for part in view.clients.iter().chain(&view.scope).chain([&view.touched]) {
        section(&mut page, part);
    }
    if let Some(command) = command {
        page.heading("To run it again");
        page.unwrapped(command);
    }
    page.finish()
}

/// The grade with all that goes beside it, and then some labelled facts under a title.
pub fn brief(report: &Report, title: &str, facts: &[(&str, String)], options: Options) -> String {
    with_facts(&Headline::new(report), title, facts, options)
}

/// A registry's result, of which the evidence is not at hand.
pub struct Published<'a> {
    pub target: String,
    pub mark: Option<(Grade, f64)>,
    /// Such as "stale".
    pub doubts: Vec<&'a str>,
    /// The coverage and the confidence.
    pub measures: Vec<String>,
    pub reason: &'a str,
    pub warning: Option<&'a str>,
    pub facts: Vec<(&'a str, String)>,
}

pub fn published(result: &Published, options: Options) -> String {
    let mark = result.mark.map(|(letter, number)| Mark { letter, number });
    let (tone, grade) = Mark::phrase(mark);
    let doubts = result.doubts.iter().map(|doubt| (Tone::Doubtful, (*doubt).to_owned()));
    let measures = result.measures.iter().map(|measure| (Tone::Plain, measure.clone()));
    let top = Headline {
        target: Depth::Brief.text(&result.target),
        mark,
        tone,
        is_provisional: false,
        grade,
        qualifiers: doubts.chain(measures).collect(),
        reason: Depth::Brief.text(result.reason),
        warning: result.warning.map(|warning| Depth::Brief.text(warning)),
    };
    with_facts(&top, "As published", &result.facts, options)
}

fn with_facts(top: &Headline, title: &str, facts: &[(&str, String)], options: Options) -> String {
    let mut page = Page::new(options);
    headline(&mut page, top);
    if !facts.is_empty() {
        page.heading(title);
    }
    facts.iter().for_each(|(label, text)| page.field(label, text));
    page.finish()
}

/// The score of these evaluations, with the arithmetic that leads to it.
pub fn score(evaluations: &[Measured], options: Options) -> String {
    let mut page = Page::new(options);
    let score = crate::score(evaluations);
    let (tone, grade) = Mark::phrase(score.as_ref().map(Mark::of));
    page.line(&[(style(tone), &grade)]);
    if evaluations.iter().any(Measured::has_high_flag) {
        page.problem(Tone::Bad, "warning", "A high flag is unresolved.");
    }
    if let Some(score) = &score {
        arithmetic(&mut page, &Arithmetic::new(evaluations, score, Depth::of(options.verbose)));
    }
    page.finish()
}

fn headline(page: &mut Page, headline: &Headline) {
    let mut spans = vec![(style(headline.tone), headline.grade.as_str())];
    for (tone, qualifier) in &headline.qualifiers {
        spans.extend([(PLAIN, " · "), (style(*tone), qualifier)]);
    }
    page.line(&[(STRONG, &headline.target)]);
    page.line(&spans);
    page.line(&[(PLAIN, &headline.reason)]);
    if let Some(warning) = &headline.warning {
        page.problem(Tone::Bad, "warning", warning);
    }
}

fn arithmetic(page: &mut Page, arithmetic: &Arithmetic) {
    page.gap();
    let mut line = |figures: String, explanation: &str| {
        if page.width() < NARROWEST_TABLE {
            page.indented(&figures);
            page.hanging("    ", "    ", &[(PLAIN, explanation)]);
        } else {
            let first = format!("  {figures}  ");
            page.hanging(&first, &" ".repeat(first.chars().count()), &[(PLAIN, explanation)]);
        }
    };
    for part in &arithmetic.parts {
        let verdict_method::Term { name, points, weight_percent: weight } = part.term;
        line(format!("{name:<12}{points:>5.1} × {weight}% = {:>7.3}", part.product), &part.origin);
    }
    line(format!("{:<26}{:>7.3}", "composite", arithmetic.sum), &arithmetic.conclusion);
    line(format!("{:<26}{:>6.2} ", "confidence", arithmetic.confidence), &arithmetic.basis);
}

fn section(page: &mut Page, section: &Section) {
    if !section.is_empty() {
        page.heading(section.title);
        page.indented(section.remark.unwrap_or_default());
        page.fields(&section.fields);
    }
}

fn row(page: &mut Page, row: &Row) {
    let repeats = row.repeats.as_ref().map(|repeats| format!("{repeats} repeats"));
    let facts = [row.remark, repeats.as_deref(), row.median.as_deref()];
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let facts = if facts.is_empty() { facts } else { format!(" ({facts})") };
    page.field(&row.outcome, &format!("{}{facts}", row.name));
}
