//! Text that is safe to show, how much of it to show, and labelled lines of it.

use std::fmt;
use std::ops::Deref;

use crate::visible;
use crate::words::{count, names};

const PARAGRAPH_CHARS: usize = 1000;
const FULL_PARAGRAPH_CHARS: usize = 20_000;
const QUOTED_LINE_CHARS: usize = 240;
const MOST_NAMES: usize = 8;

/// One line that has passed through [`visible`]. A format still escapes it for its own syntax.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Text(String);

impl Text {
    pub fn cut(text: &str, max_chars: usize) -> Self {
        Self(visible(text, max_chars))
    }

    pub fn whole(text: &str) -> Self {
        Self::cut(text, usize::MAX)
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// What fits a screen or a comment.
    Brief,
    /// Every problem, with more evidence but still a bounded amount.
    Ample,
    Full,
}

impl Depth {
    pub fn of(verbose: bool) -> Self {
        if verbose { Self::Full } else { Self::Brief }
    }

    /// How many entries, lines or characters to show.
    pub fn most(self, if_brief: usize) -> usize {
        match self {
            Self::Brief => if_brief,
            Self::Ample => if_brief * 3,
            Self::Full => usize::MAX,
        }
    }

    pub fn most_problems(self, if_brief: usize) -> usize {
        if self == Self::Brief { if_brief } else { usize::MAX }
    }

    pub fn text(self, text: &str) -> Text {
        Text::cut(text, self.most(PARAGRAPH_CHARS).min(FULL_PARAGRAPH_CHARS))
    }

    pub fn names(self, all: impl IntoIterator<Item = impl AsRef<str>>) -> String {
        names(all, self.most(MOST_NAMES))
    }
}

#[derive(Debug, Clone)]
pub struct Field {
    pub label: &'static str,
    pub lines: Vec<Text>,
    /// True for what was sent or received, as against our own sentences.
    pub is_quote: bool,
}

impl Field {
    pub fn is_help(&self) -> bool {
        self.label == "help"
    }

    pub fn text(&self) -> String {
        self.lines.iter().map(|line| &**line).collect::<Vec<_>>().join("\n")
    }

    /// Each line with its label, which only the first has.
    pub fn labelled_lines(&self) -> impl Iterator<Item = (&'static str, &Text)> {
        std::iter::once(self.label).chain(std::iter::repeat("")).zip(&self.lines)
    }
}

pub struct Section {
    pub title: &'static str,
    /// Said when there is nothing to list.
    pub remark: Option<&'static str>,
    pub fields: Vec<Field>,
}

impl Section {
    pub fn is_empty(&self) -> bool {
        self.remark.is_none() && self.fields.is_empty()
    }
}

/// `label | text` lines. None begins with a server's text.
pub fn as_plain_text<'a>(fields: impl IntoIterator<Item = &'a Field>) -> String {
    let lines = fields.into_iter().flat_map(Field::labelled_lines);
    lines.map(|(label, line)| format!("{label:>10} | {line}\n")).collect()
}

/// Collects fields, leaving out the empty ones.
pub struct Fields {
    pub depth: Depth,
    pub list: Vec<Field>,
}

impl Fields {
    pub fn new(depth: Depth) -> Self {
        Self { depth, list: Vec::new() }
    }

    pub fn say(&mut self, label: &'static str, text: &str) {
        self.push(label, vec![self.depth.text(text)], false);
    }

    pub fn quote(&mut self, label: &'static str, line: &str) {
        self.push(label, vec![self.depth.text(line)], true);
    }

    /// The first lines of what a server sent.
    pub fn quote_start(&mut self, label: &'static str, text: &str, most: usize) {
        let mut rest = filled_lines(text);
        let mut lines = self.quoted(rest.by_ref().take(self.depth.most(most)));
        if let left @ 1.. = rest.count() {
            lines.push(Text::whole(&format!("… and {}", count(left, "more line"))));
        }
        self.push(label, lines, true);
    }

    /// The last lines of what a server printed, where an error usually is.
    pub fn quote_end(&mut self, label: &'static str, text: &str, most: usize) {
        let skipped = filled_lines(text).count().saturating_sub(self.depth.most(most));
        let mark = (skipped > 0).then_some("…");
        let lines = self.quoted(mark.into_iter().chain(filled_lines(text).skip(skipped)));
        self.push(label, lines, true);
    }

    fn quoted<'a>(&self, lines: impl Iterator<Item = &'a str>) -> Vec<Text> {
        let most = self.depth.most(QUOTED_LINE_CHARS).min(FULL_PARAGRAPH_CHARS);
        lines.map(|line| Text::cut(&line.replace('\t', "    "), most)).collect()
    }

    fn push(&mut self, label: &'static str, lines: Vec<Text>, is_quote: bool) {
        if lines.iter().any(|line| !line.is_empty()) {
            self.list.push(Field { label, lines, is_quote });
        }
    }
}

fn filled_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.trim().is_empty())
}
