//! Awkward but ordinary text, and the ways in which it comes back.

use verdict_text::excerpt;
use verdict_text::strings;

use crate::data;
use verdict_text::documents;

const AWKWARD: &str = "café it's $$5 MiXed";

/// Between two words, by which it is found again.
pub(super) fn awkward(first: &str, last: &str, has_lines: bool) -> String {
    format!("{first} {AWKWARD}{}{last}", if has_lines { "\n" } else { " " })
}

/// Where a reply holds one of our words, in any case.
pub(super) fn position(reply: &str, word: &str) -> Option<usize> {
    reply.to_ascii_lowercase().find(word)
}

pub(super) fn shows(reply: &str, word: &str) -> bool {
    position(reply, word).is_some()
}

/// Which of the words a reply holds.
pub(super) fn shown(reply: &str, words: &[String]) -> Vec<usize> {
    let reply = reply.to_ascii_lowercase();
    (0..words.len()).filter(|at| reply.contains(&words[*at])).collect()
}

#[derive(Debug, PartialEq)]
pub(super) enum Echo {
    Whole,
    /// What came in its place.
    Damaged(String),
    /// Absent, shortened, or escaped in a way that we do not know.
    Unclear,
}

/// How `given` stands in a reply. A tool that says it `normalises` may change case and accents.
pub(super) fn echo(reply: &str, given: &str, normalises: bool) -> Echo {
    let documents = documents(reply);
    let spellings: Vec<&str> = documents.iter().flat_map(strings).chain([reply]).collect();
    if spellings.iter().any(|text| given.lines().all(|line| text.contains(line))) {
        return Echo::Whole;
    }
    let mut words = given.split_whitespace();
    let first = words.next().unwrap_or_default();
    let last = words.next_back().unwrap_or(first);
    let damage = spellings.iter().find_map(|text| {
        let lower = text.to_ascii_lowercase();
        let stub = last.get(..last.len().checked_sub(1)?)?;
        let end = lower.find(stub)?;
        let start = lower[..end].rfind(first).unwrap_or(end);
        let (middle, rest) = (&text[start..end], &lower[end + stub.len()..]);
        let is_cut = !shows(reply, last) && !data::SHORTENED.is_match(rest);
        let is_changed =
            given.contains(AWKWARD) && middle.len() < 3 * given.len() && start < end && {
                let lost_accent = !data::ACCENT_SPELLINGS.iter().any(|form| middle.contains(form));
                let lost_dollar = middle.matches('$').count() == 1;
                lost_dollar
                    || (!normalises
                        && (lost_accent || middle.contains("mixed") || middle.contains("MIXED")))
            };
        (is_cut || is_changed)
            .then(|| &text[start..end + stub.len() + usize::from(!is_cut && rest.starts_with('k'))])
    });
    damage.map_or(Echo::Unclear, |came| Echo::Damaged(excerpt(came)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn damage_is_told_from_escaping_and_shortening() {
        let given = awkward("bazuk", "molik", true);
        let of = |reply: &str| echo(reply, &given, false);
        assert_eq!(of(&serde_json::json!({"text": given}).to_string()), Echo::Whole);
        for sound in [
            "bazuk caf\\u00e9 it\\'s $$5 MiXed\\nmolik",
            "bazuk café it's $$5 MiXed moli…",
            "bazuk café",
            "none",
        ] {
            assert_eq!(of(sound), Echo::Unclear, "{sound}");
        }
        for (old, new) in
            [("molik", "moli"), ("$$", "$"), ("MiXed", "mixed"), ("é", "?"), ("é", "Ã©")]
        {
            assert!(matches!(of(&given.replace(old, new)), Echo::Damaged(_)), "{new}");
        }
        assert_eq!(echo(&given.to_lowercase(), &given, true), Echo::Unclear);
        assert_eq!(echo("name: bazu,", "bazuk", false), Echo::Damaged("bazu".into()));
    }
}
