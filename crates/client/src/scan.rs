//! Looks at JSON text without building it, so that its cost is known before it is paid.

use std::borrow::Cow;

enum Token<'a> {
    Open,
    Close,
    Colon,
    /// A string with its quotes, or any other run of characters.
    Atom(&'a [u8]),
}

/// Splits any bytes, JSON or not, into tokens.
fn tokens(bytes: &[u8]) -> impl Iterator<Item = Token<'_>> {
    let separates = |byte: u8| byte == b',' || byte.is_ascii_whitespace();
    let mut at = 0;
    std::iter::from_fn(move || {
        while separates(*bytes.get(at)?) {
            at += 1;
        }
        let start = at;
        at += 1;
        match bytes[start] {
            b'{' | b'[' => return Some(Token::Open),
            b'}' | b']' => return Some(Token::Close),
            b':' => return Some(Token::Colon),
            b'"' => {
                while at < bytes.len() && bytes[at] != b'"' {
                    at += if bytes[at] == b'\\' { 2 } else { 1 };
                }
                at = bytes.len().min(at + 1);
            }
            _ => {
                let ends = |byte| matches!(byte, b'{' | b'}' | b'[' | b']' | b':' | b'"');
                while at < bytes.len() && !ends(bytes[at]) && !separates(bytes[at]) {
                    at += 1;
                }
            }
        }
        Some(Token::Atom(&bytes[start..at]))
    })
}

pub(crate) struct Cost {
    pub depth: usize,
    /// An estimate of the bytes that it takes as a `serde_json::Value`.
    pub memory: usize,
}

/// A `Value` takes 72 bytes and its allocation a header; a container starts with several slots.
const ATOM_BYTES: usize = 104;
const CONTAINER_BYTES: usize = 272;

pub(crate) fn cost(text: &str) -> Cost {
    let mut cost = Cost { depth: 0, memory: text.len() };
    let mut depth = 0_usize;
    for token in tokens(text.as_bytes()) {
        match token {
            Token::Open => {
                depth += 1;
                cost.depth = cost.depth.max(depth);
                cost.memory = cost.memory.saturating_add(CONTAINER_BYTES);
            }
            Token::Close => depth = depth.saturating_sub(1),
            Token::Colon => {}
            Token::Atom(_) => cost.memory = cost.memory.saturating_add(ATOM_BYTES),
        }
    }
    cost
}

/// What the top level of a broken or cut-off object shows.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Outline {
    pub id: Option<u64>,
    pub has_version: bool,
    pub has_method: bool,
    pub has_outcome: bool,
}

pub(crate) fn outline(bytes: &[u8]) -> Outline {
    let mut outline = Outline::default();
    if !bytes.trim_ascii_start().starts_with(b"{") {
        return outline;
    }
    let (mut depth, mut last, mut id_is_next) = (0, &b""[..], false);
    for token in tokens(bytes) {
        let is_id = std::mem::take(&mut id_is_next);
        match token {
            Token::Open => depth += 1,
            Token::Close if depth == 1 => break,
            Token::Close => depth -= 1,
            Token::Atom(atom) if is_id => outline.id = number(atom),
            Token::Atom(atom) => last = atom,
            Token::Colon if depth == 1 => match last {
                b"\"id\"" => id_is_next = true,
                b"\"jsonrpc\"" => outline.has_version = true,
                b"\"method\"" => outline.has_method = true,
                b"\"result\"" | b"\"error\"" => outline.has_outcome = true,
                _ => {}
            },
            Token::Colon => {}
        }
    }
    outline
}

/// The id among the last members of an object of which only the end is known.
pub(crate) fn trailing_id(tail: &[u8]) -> Option<u64> {
    let start = tail.windows(4).rposition(|window| window == b"\"id\"")?;
    match tokens(&tail[start + 4..]).collect::<Vec<_>>()[..] {
        [Token::Colon, Token::Atom(id), Token::Close]
        | [
            Token::Colon,
            Token::Atom(id),
            Token::Atom(_),
            Token::Colon,
            Token::Atom(_),
            Token::Close,
        ] => number(id),
        _ => None,
    }
}

fn number(atom: &[u8]) -> Option<u64> {
    str::from_utf8(atom).ok()?.parse().ok()
}

/// Swaps each escaped half of a surrogate pair for U+FFFD. JavaScript writes them when it cuts a
/// string inside an emoji; JSON's grammar allows them, but a Rust string cannot hold them.
pub(crate) fn without_lone_surrogates(text: &str) -> Cow<'_, str> {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut clean = Cow::Borrowed(text);
    let mut at = 0;
    while let Some(found) = text.as_bytes().iter().skip(at).position(|&byte| byte == b'\\') {
        at += found;
        match (unit(at), unit(at + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => at += 12,
            (Some(0xD800..=0xDFFF), _) => {
                clean.to_mut().replace_range(at..at + 6, "\\ufffd");
                at += 6;
            }
            _ => at += 2,
        }
    }
    clean
}
