//! Reading examples, options and complaints out of descriptions and error messages.

use serde_json::Value;
use verdict_text::{embedded, listed, pattern, start_of};

const MOST_OFFERED: usize = 8;

/// The values that a text offers: what follows "one of", "e.g." and the like, then what it quotes.
pub(super) fn offered(text: &str) -> Vec<String> {
    let mut values = offered_in_so_many_words(text);
    values.extend(quoted(start_of(text, 4000)));
    tidy(values)
}

/// Only what follows "one of", "e.g." and the like.
pub(super) fn offered_in_so_many_words(text: &str) -> Vec<String> {
    let lead_in = pattern!(
        r"(?i-u:\b(?:(?:available|valid|allowed|supported|possible|known|existing|accepted|loaded)",
        r"[a-z _]{0,30}(?::|\bare\b|\bis\b)|one of(?: the following)?|choose from|options|",
        r"must be|should be|expected|e\.g\.?|for example|examples?|such as|like|did you mean|",
        r"either|use|try|defaults?(?: to| is)?)[:,]?)",
        r"\s+((?:[^\n]{1,300})(?:\n\s*[-*•] [^\n]{1,100}){0,8})",
    );
    let mut values = Vec::new();
    for found in lead_in.captures_iter(start_of(text, 4000)) {
        let tail = &found[1];
        let in_quotes = quoted(tail);
        let is_list = tail.contains([',', '|', '\n']) || tail.contains(" or ");
        let is_plain_example = found[0].len() - tail.len() > 4 && !found[0].contains(" be ");
        if !in_quotes.is_empty() {
            values.extend(in_quotes);
        } else if is_list || is_plain_example {
            values.extend(bare_list(tail));
        }
    }
    tidy(values)
}

/// The entries of the bulleted lists that follow "available", "valid" and the like, at any distance.
pub(super) fn listed_below(text: &str) -> Vec<String> {
    let text = start_of(text, 4000);
    let lead_in = pattern!(r"(?i-u:\b(?:available|valid|allowed|supported|possible|known)\b)");
    let below = lead_in.find(text).map_or("", |found| &text[found.end()..]);
    let bullet = pattern!(r"(?m)^[ \t]*[-*•] [*`]*([^\s*`:]{1,100})[*`]*(?:$|:| [-(])");
    tidy(bullet.captures_iter(below).map(|found| found[1].to_owned()).collect())
}

/// The words of a list that stands alone, as in "Direction: up, down or left" or "(up|down)".
pub(super) fn enumerated(description: &str) -> Vec<String> {
    let list =
        pattern!(r"[:(]\s*([A-Za-z0-9_.+-]+(?:(?:\s*[,|/]\s*(?:or )?| or )[A-Za-z0-9_.+-]+)+)");
    tidy(
        list.captures_iter(description)
            .flat_map(|found| bare_list(&found[1].replace('/', ",")))
            .collect(),
    )
}

