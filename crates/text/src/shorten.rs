//! Taking a part of a text.

/// At most `limit` bytes from the start, ending on a whole character.
pub fn start_of(text: &str, limit: usize) -> &str {
    &text[..text.floor_char_boundary(limit)]
}

/// The last lines of some output, where the cause usually is.
pub fn end_of(output: &str) -> String {
    const MOST_BYTES: usize = 3000;
    output[output.ceil_char_boundary(output.len().saturating_sub(MOST_BYTES))..].trim().to_owned()
}

/// The start of a text on one line, short enough to quote.
pub fn excerpt(text: &str) -> String {
    let flat = start_of(text, 600).split_whitespace().collect::<Vec<_>>().join(" ");
    match start_of(&flat, 160) {
        whole if whole.len() == flat.len() => flat,
        start => format!("{start}…"),
    }
}

/// The text with `stand_in` for each of the parts. The longest go first, since they may hold others.
pub fn masked<'a>(text: &str, parts: impl Iterator<Item = &'a str>, stand_in: &str) -> String {
    let mut parts: Vec<&str> = parts.collect();
    parts.sort_by_key(|part| std::cmp::Reverse(part.len()));
    parts.iter().fold(text.to_owned(), |text, part| text.replace(part, stand_in))
}
