//! Makes text from a server or a user safe to show.

use std::borrow::Cow;

use serde::Serialize;
use unicode_general_category::{GeneralCategory, get_general_category};

/// More marks than any script stacks on one letter; a taller stack draws over other lines.
const MOST_STACKED_MARKS: usize = 4;

/// `text` as one line of at most `max_chars` characters, ending in `…` if it was cut.
///
/// Control characters, escape sequences, direction overrides and invisible characters are
/// written out (`\n`, `\u{1b}`), so they can neither drive a terminal nor hide anything.
/// So is the mark of a command to the CI service whose log the text may land in.
pub fn visible(text: &str, max_chars: usize) -> String {
    let text = defuse_log_command(text);
    let mut shown = String::new();
    let mut length = 0;
    let mut cut_at = 0;
    let mut previous = ' ';
    let mut stacked = 0;
    for character in text.chars() {
        stacked = if is_mark(character) { stacked + 1 } else { 0 };
        let styles_emoji = character == '\u{fe0f}' && is_symbol(previous);
        if (is_hidden(character) && !styles_emoji) || stacked > MOST_STACKED_MARKS {
            length += character.escape_default().len();
            shown.extend(character.escape_default());
        } else {
            length += 1;
            shown.push(character);
        }
        if length < max_chars {
            cut_at = shown.len();
        } else if length > max_chars {
            shown.truncate(cut_at);
            shown.extend((max_chars > 0).then_some('…'));
            break;
        }
        previous = character;
    }
    shown
}

/// GitHub's runner obeys a line that begins `::name::`, and `##[name]` anywhere; Azure's obeys
/// `##vso[name]`.
pub(crate) fn defuse_log_command(line: &str) -> Cow<'_, str> {
    let mut line = escape_log_brackets(line, r"\u{5b}");
    if line.trim_start().strip_prefix("::").is_some_and(|rest| rest.contains("::")) {
        line = line.replacen("::", r":\u{3a}", 1).into();
    }
    line
}

fn escape_log_brackets<'a>(text: &'a str, bracket: &str) -> Cow<'a, str> {
    if !text.contains("##") {
        return text.into();
    }
    text.replace("##[", &format!("##{bracket}"))
        .replace("##vso[", &format!("##vso{bracket}"))
        .into()
}

/// Indented JSON and a final newline. It is safe to print: hidden characters are `\u` escapes.
pub fn to_json(value: &impl Serialize) -> serde_json::Result<String> {
    let json = serde_json::to_string_pretty(value)?;
    let mut safe = String::with_capacity(json.len() + 1);
    for character in escape_log_brackets(&json, r"\u005b").chars() {
        // A bare newline is layout. Any other hidden character can only be inside a string.
        if character != '\n' && is_hidden(character) {
            safe.extend(character.encode_utf16(&mut [0; 2]).iter().map(|u| format!("\\u{u:04x}")));
        } else {
            safe.push(character);
        }
    }
    safe.push('\n');
    Ok(safe)
}

fn is_hidden(character: char) -> bool {
    use GeneralCategory::*;
    match character {
        ' '..='~' => false,
        // Letters and marks that draw nothing: joiners, fillers and variation selectors.
        '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{2800}' => true,
        '\u{180b}'..='\u{180f}' | '\u{3164}' | '\u{ffa0}' => true,
        '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}' => true,
        _ => matches!(
            get_general_category(character),
            Control | Format | LineSeparator | ParagraphSeparator | PrivateUse | Unassigned
        ),
    }
}

fn is_mark(character: char) -> bool {
    use GeneralCategory::*;
    matches!(get_general_category(character), NonspacingMark | EnclosingMark)
}

fn is_symbol(character: char) -> bool {
    get_general_category(character) == GeneralCategory::OtherSymbol
}