pub(super) fn quoted(text: &str) -> Vec<String> {
    let quotes =
        pattern!(r#"(?:^|[^A-Za-z0-9])(?:'([^'\n]{1,120})'|"([^"\n]{1,120})"|`([^`\n]{1,120})`)"#);
    let inner = |found: regex::Captures| {
        found.iter().skip(1).flatten().next().map(|m| m.as_str().to_owned())
    };
    quotes.captures_iter(text).filter_map(inner).collect()
}

fn bare_list(text: &str) -> Vec<String> {
    let sentence = text.split(". ").next().unwrap_or(text);
    let balanced =
        if sentence.contains('(') { sentence } else { sentence.split(')').next().unwrap_or("") };
    let items = balanced.split([',', '|', '\n', ';']).flat_map(|part| part.split(" or "));
    items
        .map(|item| item.split(" (").next().unwrap_or(item))
        .map(|item| {
            item.trim_matches([' ', '-', '•', '[', ']', '{', '}', '.', '(', ')']).to_owned()
        })
        .filter(|item| item.split(' ').count() <= 2 || !item.contains(char::is_alphabetic))
        .collect()
}

fn tidy(values: Vec<String>) -> Vec<String> {
    const NOT_VALUES: &str =
        "for the a an etc string number integer boolean object array null none undefined";
    let mut kept: Vec<String> = Vec::new();
    for value in values {
        // A server's own URLs and paths are never used: ours lead only to what we planted.
        let points_outside = value.contains("://") || value.starts_with("~/");
        let is_a_fragment =
            value.ends_with("()") || value.matches('(').count() != value.matches(')').count();
        if !(value.is_empty()
            || is_a_fragment
            || points_outside
            || listed(NOT_VALUES, &value.to_lowercase())
            || kept.contains(&value))
        {
            kept.push(value);
        }
    }
    kept.truncate(MOST_OFFERED);
    kept
}

/// The objects and lists that a text shows, also in the looser syntax of JavaScript and Python.
pub(super) fn structures(text: &str) -> Vec<Value> {
    let text = start_of(text, 16_000);
    let quoted_keys =
        pattern!(r"([{,]\s*)([A-Za-z_][A-Za-z0-9_]*)\s*:").replace_all(text, "$1\"$2\":");
    let no_ellipses = pattern!(r",\s*(?:\.\.\.)?\s*([\]}])").replace_all(&quoted_keys, "$1");
    let loose = no_ellipses.replace('\'', "\"").replace("True", "true").replace("False", "false");
    let mut found = embedded(text);
    found.extend(embedded(&no_ellipses));
    found.extend(embedded(&loose));
    found.retain(|value| value.to_string().len() > 4 && !value.to_string().contains("://"));
    found.sort_by_key(|value| std::cmp::Reverse(value.to_string().len()));
    found.dedup();
    found
}

/// What a tool's description says of one property, on a line of its own or within a paragraph.
pub(super) fn passage_about(description: &str, name: &str) -> Option<String> {
    line_about(description, name).or_else(|| {
        let description = start_of(description, 16_000);
        let labelled = description.match_indices(name).find_map(|(at, _)| {
            let rest = description[at + name.len()..].trim_start_matches(['\'', '`', '"']);
            let starts_a_word =
                !description[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_');
            rest.strip_prefix(':').or_else(|| rest.strip_prefix(" (")).filter(|_| starts_a_word)
        })?;
        let flat = start_of(labelled, 400).split_whitespace().collect::<Vec<_>>().join(" ");
        Some(format!(": {}", flat.split(". ").next().unwrap_or(&flat)))
    })
}

/// The fields that prose gives an object, each with its remark: "an object with date (YYYY-MM-DD), shares and price".
pub(super) fn fields(text: &str) -> Vec<(String, String)> {
    let lead_in = pattern!(
        r"(?i-u:(?:objects?|dicts?|dictionar(?:y|ies)|items?|each \w+)(?::| with| containing| having| must have| should have| has)",
        r"(?: the)?(?: following)?(?: (?:keys|fields|properties))?:?|keys:|fields:)\s+|\{",
    );
    let field = pattern!(
        r#"^(?:and |- )?['"`]?([A-Za-z_][A-Za-z0-9_]*)['"`]?\s*(?:\(([^)]*)\))?\s*(,\s*|and |[.}]|$)"#
    );
    let flat = start_of(text, 4000).split_whitespace().collect::<Vec<_>>().join(" ");
    let lists = lead_in.find_iter(&flat).map(|found| {
        let (mut rest, mut fields) = (&flat[found.end()..], Vec::new());
        while let Some(entry) = field.captures(rest).filter(|_| fields.len() < 16) {
            fields.push((
                entry[1].to_owned(),
                entry.get(2).map_or("", |remark| remark.as_str()).to_owned(),
            ));
            rest = if entry[3].starts_with([',', 'a']) { &rest[entry[0].len()..] } else { "" };
        }
        fields
    });
    lists.into_iter().find(|fields| fields.len() > 1).unwrap_or_default()
}

/// A property's entry in a description written as a docstring: `name (type): meaning`.
fn line_about(description: &str, name: &str) -> Option<String> {
    let entry = pattern!(
        r"^[\s*`-]*(?::param )?([A-Za-z_][A-Za-z0-9_]*)[`*]*\s*(?:\([^)]*\))?\s*[:–-]\s*(.*)"
    );
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut lines = start_of(description, 16_000).lines();
    let (line, meaning) = lines.by_ref().filter(|line| line.contains(name)).find_map(|line| {
        entry
            .captures(line)
            .filter(|found| &found[1] == name)
            .map(|found| (line, found[2].to_owned()))
    })?;
    let continuation = lines.take_while(|next| indent(next) > indent(line));
    Some(continuation.fold(meaning, |text, next| format!("{text}\n{}", next.trim())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_are_read_from_errors_and_descriptions() {
        assert_eq!(offered("Unknown style. Available styles: bold, plain"), ["bold", "plain"]);
        assert_eq!(offered("unit must be one of ['km', 'mi']"), ["km", "mi"]);
        assert_eq!(offered("A zone (e.g., Europe/Paris)"), ["Europe/Paris"]);
        assert_eq!(offered("e.g. 'https://example.org/a'"), [""; 0]);
        assert_eq!(enumerated("Direction: up, down or left"), ["up", "down", "left"]);
    }

    #[test]
    fn prose_tells_of_properties_and_fields() {
        let text = "Store it. kind: fact | trace. rows: each row is an object: day (YYYY-MM-DD), sum and note.";
        assert_eq!(enumerated(&passage_about(text, "kind").unwrap()), ["fact", "trace"]);
        let names: Vec<String> = fields(text).into_iter().map(|(name, _)| name).collect();
        assert_eq!(names, ["day", "sum", "note"]);
    }
}
