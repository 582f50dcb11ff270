//! Writes to stdout and stderr without panicking when they are closed or full.

use std::io::{self, ErrorKind, Write};

use anstream::{AutoStream, ColorChoice};
use clap::ValueEnum;
use serde::Serialize;
use verdict_report::terminal;

use crate::exit::Failure;
pub use crate::message::{Label, safe_lines, tell};

/// Prose is hard to read in longer lines, however wide the window.
const WIDEST: usize = 120;

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

/// Writes data to stdout. A reader that has seen enough and left, as `head` does, is no error.
pub fn print(text: &str) -> Result<(), Failure> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::machine(format!("cannot write to stdout: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn json(value: &impl Serialize) -> Result<String, Failure> {
    verdict_report::to_json(value)
        .map_err(|error| Failure::machine(format!("cannot write JSON: {error}")))
}

/// The width and colour that suit stdout.
pub fn stdout_options(verbose: bool) -> terminal::Options {
    let window = terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into());
    let columns = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    terminal::Options {
        width: window.or(columns).unwrap_or(terminal::Options::default().width).min(WIDEST),
        color: AutoStream::choice(&io::stdout()) != ColorChoice::Never,
        verbose,
    }
}
