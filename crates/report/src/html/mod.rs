//! The report as a web page, whole or in parts.
//!
//! [`page`] is one self-contained file. A site instead serves [`STYLESHEET`] and puts any of the
//! [`Parts`] inside an element of class `mv`. No part holds a script, a `style` attribute or a
//! link to another page, so they pass a strict Content Security Policy.

mod plot;

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};
use verdict_method::{Grade, Outcome, Severity};

use crate::view::{
    Arithmetic, Depth, Field, Headline, Problem, Row, Section, Text, Tone, Topic, View,
};
use crate::{Gate, Report};
use plot::Plot;

/// Light and dark. Its colours are `--mv-…` properties on `:root`, and its rules touch only
/// what is inside `.mv`.
pub const STYLESHEET: &str = include_str!("report.css");

/// The sections of one report. Each is escaped HTML, and empty when it has nothing to say.
pub struct Parts<'a> {
    report: &'a Report,
    view: View<'a>,
}

impl<'a> Parts<'a> {
    pub fn new(report: &'a Report) -> Self {
        Self { report, view: View::new(report, Depth::Ample) }
    }

    /// Says of these checks' resolved flags that they were wrong, which a report cannot record.
    pub fn dismissing(mut self, checks: &[&str]) -> Self {
        for problem in &mut self.view.problems {
            if let Topic::Flag(flag) = problem.topic
                && flag.resolved
                && checks.contains(&flag.check.as_str())
            {
                problem.kind = Text::whole(&format!("dismissed as wrong[{}]", flag.check));
                problem.detail = Text::whole("A reviewer ruled that this flag was a mistake.");
                problem.tone = Tone::Plain;
            }
        }
        self
    }

    /// Leaves out the advice on how to test more, which is for whoever ran the check.
    pub fn for_visitors(mut self) -> Self {
        for problem in &mut self.view.problems {
            let is_of_the_set_up = match problem.topic {
                Topic::Obstacle(kind) => !kind.is_servers_fault(),
                topic => matches!(topic, Topic::Untested(_)),
            };
            // The calls of an untested tool are in its own row.
            let is_untested = matches!(problem.topic, Topic::Untested(_));
            let is_call = |field: &Field| field.is_quote || field.label == "run";
            problem.fields.retain(|field| !(is_of_the_set_up && field.is_help()));
            problem.fields.retain(|field| !(is_untested && is_call(field)));
        }
        // With nothing to quote, it would only say the reason again.
        self.view.problems.retain(|problem| {
            let is_obstacle = matches!(problem.topic, Topic::Obstacle(k) if !k.is_servers_fault());
            let is_quoted = problem.fields.iter().any(|field| field.is_quote);
            !is_obstacle || is_quoted || *problem.detail != *self.report.reason
        });
        for row in self.view.rows.iter_mut().filter(|row| row.item.outcome == Outcome::Untested) {
            row.evidence.retain(|field| !field.is_help());
        }
        self
    }

    /// True when the report holds no evaluation.
    pub fn is_empty(&self) -> bool {
        self.report.evaluations.is_empty()
    }

    /// The grade with its qualifiers, as plain text for a title.
    pub fn grade_line(&self) -> String {
        self.view.headline.line()
    }

    /// The page's `h1`, the grade with all that qualifies it, the reason and any warning.
    pub fn header(&self) -> String {
        let description = self.report.subject.description.as_deref().unwrap_or_default();
        Header { headline: &self.view.headline, description: Text::cut(description, 300) }
            .to_string()
    }

    pub fn arithmetic(&self) -> String {
        self.view.arithmetic.as_ref().map(|sum| Sum { sum }.to_string()).unwrap_or_default()
    }

    /// Obstacles, flags, broken tools, notes and what went untested, each with its evidence.
    pub fn findings(&self) -> String {
        Findings { problems: &self.view.problems }.to_string()
    }

    /// Every section that follows the findings.
    pub fn details(&self) -> String {
        [self.tools(), self.clients(), self.latency(), self.touched(), self.run(), self.reproduce()]
            .join("\n")
    }

    /// Every tool, the worst first, each opening onto a call that shows its outcome.
    pub fn tools(&self) -> String {
        let rows = self.view.rows_worst_first();
        let tally = |outcome| rows.iter().filter(|row| row.item.outcome == outcome).count();
        let counts = [Outcome::Worked, Outcome::Broken, Outcome::Untested].map(tally);
        Tools { noun: self.view.noun, counts, rows }.to_string()
    }

    /// A section around [`Self::latency_svg`].
    pub fn latency(&self) -> String {
        Plot::new(&self.view.rows).map(|plot| Latency { plot }.to_string()).unwrap_or_default()
    }

    pub fn latency_svg(&self) -> String {
        Plot::new(&self.view.rows).map(|plot| plot.to_string()).unwrap_or_default()
    }

