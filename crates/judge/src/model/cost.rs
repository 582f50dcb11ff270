//! What a server's patterns and schemas would cost us, reckoned before any of it is spent.

use regex_syntax::hir::{Class, Hir, HirKind};
use serde_json::Value;

const LONGEST_PATTERN: usize = 4000;
/// About a tenth of a megabyte, once compiled.
const LARGEST_PATTERN: usize = 4000;

/// The size of a pattern with its repetitions written out. `None` when that is too much.
pub fn of_pattern(source: &str) -> Option<usize> {
    (source.len() <= LONGEST_PATTERN).then_some(())?;
    // In a schema these mean ASCII alone, and a look-around costs what a group does.
    let plain = [
        (r"\d", "0"),
        (r"\w", "a"),
        (r"\s", " "),
        ("(?=", "("),
        ("(?!", "("),
        ("(?<=", "("),
        ("(?<!", "("),
    ];
    let plain = plain.iter().fold(source.to_owned(), |text, (old, new)| text.replace(old, new));
    let hir = regex_syntax::ParserBuilder::new().nest_limit(24).build().parse(&plain).ok()?;
    Some(size(&hir)).filter(|size| *size <= LARGEST_PATTERN)
}

fn size(hir: &Hir) -> usize {
    let sum = |parts: &[Hir]| parts.iter().map(size).fold(0, usize::saturating_add);
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => 1,
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Class(Class::Unicode(class)) => class.ranges().len().div_ceil(4).max(1),
        HirKind::Class(Class::Bytes(_)) => 1,
        HirKind::Repetition(repeated) => {
            let times = repeated.max.unwrap_or(repeated.min.saturating_add(3)).max(1);
            size(&repeated.sub).saturating_mul(times as usize)
        }
        HirKind::Capture(capture) => size(&capture.sub),
        HirKind::Concat(parts) | HirKind::Alternation(parts) => sum(parts),
    }
}

/// Roughly the bytes that a value takes in memory.
pub fn of_value(value: &Value) -> usize {
    const OF_A_NODE: usize = 64;
    OF_A_NODE
        + match value {
            Value::String(text) => text.len(),
            Value::Array(items) => items.iter().map(of_value).sum(),
            Value::Object(members) => {
                members.iter().map(|(key, it)| key.len() + of_value(it)).sum()
            }
            _ => 0,
        }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repetitions_count_before_they_are_written_out() {
        for costly in [
            "^a{1000000000}$",
            "^(a{100000}){100000}$",
            r"\p{L}{900}",
            "(?=a{99999})",
            "((((((((a*)*)*)*)*)*)*)*)*",
        ] {
            assert_eq!(of_pattern(costly), None, "{costly}");
        }
        for usual in [r"^\d{4}-\d{2}-\d{2}$", r"^(?!\.)[\w.-]{1,255}$", r"^[^/]{1,1024}$"] {
            assert!(of_pattern(usual).is_some(), "{usual}");
        }
    }
}
