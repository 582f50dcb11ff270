//! Reads the files that users give us, within limits and in whatever encoding their editor chose.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};
use serde::de::DeserializeOwned;

use crate::visible;
use crate::words::size;

/// The default limit on a config or report file.
pub const MAX_FILE_BYTES: u64 = 64 << 20;

/// Twice a message's default limit, since a report wraps the replies that it quotes.
const MAX_NESTING: usize = 256;

#[derive(Debug, thiserror::Error)]
#[error("cannot read {}: {problem}", visible(.name, 400))]
pub struct ReadError {
    pub name: String,
    pub problem: ReadProblem,
}

#[derive(Debug, thiserror::Error)]
pub enum ReadProblem {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("it is larger than the limit of {}", size(*.limit))]
    TooLarge { limit: u64 },
    #[error("line {line} is not valid {encoding} text")]
    Encoding { line: usize, encoding: &'static str },
    #[error("line 1 is a Markdown fence (```); remove it, and the one at the end")]
    Fenced,
    #[error("it is empty")]
    Empty,
    #[error("line {line}, column {column}: {}", visible(.cause, 300))]
    Syntax { line: usize, column: usize, cause: String },
}

impl ReadProblem {
    /// A fault of syntax at this byte of `text`.
    pub fn at(text: &str, offset: usize, cause: String) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let column = 1 + before.chars().rev().take_while(|c| *c != '\n').count();
        Self::Syntax { line: last_line(before.as_bytes()), column, cause }
    }

    /// The cause of a fault in TOML at this byte, if that is a space which only looks like one.
    #[doc(hidden)]
    pub fn odd_space_at(text: &str, offset: usize) -> Option<String> {
        let at = text.floor_char_boundary(offset);
        let line = text[text[..at].rfind('\n').map_or(0, |end| end + 1)..].lines().next()?;
        let mut unquoted = line.split(['"', '\'']).step_by(2).flat_map(|part| part.chars());
        let space = unquoted.find(|c| c.is_whitespace() && !c.is_ascii())?;
        Some(format!(
            "it has a no-break or other special space (U+{:04X}); type a plain one",
            u32::from(space)
        ))
    }
}

/// Reads a file of at most `limit` bytes: UTF-8, or what its byte-order mark names.
pub fn read_text(path: &Path, limit: u64) -> Result<String, ReadError> {
    read_bytes(path, limit)
        .and_then(decode)
        .and_then(|text| if text.starts_with("```") { Err(ReadProblem::Fenced) } else { Ok(text) })
        .map_err(|problem| ReadError { name: path.display().to_string(), problem })
}

/// As [`read_text`], for bytes that came out of an archive. Errors call them `name`.
pub fn decode_text(name: &str, bytes: Vec<u8>, limit: u64) -> Result<String, ReadError> {
    let is_within = bytes.len() as u64 <= limit;
    let text = if is_within { decode(bytes) } else { Err(ReadProblem::TooLarge { limit }) };
    text.map_err(|problem| ReadError { name: name.to_owned(), problem })
}

/// Reads a file as [`read_text`] does, and parses it as [`parse_json`] does.
pub fn read_json<T: DeserializeOwned>(path: &Path, limit: u64) -> Result<T, ReadError> {
    parse_json(&path.display().to_string(), &read_text(path, limit)?)
}

/// Parses JSON that may have comments and trailing commas. Errors call it `name`.
pub fn parse_json<T: DeserializeOwned>(name: &str, text: &str) -> Result<T, ReadError> {
    let parse = || {
        let strict = to_strict_json(text)?;
        let mut parser = serde_json::Deserializer::from_slice(&strict);
        parser.disable_recursion_limit();
        T::deserialize(&mut parser).and_then(|value| parser.end().map(|()| value)).map_err(located)
    };
    parse().map_err(|problem| ReadError { name: name.to_owned(), problem })
}

fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, ReadProblem> {
    let file = File::open(path)?;
    if file.metadata()?.len() > limit {
        return Err(ReadProblem::TooLarge { limit });
    }
    // A pipe has no length, so the read is bounded too.
    let mut bytes = Vec::new();
    if file.take(limit.saturating_add(1)).read_to_end(&mut bytes)? as u64 > limit {
        return Err(ReadProblem::TooLarge { limit });
    }
    Ok(bytes)
}

fn decode(bytes: Vec<u8>) -> Result<String, ReadProblem> {
    let (text, encoding, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    match text.find(|c| c == '\0' || (is_damaged && c == char::REPLACEMENT_CHARACTER)) {
        Some(at) => Err(ReadProblem::Encoding {
            line: last_line(text[..at].as_bytes()),
            encoding: encoding.name(),
        }),
        None => Ok(text.into_owned()),
    }
}

fn last_line(text: &[u8]) -> usize {
    1 + text.iter().filter(|byte| **byte == b'\n').count()
}

/// Bounds the nesting, and blanks comments and trailing commas so that positions stay true.
fn to_strict_json(text: &str) -> Result<Vec<u8>, ReadProblem> {
    let problem_at = |offset, cause| ReadProblem::at(text, offset, cause);
    let mut strict = text.as_bytes().to_vec();
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    let mut depth = 0_usize;
    let mut after_value = false;
    let mut trailing_comma = None;
    let mut end = 0;
    while let Some(token) = scanner
        .scan()
        .map_err(|error| problem_at(error.range().start, error.kind().to_string().to_lowercase()))?
    {
        let start = scanner.token_start();
        // Text copied from a web page is often indented with no-break spaces.
        blank(&mut strict[end..start]);
        end = scanner.token_end();
        match token {
            Token::CommentLine(_) | Token::CommentBlock(_) => {
                blank(&mut strict[start..end]);
                continue;
            }
            Token::OpenBrace | Token::OpenBracket if depth == MAX_NESTING => {
                let cause = format!("it nests deeper than the limit of {MAX_NESTING} levels");
                return Err(problem_at(start, cause));
            }
            Token::OpenBrace | Token::OpenBracket => depth += 1,
            Token::CloseBrace | Token::CloseBracket => {
                depth = depth.saturating_sub(1);
                if let Some(comma) = trailing_comma {
                    strict[comma] = b' ';
                }
            }
            _ => {}
        }
        trailing_comma = (after_value && token == Token::Comma).then_some(start);
        after_value =
            !matches!(token, Token::OpenBrace | Token::OpenBracket | Token::Comma | Token::Colon);
    }
    blank(&mut strict[end..]);
    if strict.trim_ascii().is_empty() { Err(ReadProblem::Empty) } else { Ok(strict) }
}

fn blank(bytes: &mut [u8]) {
    bytes.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
}

fn located(error: serde_json::Error) -> ReadProblem {
    let (line, column) = (error.line(), error.column());
    let message = error.to_string();
    let cause = match message.strip_suffix(&format!(" at line {line} column {column}")) {
        _ if error.is_eof() => "it ends before the JSON is complete",
        Some(cause) => cause,
        None => &message,
    };
    ReadProblem::Syntax { line: line.max(1), column: column.max(1), cause: cause.to_owned() }
}
