//! People's own words, made safe to show.

use verdict_report::visible;

use super::limits;

/// Persian, the Indic scripts and joined emoji are misspelt without these.
const JOINERS: [char; 2] = ['\u{200c}', '\u{200d}'];

/// The whole text with its line breaks, and with what could hide or mislead written out.
pub fn prose(text: &str) -> String {
    text.lines().map(|line| prose_line(&line.replace('\t', "    "))).collect::<Vec<_>>().join("\n")
}

fn prose_line(line: &str) -> String {
    let shown = |part| visible(part, 10 * limits::ESSAY_CHARS);
    let parts = line.split_inclusive(JOINERS).map(|part| match part.strip_suffix(JOINERS) {
        // After ASCII, or after another joiner, one joins nothing and can only hide something.
        Some(joined) if joined.ends_with(|c: char| !c.is_ascii()) => {
            shown(joined) + &part[joined.len()..]
        }
        _ => shown(part),
    });
    parts.collect()
}
