//! Keeps text as text in GitHub's Markdown.
//!
//! A backslash does not stop GitHub from linking a mention, an address or an issue number, and a
//! code span does. So any word that is not plainly a word or a number goes into one.

use crate::view::{Field, Text, as_plain_text};

/// GitHub links this many hexadecimal digits to a commit.
const SHORTEST_COMMIT_ID: usize = 7;

pub fn prose(text: &Text) -> String {
    let mut written = String::new();
    for word in text.split(' ').filter(|word| !word.is_empty()) {
        let is_first = written.is_empty();
        written += if is_first { "" } else { " " };
        let (before, rest) = word.split_at(word.len() - word.trim_start_matches('(').len());
        let (core, after) = rest.split_at(rest.trim_end_matches([')', ',', '.', ';', ':']).len());
        // Our own sentences put names in backticks.
        let quoted = core.strip_prefix('`').and_then(|core| core.strip_suffix('`'));
        let (core, is_code) = match quoted.filter(|name| !name.is_empty()) {
            Some(name) => (name, true),
            None => (core, !is_plain(core)),
        };
        written += before;
        written += &if is_code { span(core) } else { core.to_owned() };
        // At the start of a line, `1.` would begin a list.
        if is_first && !after.is_empty() && core.bytes().all(|byte| byte.is_ascii_digit()) {
            written.push('\\');
        }
        written += after;
    }
    written
}

pub fn code(text: &Text) -> String {
    span(text)
}

/// Escaped text for a table's cell, which a bar ends even inside a code span.
pub fn cell(markdown: &str) -> String {
    // Parsers differ on a bar that follows a backslash, so that one is written out.
    markdown.replace(r"\|", r"\\u{7c}").replace('|', r"\|")
}

pub fn block(language: &str, lines: &str) -> String {
    let fence = "`".repeat(longest_backticks(lines).max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", lines.trim_end())
}

pub fn fields_block<'a>(fields: impl IntoIterator<Item = &'a Field>) -> Option<String> {
    Some(as_plain_text(fields)).filter(|text| !text.is_empty()).map(|text| block("text", &text))
}

fn is_plain(word: &str) -> bool {
    let is_number = word.chars().all(|c| c.is_ascii_digit() || ".,%".contains(c));
    let is_word = word.chars().all(|c| c.is_alphanumeric() || "-'\"!?·×…→’".contains(c));
    let mut pieces = word.split(|c: char| !c.is_alphanumeric());
    let is_reference = pieces.any(|piece| {
        piece.eq_ignore_ascii_case("gh")
            || piece.len() >= SHORTEST_COMMIT_ID && piece.chars().all(|c| c.is_ascii_hexdigit())
    });
    (is_number || is_word) && !is_reference && !word.starts_with('-')
}

fn span(text: &str) -> String {
    let text = if text.is_empty() { " " } else { text };
    let marks = "`".repeat(longest_backticks(text) + 1);
    let padding = if text.contains('`') { " " } else { "" };
    format!("{marks}{padding}{text}{padding}{marks}")
}

fn longest_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or_default()
}
