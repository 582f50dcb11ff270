//! Making strings meet a schema's rules on length and pattern.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use regex::RegexBuilder;
use verdict_judge::model::TextRules;
use verdict_record::{KEYWORD, Origin};
use verdict_text::as_text;

use super::vocabulary::{COMMON_FORMS, SENTENCE};
use super::wanted::Candidates;

/// Keeps what the schema's rules allow, stretching or making values where none is left.
pub(super) fn fit(mut found: Candidates, rules: &TextRules, seed: u64) -> Candidates {
    for candidate in &mut found.0 {
        let text = as_text(&candidate.value);
        let is_prose = text.starts_with(KEYWORD);
        let text = if is_prose { stretched(&text, rules.shortest) } else { text };
        let cut = rules.longest.filter(|_| is_prose).unwrap_or(usize::MAX);
        candidate.value = text.chars().take(cut).collect::<String>().into();
    }
    let pattern = rules
        .pattern
        .as_deref()
        .and_then(|source| RegexBuilder::new(source).size_limit(1 << 20).build().ok());
    let allows = |text: &str| {
        (rules.shortest..=rules.longest.unwrap_or(usize::MAX)).contains(&text.chars().count())
            && pattern.as_ref().is_none_or(|pattern| pattern.is_match(text))
    };
    let mut kept = Candidates::default();
    for candidate in &found.0 {
        let text = as_text(&candidate.value);
        kept.add(
            candidate.origin,
            [text.to_lowercase(), text].into_iter().rev().find(|text| allows(text)),
        );
    }
    // A pattern for a date also allows a 14th month, so real values go before random ones.
    let common = COMMON_FORMS.iter().copied().filter(|text| pattern.is_some() && allows(text));
    kept.add(Origin::Guess, common.take(2));
    kept.add(
        Origin::Guess,
        rules
            .pattern
            .iter()
            .flat_map(|source| matching(source, seed))
            .filter(|text| allows(text))
            .take(2),
    );
    if kept.is_empty() {
        kept.add(Origin::Guess, found.0.into_iter().map(|candidate| candidate.value));
    }
    kept
}

pub(super) fn stretched(text: &str, shortest: usize) -> String {
    let (lacking, more) = (shortest.saturating_sub(text.chars().count()), format!(" {SENTENCE}"));
    format!("{text}{}", more.repeat(lacking.div_ceil(more.chars().count())))
}

fn matching(pattern: &str, seed: u64) -> Vec<String> {
    // The generator takes no anchors, and would draw `\d` and `\w` from all of Unicode.
    let bare = pattern.trim_start_matches('^').trim_end_matches('$').replace("$|^", "|");
    let ascii = bare
        .replace(r"\d", "[0-9]")
        .replace(r"\w", "[a-z0-9]")
        .replace(r"\s", "[ ]")
        .replace(".*", "[a-z]*")
        .replace(".+", "[a-z]+");
    let Ok(generator) = rand_regex::Regex::compile(&ascii, 6) else { return Vec::new() };
    let mut random = StdRng::seed_from_u64(seed);
    if generator.capacity() > 20_000 {
        Vec::new()
    } else {
        (0..12).map(|_| random.sample::<String, _>(&generator)).collect()
    }
}
