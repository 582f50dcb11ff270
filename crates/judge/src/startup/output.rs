//! Telling what a failing server said from the frames and source lines of its traceback.

use serde_json::Value;
use verdict_text::{excerpt, start_of};

use crate::data;

#[derive(Debug, Clone, Default)]
pub struct Output {
    /// All that it printed, without colours.
    pub whole: String,
    /// The lines that are no part of a stack.
    pub said: Vec<String>,
    /// Where in `said` the last exception begins.
    exception: Option<usize>,
}

impl Output {
    pub fn read(stdout: &str, stderr: &str) -> Self {
        let unwrapped =
            stdout.lines().filter_map(|line| match serde_json::from_str::<Value>(line) {
                // An answer to one of our requests is no last word; an error sent unasked is.
                Ok(message) if message.get("jsonrpc").is_some() => message["error"]["message"]
                    .as_str()
                    .filter(|_| message["id"].is_null())
                    .map(Into::into),
                _ => Some(line.to_owned()),
            });
        let joined = unwrapped.chain([stderr.to_owned()]).collect::<Vec<_>>().join("\n");
        let whole = data::COLOUR_CODE.replace_all(&joined, "").trim().to_owned();
        let said = without_stacks(&whole);
        let exception = said
            .iter()
            .rposition(|line| data::RAISED.is_match(line) && !line.starts_with("ExceptionGroup"));
        Self { whole, said, exception }
    }

    pub fn exception(&self) -> Option<&str> {
        self.exception.map(|at| self.said[at].as_str())
    }

    /// Its code cannot be loaded, which no argument or variable would change.
    pub fn is_unloadable(&self) -> bool {
        // Node reports bad JSON, as in an empty setting, as a syntax error too.
        self.exception()
            .is_some_and(|line| data::UNLOADABLE.is_match(line) && !line.contains("JSON"))
    }

    /// The lines that may say what it wants. After a slip in its code, earlier warnings explain nothing.
    pub fn pleas(&self) -> &[String] {
        match self.exception {
            Some(at) if data::SLIP.is_match(&self.said[at]) || self.is_unloadable() => {
                &self.said[at..]
            }
            _ => &self.said,
        }
    }

    /// The last plea whose words, paths aside, pass the test.
    pub fn plea(&self, test: impl Fn(&str) -> bool) -> Option<String> {
        let words = |line: &str| data::PATH.replace_all(line, "…").into_owned();
        self.pleas().iter().rev().find(|line| test(&words(line))).map(|line| quote(line))
    }

    /// The one line that best says what went wrong.
    pub fn cause(&self) -> Option<String> {
        let line = self.exception().or_else(|| {
            let mut lines = self.said.iter().rev();
            lines
                .find(|line| data::TELLING_LINE.is_match(line))
                .or(self.said.last())
                .map(String::as_str)
        });
        line.map(quote)
    }
}

fn quote(line: &str) -> String {
    // A long message has its cause in its first sentence.
    let first = line.split_once(". ").filter(|_| line.len() > 160).map_or(line, |(first, _)| first);
    excerpt(first.trim_end_matches(['.', ':']))
}

fn without_stacks(text: &str) -> Vec<String> {
    let mut said = Vec::new();
    // The indent of the Python frame whose source lines are passing.
    let mut frame_indent = None;
    let (mut is_node_source, mut is_boxed_stack) = (false, false);
    for line in text.lines() {
        // An exception group draws a margin, and rich text a box.
        let inner = line.trim_start_matches([' ', '\t', '|', '+', '│']);
        let indent = line.len() - inner.len();
        let inner = inner.trim_end_matches([' ', '\r', '│']);
        if inner.starts_with(['╭', '╰']) {
            is_boxed_stack =
                inner.contains("Traceback") || (is_boxed_stack && !line.starts_with('╰'));
        } else if inner.starts_with("File \"") {
            frame_indent = Some(indent);
        } else if data::NODE_SOURCE.is_match(inner) {
            is_node_source = true;
        } else if !(std::mem::take(&mut is_node_source)
            || is_boxed_stack
            || frame_indent.is_some_and(|frame| indent > frame))
        {
            frame_indent = None;
            if !data::STACK_FRAME.is_match(inner) {
                said.push(start_of(inner, 1000).to_owned());
            }
        }
    }
    said
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_and_source_lines_are_not_what_it_said() {
        let python = "Traceback (most recent call last):\n  File \"/a/credentials.py\", line 3, in <module>\n    key = need(\"API_KEY is required\")\n          ^^^^\nRuntimeError: boom";
        let group = "  + Exception Group Traceback (most recent call last):\n  |   File \"/a.py\", line 3, in f\n  |     usage()\n  +-+------ 1 ------\n    | RuntimeError: boom\n    +-------";
        let rich = "╭── Traceback (most recent call last) ──╮\n│ ❱ 3 │ token = required() │\n╰──╯\nRuntimeError: boom";
        let node = "file:///a/b.js:3\nthrow new Error(x); // API_KEY is required\n^\n\nRuntimeError: boom\n    at usage (file:///a/b.js:3:7)\n\nNode.js v22.1.0";
        for text in [python, group, rich, node] {
            assert_eq!(Output::read("", text).said, ["RuntimeError: boom"], "{text}");
        }
    }

    #[test]
    fn a_warning_does_not_plead_for_a_slip_in_the_code() {
        let output = Output::read("", "API_KEY is not set\nTypeError: f is not a function");
        assert_eq!(output.plea(|line| line.contains("API_KEY")), None);
    }
}
