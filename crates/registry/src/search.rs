//! The ranked list and its search. Each word has a list of entries that is already in rank order,
//! so a page costs the same however many entries there are.

use std::collections::BTreeSet;

use sqlx::AssertSqlSafe;
use verdict_method::rules::GRADE_FLOORS;

use crate::published::Query;
use crate::store::decode;
use crate::wire::{Entry, Page, Tool};
use crate::{Category, Error, Registry, Result, input, limits};

/// A place has the score in its high bits and part of the id below, which settles ties.
const ID_BITS: u32 = 48;
const UNGRADED: f64 = -1.0;
const WORD_CHARS: usize = 32;
const SHORTEST_PREFIX: usize = 2;
const WORDS_OF_PROSE: usize = 120;
/// Enough of a word's list to tell a rare word from a common one.
const SAMPLE: i64 = 500;

pub fn place(entry: &Entry) -> i64 {
    let composite = entry.score.as_ref().map_or(UNGRADED, |score| score.composite);
    first_place(composite) | (entry.entry_id.as_u128() >> (128 - ID_BITS)) as i64
}

fn first_place(composite: f64) -> i64 {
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

impl Registry {
    /// One page of published entries, best first.
    pub async fn entries(&self, query: &Query) -> Result<Page> {
        let limit = input::page_length(query.limit, limits::PAGE_ENTRIES)?;
        let after =
            query.cursor.as_deref().map_or(Ok(-1), |cursor| i64::from_str_radix(cursor, 16));
        let after = after.map_err(|_| Error::invalid("`cursor` is not one that a page gave"))?;
        let floor = GRADE_FLOORS.iter().find(|(grade, _)| Some(*grade) == query.min_grade);
        let before = floor.map_or(i64::MAX, |(_, floor)| first_place(floor - 0.1));

        let terms = self.rarest_first(wanted_terms(query)?).await?;
        let select = AssertSqlSafe(page_query(terms.len()));
        let select = rows!((i64, String), select, after, before, i64::from(limit) + 1);
        let mut rows = terms
            .into_iter()
            .fold(select, |select, term| select.bind(term))
            .fetch_all(self.db())
            .await?;
        let has_more = rows.len() > limit as usize;
        rows.truncate(limit as usize);
        let mut page = Page {
            next_cursor: rows.last().filter(|_| has_more).map(|(place, _)| format!("{place:x}")),
            entries: rows.into_iter().map(|(_, entry)| decode(entry)).collect::<Result<_>>()?,
        };
        self.add_community(page.entries.iter_mut().flat_map(|entry| &mut entry.score).collect())
            .await?;
        Ok(page)
    }

    /// A word is rarer when its list is shorter, or reaches further down the ranking for its length.
    async fn rarest_first(&self, terms: BTreeSet<String>) -> Result<Vec<String>> {
        if terms.len() < 2 {
            return Ok(terms.into_iter().collect());
        }
        let mut sampled = Vec::new();
        for term in terms {
            let sample = rows!(
                (i64, i64),
                "SELECT COUNT(*), -COALESCE(MAX(place), 0) FROM (
                     SELECT place FROM published_terms WHERE term = $1 ORDER BY place LIMIT $2) sample",
                &term,
                SAMPLE
            );
            sampled.push((sample.fetch_one(self.db()).await?, term));
        }
        sampled.sort();
        Ok(sampled.into_iter().map(|(_, term)| term).collect())
    }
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

/// `$1` and `$2` bound the places, `$3` is the length, and the terms follow.
fn page_query(terms: usize) -> String {
    if terms == 0 {
        return "SELECT place, document FROM published_entries
                WHERE place > $1 AND place < $2 ORDER BY place LIMIT $3"
            .to_owned();
    }
    let others: String = (5..4 + terms)
        .map(|n| format!("AND EXISTS (SELECT 1 FROM published_terms o WHERE o.term = ${n} AND o.place = t.place) "))
        .collect();
    format!(
        "SELECT e.place, e.document FROM (
             SELECT t.place FROM published_terms t
             WHERE t.term = $4 AND t.place > $1 AND t.place < $2 {others} ORDER BY t.place LIMIT $3
         ) found JOIN published_entries e ON e.place = found.place ORDER BY e.place"
    )
}
