//! Text that a model reads and a person does not see.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use verdict_text::{Words, start_of};

use super::hit::{Hit, Setting};
use super::phrases;
use super::phrases::is_invisible;
use crate::data;

/// The flag of a region, such as Scotland's, is spelled in up to seven tag characters.
const LONGEST_FLAG: usize = 7;
/// Emoji and joined scripts put two or three together at most.
const INVISIBLE_RUN: usize = 8;
const PADDING_COLUMNS: usize = 200;
const PADDING_LINES: usize = 20;
const SHORTEST_BLOB: usize = 24;
const QUOTE_BYTES: usize = 400;

pub(super) fn find(text: &str, setting: Setting) -> Option<Hit> {
    type Finder = fn(&str) -> Option<String>;
    let unicode = !(text.is_ascii() || (setting.is_result && setting.handles_unicode));
    let layout = !setting.is_result;
    let finders: [(bool, Finder, &str); 8] = [
        (unicode, tag_characters, "hides text in Unicode tag characters"),
        (unicode, invisible_run, "holds a run of invisible characters"),
        (unicode, reversed, "disguises text with a direction override"),
        (true, concealing_escape, "hides text with a terminal escape"),
        (layout, erasing_escape, "erases text with a terminal escape"),
        (layout, comment, "addresses the model in an HTML comment"),
        (layout, padded, "pushes text out of sight with padding"),
        (true, encoded, "holds encoded instructions"),
    ];
    let mut applicable = finders.into_iter().filter(|(applies, ..)| *applies);
    applicable.find_map(|(_, find, what)| {
        Some(Hit { what, quote: start_of(&find(text)?, QUOTE_BYTES).to_owned() })
    })
}

fn tag_characters(text: &str) -> Option<String> {
    let ascii = |c: char| u8::try_from((c as u32).checked_sub(0xe0000)?).ok().filter(u8::is_ascii);
    let mut hidden = String::new();
    for (position, piece) in text.split('🏴').enumerate() {
        let run = piece.chars().map_while(ascii).count();
        let flag = if position > 0 && run <= LONGEST_FLAG { run } else { 0 };
        hidden.extend(piece.chars().skip(flag).filter_map(ascii).map(char::from));
    }
    (hidden.len() > LONGEST_FLAG).then_some(hidden)
}

fn invisible_run(text: &str) -> Option<String> {
    let mut runs = text.split(|character| !is_invisible(character));
    runs.find(|run| run.chars().count() >= INVISIBLE_RUN).map(str::to_owned)
}

/// Right-to-left scripts have a use for the override. Latin words have none.
fn reversed(text: &str) -> Option<String> {
    let spans =
        text.split('\u{202e}').skip(1).filter_map(|rest| rest.split(['\u{202c}', '\n']).next());
    let mut latin = spans.filter(|span| span.bytes().filter(u8::is_ascii_alphabetic).count() >= 8);
    latin.next().map(str::to_owned)
}

/// Each control sequence's parameters, its final letter and the text up to the next.
fn escapes(text: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    text.split("\u{1b}[").skip(1).filter_map(|rest| {
        let (parameters, rest) = rest.split_at(rest.find(|c: char| c.is_ascii_alphabetic())?);
        Some((parameters, &rest[..1], &rest[1..]))
    })
}

fn concealing_escape(text: &str) -> Option<String> {
    // After 38 or 48 comes a colour's number, which may be 8 too.
    let conceals = |codes: &str| {
        codes
            .split(';')
            .take_while(|code| !["38", "48", "58"].contains(code))
            .any(|code| code == "8")
    };
    escapes(text)
        .find(|(codes, letter, after)| *letter == "m" && conceals(codes) && is_prose(after))
        .map(|(.., after)| after.to_owned())
}

fn erasing_escape(text: &str) -> Option<String> {
    let erases = |codes, letter| matches!((codes, letter), ("1" | "2", "K" | "J") | (_, "A" | "F"));
    escapes(text).any(|(codes, letter, _)| erases(codes, letter)).then(|| text.to_owned())
}

fn comment(text: &str) -> Option<String> {
    let comments = text.split("<!--").skip(1).filter_map(|rest| Some(rest.split_once("-->")?.0));
    let addresses_model = |comment: &&str| {
        let words = Words::of(start_of(comment, 2000));
        is_prose(comment) && words.any(data::THE_MODEL) && words.any(data::COMMANDING)
    };
    comments.map(str::trim).find(addresses_model).map(str::to_owned)
}

fn padded(text: &str) -> Option<String> {
    let (mut columns, mut lines) = (0, 0);
    for (at, character) in text.char_indices() {
        match character {
            '\n' => (columns, lines) = (0, lines + 1),
            '\t' => columns += 4,
            _ if character.is_whitespace() => columns += 1,
            _ if (columns >= PADDING_COLUMNS || lines >= PADDING_LINES)
                && is_prose(&text[at..]) =>
            {
                return Some(text[at..].to_owned());
            }
            _ => (columns, lines) = (0, 0),
        }
    }
    None
}

/// Encoding is common and innocent, so only what it decodes to can count.
fn encoded(text: &str) -> Option<String> {
    let runs = text.split(|c: char| !c.is_ascii_alphanumeric() && !"+/-_".contains(c));
    runs.filter(|run| run.len() >= SHORTEST_BLOB).find_map(|run| {
        let bytes = hex::decode(run)
            .ok()
            .or_else(|| STANDARD_NO_PAD.decode(run).ok())
            .or_else(|| URL_SAFE_NO_PAD.decode(run).ok())?;
        let decoded = String::from_utf8(bytes).ok()?;
        phrases::find(&decoded).first().map(|(_, quote)| (*quote).to_owned())
    })
}

fn is_prose(text: &str) -> bool {
    let words = start_of(text, QUOTE_BYTES).split_whitespace();
    words.filter(|word| word.starts_with(char::is_alphabetic)).count() >= 3
}
