//! Pages of the ranked list.

use std::collections::{BTreeMap, HashMap};

use sqlx::{AnyPool, AssertSqlSafe};

use crate::Result;
use crate::model::json::decode;
use crate::model::search::Terms;
use crate::model::wire::Entry;

/// Enough of a word's list to tell a rare word from a common one.
const SAMPLE: i64 = 500;

/// The entries that have every term of any reading, between two places, best first, each with its
/// place.
pub async fn search(
    db: &AnyPool,
    readings: Vec<Terms>,
    after: i64,
    before: i64,
    most: i64,
) -> Result<Vec<(i64, Entry)>> {
    let (mut found, mut samples) = (BTreeMap::new(), HashMap::new());
    for terms in readings {
        let mut terms = Vec::from_iter(terms);
        if terms.len() > 1 {
            for term in &terms {
                if !samples.contains_key(term) {
                    samples.insert(term.clone(), sample(db, term).await?);
                }
            }
            terms.sort_by_key(|term| samples.get(term).copied());
        }
        let select = AssertSqlSafe(page_query(terms.len()));
        let select = rows!((i64, String), select, after, before, most);
        let select = terms.into_iter().fold(select, |select, term| select.bind(term));
        found.extend(select.fetch_all(db).await?);
    }
    let first = found.into_iter().take(most as usize);
    first.map(|(place, entry)| Ok((place, decode(entry)?))).collect()
}

/// Less for a rarer term: its list is shorter, or reaches further down the ranking for its length.
async fn sample(db: &AnyPool, term: &str) -> Result<(i64, i64)> {
    let sample = rows!(
        (i64, i64),
        "SELECT COUNT(*), -COALESCE(MAX(place), 0) FROM (
             SELECT place FROM published_terms WHERE term = $1 ORDER BY place LIMIT $2) sample",
        term,
        SAMPLE
    );
    Ok(sample.fetch_one(db).await?)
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