    /// Which clients take its tools, beside what those cost in tokens.
    pub fn clients(&self) -> String {
        Facts { id: "clients", sections: self.view.clients.iter().collect() }.to_string()
    }

    /// What it touched, beside the scope that it declares.
    pub fn touched(&self) -> String {
        let sections = [&self.view.touched].into_iter().chain(&self.view.scope).collect();
        Facts { id: "touched", sections }.to_string()
    }

    /// The command, runtimes, protocol and scanners.
    pub fn run(&self) -> String {
        let sections = [&self.view.run].into_iter().filter(|run| !run.is_empty()).collect();
        Facts { id: "run", sections }.to_string()
    }

    /// The command that runs the evaluation again, and what identifies this one.
    pub fn reproduce(&self) -> String {
        let Report { subject, generator, created_at, .. } = self.report;
        let tested = format!("{} by {generator}", created_at.strftime("%Y-%m-%d %H:%M UTC"));
        let facts = [
            ("package", subject.purl.as_ref()),
            ("digest", subject.digest.as_ref()),
            ("tested", Some(&tested)),
        ];
        let field = |(label, text): (_, Option<&String>)| {
            Some(Field {
                label,
                lines: vec![Depth::Brief.text(text?)],
                is_quote: label != "tested",
            })
        };
        let fields = facts.into_iter().filter_map(field).collect();
        Reproduce { command: &self.view.command, fields }.to_string()
    }
}

/// One self-contained page, which runs no script and makes no request.
pub fn page(report: &Report, gate: Option<&Gate>) -> String {
    Page { parts: Parts::new(report), gate, style_hash: style_hash() }.to_string() + "\n"
}

/// What a page's Content Security Policy knows its stylesheet by.
pub(crate) fn style_hash() -> String {
    BASE64_STANDARD.encode(Sha256::digest(STYLESHEET))
}

/// The class that gives `--mv-tone` a grade's colour.
pub fn grade_class(grade: Grade) -> &'static str {
    Tone::of_grade(grade).class()
}

/// The class for a sub-score.
pub fn points_class(points: f64) -> &'static str {
    grade_class(Grade::of(points))
}

/// The class for an unresolved flag.
pub fn severity_class(severity: Severity) -> &'static str {
    Tone::of_severity(severity).class()
}

impl Tone {
    pub(crate) fn class(self) -> &'static str {
        match self {
            Self::Good => "mv-good",
            Self::Doubtful => "mv-doubtful",
            Self::Bad => "mv-bad",
            Self::Aside => "mv-aside",
            Self::Plain => "mv-plain",
        }
    }
}

/// One of our sentences as HTML: escaped, with what it puts in backticks as code.
pub fn with_code(text: &str) -> String {
    let pieces: Vec<&str> = text.split('`').collect();
    Sentence { pieces: if pieces.len() % 2 == 1 { pieces } else { vec![text] } }.to_string()
}

impl Problem<'_> {
    fn starts_with_a_name(&self) -> bool {
        matches!(self.topic, Topic::Broken(_) | Topic::BrokenUnscored(_))
    }

    /// A flag can be cited by its check: `#flag-secret-leak`.
    fn anchor(&self) -> Option<String> {
        let Topic::Flag(flag) = self.topic else { return None };
        Some(format!("flag-{}", flag.check.replace(|c: char| !c.is_ascii_alphanumeric(), "-")))
    }

    /// `high[secret-leak], by design` as `high`, `secret-leak` and `by design`.
    fn tags(&self) -> Vec<&str> {
        self.kind.split(['[', ']', ',']).map(str::trim).filter(|tag| !tag.is_empty()).collect()
    }
}

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    parts: Parts<'a>,
    gate: Option<&'a Gate>,
    style_hash: String,
}

#[derive(Template)]
#[template(path = "header.html")]
struct Header<'a> {
    headline: &'a Headline,
    description: Text,
}

#[derive(Template)]
#[template(path = "arithmetic.html")]
struct Sum<'a> {
    sum: &'a Arithmetic,
}

#[derive(Template)]
#[template(path = "findings.html")]
struct Findings<'a> {
    problems: &'a [Problem<'a>],
}

#[derive(Template)]
#[template(path = "tools.html")]
struct Tools<'a> {
    noun: &'a str,
    counts: [usize; 3],
    rows: Vec<&'a Row<'a>>,
}

#[derive(Template)]
#[template(path = "latency.html")]
struct Latency {
    plot: Plot,
}

#[derive(Template)]
#[template(path = "facts.html")]
struct Facts<'a> {
    id: &'a str,
    sections: Vec<&'a Section>,
}

#[derive(Template)]
#[template(path = "reproduce.html")]
struct Reproduce<'a> {
    command: &'a Text,
    fields: Vec<Field>,
}

#[derive(Template)]
#[template(path = "sentence.html")]
struct Sentence<'a> {
    /// Every second one is code.
    pieces: Vec<&'a str>,
}
