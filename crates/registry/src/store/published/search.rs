//! Pages of the ranked list.

use std::collections::BTreeSet;

use sqlx::{AnyPool, AssertSqlSafe};

use crate::Result;
use crate::model::json::decode;
use crate::model::wire::Entry;

/// Enough of a word's list to tell a rare word from a common one.
const SAMPLE: i64 = 500;

/// The entries that have every term, between two places, best first, each with its place.
pub async fn search(
    db: &AnyPool,
    terms: BTreeSet<String>,
    after: i64,
    before: i64,
    most: i64,
) -> Result<Vec<(i64, Entry)>> {
    let terms = rarest_first(db, terms).await?;
    let select = rows!((i64, String), AssertSqlSafe(page_query(terms.len())), after, before, most);
    let select = terms.into_iter().fold(select, |select, term| select.bind(term));
    select
        .fetch_all(db)
        .await?
        .into_iter()
        .map(|(place, entry)| Ok((place, decode(entry)?)))
        .collect()
}

/// A word is rarer when its list is shorter, or reaches further down the ranking for its length.
async fn rarest_first(db: &AnyPool, terms: BTreeSet<String>) -> Result<Vec<String>> {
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
        sampled.push((sample.fetch_one(db).await?, term));
    }
    sampled.sort();
    Ok(sampled.into_iter().map(|(_, term)| term).collect())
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
