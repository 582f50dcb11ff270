//! Lays out text for a terminal. All of it passes through `visible` here, so no caller can forget to.

use anstyle::{AnsiColor, Style};
use textwrap::{WordSeparator, WordSplitter, WrapAlgorithm};

use super::Options;
use crate::text::defuse_log_command;
use crate::view::{Depth, Field, Tone};
use crate::visible;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
const GUTTER: Style = AnsiColor::Cyan.on_default();

const LABEL_WIDTH: usize = 10;
const NARROWEST: usize = 30;

pub fn style(tone: Tone) -> Style {
    let color = match tone {
        Tone::Good => AnsiColor::Green,
        Tone::Doubtful => AnsiColor::Yellow,
        Tone::Bad => AnsiColor::Red,
        Tone::Aside => AnsiColor::Cyan,
        Tone::Plain => return PLAIN,
    };
    color.on_default().bold()
}

pub struct Page {
    text: String,
    options: Options,
}

impl Page {
    pub fn new(options: Options) -> Self {
        let options = Options { width: options.width.max(NARROWEST), ..options };
        Self { text: String::new(), options }
    }

    pub fn finish(self) -> String {
        self.text
    }

    pub fn width(&self) -> usize {
        self.options.width
    }

    pub fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    pub fn line(&mut self, spans: &[(Style, &str)]) {
        self.hanging("", "", spans);
    }

    pub fn heading(&mut self, title: &str) {
        self.gap();
        self.line(&[(STRONG, title)]);
    }

    /// Opens a problem as a compiler does: `kind: title`.
    pub fn problem(&mut self, tone: Tone, kind: &str, title: &str) {
        self.gap();
        self.hanging("", "  ", &[(style(tone), kind), (PLAIN, ": "), (STRONG, title)]);
    }

    pub fn indented(&mut self, text: &str) {
        if !text.is_empty() {
            self.hanging("  ", "  ", &[(PLAIN, text)]);
        }
    }

    /// Wraps `spans` after our own `first` prefix, with `rest` before each later line.
    pub fn hanging(&mut self, first: &str, rest: &str, spans: &[(Style, &str)]) {
        let depth = Depth::of(self.options.verbose);
        let text: String =
            spans.iter().map(|(style, text)| self.paint(*style, &depth.text(text))).collect();
        let layout = textwrap::Options::new(self.width())
            .initial_indent(first)
            .subsequent_indent(rest)
            .word_separator(WordSeparator::AsciiSpace)
            .word_splitter(WordSplitter::NoHyphenation)
            .wrap_algorithm(WrapAlgorithm::FirstFit);
        for line in textwrap::wrap(&text, layout) {
            self.text.push_str(&defuse_log_command(line.trim_end()));
            self.text.push('\n');
        }
    }

    /// `label | text`, or nothing if the text is empty.
    pub fn field(&mut self, label: &str, text: &str) {
        if !text.is_empty() {
            self.hanging(&self.gutter(label), &self.gutter(""), &[(PLAIN, text)]);
        }
    }

    pub fn fields(&mut self, fields: &[Field]) {
        for (label, line) in fields.iter().flat_map(Field::labelled_lines) {
            self.field(label, line);
        }
    }

    /// One line however long, so that it can be copied.
    pub fn unwrapped(&mut self, text: &str) {
        self.text += &format!("  {}\n", visible(text, usize::MAX));
    }

    fn gutter(&self, label: &str) -> String {
        self.paint(GUTTER, &format!("{label:>LABEL_WIDTH$} |")) + " "
    }

    fn paint(&self, style: Style, text: &str) -> String {
        if self.options.color { format!("{style}{text}{style:#}") } else { text.to_owned() }
    }
}
