//! The terms that find an entry, and its place in the ranked list.
//! Each word has a list of entries that is already in rank order,
//! so a page costs the same however many entries there are.

use std::collections::BTreeSet;

use verdict_report::Grade;

use super::wire::{Entry, Tool};
use super::{input, limits};
use crate::{Category, Error, Result};

/// A place has the score in its high bits and part of the id below, which settles ties.
const ID_BITS: u32 = 48;
const UNGRADED: f64 = -1.0;
const WORD_CHARS: usize = 32;
const SHORTEST_PREFIX: usize = 2;
const WORDS_OF_PROSE: usize = 120;

pub fn place(entry: &Entry) -> i64 {
    let composite = entry.score.as_ref().map_or(UNGRADED, |score| score.composite);
    first_place(composite) | (entry.entry_id.as_u128() >> (128 - ID_BITS)) as i64
}

pub fn first_place(composite: f64) -> i64 {
    (((100.0 - composite) * 10.0).round() as i64) << ID_BITS
}

/// An entry is found by any beginning of a word in its name, and by whole words elsewhere.
pub fn terms(entry: &Entry, tools: &[Tool]) -> BTreeSet<String> {
    let mut terms = BTreeSet::from([category_term(entry.category)]);
    let locator = entry.locator.replace("%40", "");
    for word in
        [&entry.name, &locator].into_iter().chain(&entry.vendor).flat_map(|text| words(text))
    {
        let ends = word.char_indices().map(|(at, _)| at).skip(SHORTEST_PREFIX);
        terms.extend(ends.map(|end| singular(&word[..end])));
        terms.insert(singular(&word));
    }
    let prose = entry.description.iter().chain(tools.iter().map(|tool| &tool.name));
    terms.extend(
        prose.flat_map(|text| words(text)).take(WORDS_OF_PROSE).map(|word| singular(&word)),
    );
    terms
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(|word| word.to_lowercase().chars().take(WORD_CHARS).collect())
}

fn singular(word: &str) -> String {
    word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(word).to_owned()
}

/// No word has a colon in it.
fn category_term(category: Category) -> String {
    format!("category:{}", category.slug())
}

pub fn wanted_terms(query: &Query) -> Result<BTreeSet<String>> {
    let text = input::optional("the search", &query.text, limits::NAME_CHARS)?.replace("%40", "");
    let mut terms: BTreeSet<_> = words(&text).map(|word| singular(&word)).collect();
    if terms.len() > limits::SEARCH_WORDS {
        return Err(Error::Invalid(format!(
            "the search is over the limit of {} words",
            limits::SEARCH_WORDS
        )));
    }
    if terms.is_empty() && !text.is_empty() {
        // Punctuation alone matches nothing, as no term is empty.
        terms.insert(String::new());
    }
    terms.extend(query.category.map(category_term));
    Ok(terms)
}

/// What `Registry::entries` looks for. The default is the top of the whole list.
#[derive(Debug, Clone, Default)]
pub struct Query {
    /// Every word must match.
    pub text: String,
    pub category: Option<Category>,
    pub min_grade: Option<Grade>,
    pub cursor: Option<String>,
    pub limit: Option<u32>,
}
