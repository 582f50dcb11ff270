//! Lays out text. Everything written passes through `visible` here, so no caller can forget to.

use std::ops::Range;

use anstyle::{AnsiColor, Style};
use textwrap::{WordSeparator, WordSplitter, WrapAlgorithm};

use super::Options;
use crate::visible;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const ASIDE: Style = AnsiColor::Cyan.on_default().bold();
const GUTTER: Style = AnsiColor::Cyan.on_default();

const LABEL_WIDTH: usize = 10;
const NARROWEST: usize = 30;
const PARAGRAPH_CHARS: usize = 1000;
const VERBOSE_PARAGRAPH_CHARS: usize = 20_000;
const QUOTED_LINE_CHARS: usize = 240;

pub struct Page {
    text: String,
    options: Options,
    /// Where the last heading starts and ends, so that it can go if nothing follows it.
    heading: Range<usize>,
}

impl Page {
    pub fn new(options: Options) -> Self {
        let options = Options { width: options.width.max(NARROWEST), ..options };
        Self { text: String::new(), options, heading: 0..0 }
    }

    pub fn finish(mut self) -> String {
        self.drop_empty_heading();
        self.text
    }

    pub fn width(&self) -> usize {
        self.options.width
    }

    pub fn is_verbose(&self) -> bool {
        self.options.verbose
    }

    /// How many entries of a list to show.
    pub fn most(&self, unless_verbose: usize) -> usize {
        if self.is_verbose() { usize::MAX } else { unless_verbose }
    }

    pub fn gap(&mut self) {
        self.drop_empty_heading();
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    pub fn line(&mut self, spans: &[(Style, &str)]) {
        self.hanging("", "", spans);
    }

    pub fn heading(&mut self, title: &str) {
        self.gap();
        let gap_start = self.text.len().saturating_sub(1);
        self.line(&[(STRONG, title)]);
        self.heading = gap_start..self.text.len();
    }

    /// Opens a problem as a compiler does: `kind: title`.
    pub fn problem(&mut self, style: Style, kind: &str, title: &str) {
        self.gap();
        self.hanging("", "  ", &[(style, kind), (PLAIN, ": "), (STRONG, title)]);
    }

    pub fn indented(&mut self, text: &str) {
        if !text.is_empty() {
            self.hanging("  ", "  ", &[(PLAIN, text)]);
        }
    }

    /// Wraps `spans` after our own `first` prefix, with `rest` before each later line.
    pub fn hanging(&mut self, first: &str, rest: &str, spans: &[(Style, &str)]) {
        let most = if self.is_verbose() { VERBOSE_PARAGRAPH_CHARS } else { PARAGRAPH_CHARS };
        let text: String =
            spans.iter().map(|(style, text)| self.paint(*style, &visible(text, most))).collect();
        let layout = textwrap::Options::new(self.width())
            .initial_indent(first)
            .subsequent_indent(rest)
            .word_separator(WordSeparator::AsciiSpace)
            .word_splitter(WordSplitter::NoHyphenation)
            .wrap_algorithm(WrapAlgorithm::FirstFit);
        for line in textwrap::wrap(&text, layout) {
            self.text.push_str(line.trim_end());
            self.text.push('\n');
        }
    }

    /// `label | text`, or nothing if the text is empty.
    pub fn field(&mut self, label: &str, text: &str) {
        if !text.is_empty() {
            self.hanging(&self.gutter(label), &self.gutter(""), &[(PLAIN, text)]);
        }
    }

    /// The first lines of what a server sent.
    pub fn quote_start(&mut self, label: &str, text: &str, most: usize) {
        let mut lines = filled_lines(text);
        self.quote(label, lines.by_ref().take(self.most(most)));
        if let left @ 1.. = lines.count() {
            self.field("", &format!("… and {}", crate::words::count(left, "more line")));
        }
    }

    /// The last lines of what a server printed, where an error usually is.
    pub fn quote_end(&mut self, label: &str, text: &str, most: usize) {
        let skipped = filled_lines(text).count().saturating_sub(self.most(most));
        let mark = (skipped > 0).then_some("…");
        self.quote(label, mark.into_iter().chain(filled_lines(text).skip(skipped)));
    }

    /// One line however long, so that it can be copied.
    pub fn unwrapped(&mut self, text: &str) {
        self.text += &format!("  {}\n", visible(text, usize::MAX));
    }

    fn drop_empty_heading(&mut self) {
        let heading = std::mem::take(&mut self.heading);
        if heading.end == self.text.len() {
            self.text.truncate(heading.start);
        }
    }

    fn quote<'a>(&mut self, label: &str, lines: impl Iterator<Item = &'a str>) {
        for (number, line) in lines.enumerate() {
            let line = visible(&line.replace('\t', "    "), self.most(QUOTED_LINE_CHARS));
            self.field(if number == 0 { label } else { "" }, &line);
        }
    }

    fn gutter(&self, label: &str) -> String {
        self.paint(GUTTER, &format!("{label:>LABEL_WIDTH$} |")) + " "
    }

    fn paint(&self, style: Style, text: &str) -> String {
        if self.options.color { format!("{style}{text}{style:#}") } else { text.to_owned() }
    }
}

fn filled_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.trim().is_empty())
}
