//! Errors, warnings and hints, on stderr.

use std::io::Write;

use anstyle::AnsiColor;
use verdict_report::visible;

pub(super) const MESSAGE_LINE_CHARS: usize = 2000;

#[derive(Clone, Copy)]
pub enum Label {
    Error,
    Warning,
    Help,
}

/// Writes `label: message` to stderr. If that fails there is nowhere left to say so.
pub fn tell(label: Label, message: &str) {
    let (name, color) = match label {
        Label::Error => ("error", AnsiColor::Red),
        Label::Warning => ("warning", AnsiColor::Yellow),
        Label::Help => ("help", AnsiColor::Cyan),
    };
    let style = color.on_default().bold();
    let _ = writeln!(anstream::stderr(), "{style}{name}{style:#}: {}", safe_lines(message, "  "));
}

/// Text that may quote a server or another program, with its later lines indented.
pub fn safe_lines(text: &str, indent: &str) -> String {
    let lines: Vec<String> = text.lines().map(|line| visible(line, MESSAGE_LINE_CHARS)).collect();
    lines.join(&format!("\n{indent}"))
}
