//! A few servers side by side.

use askama::Template;
use axum::extract::{Query, State};
use uuid::Uuid;
use verdict_report::Outcome;
use verdict_report::html::severity_class;
use verdict_report::words::wire_name;

use super::frame::Frame;
use super::show::{Show, When};
use crate::model::address::address;
use crate::model::search;
use crate::model::wire::{Details, Entry, Release};
use crate::{Error, Registry, Result};

const MOST_COLUMNS: usize = 4;
const SUGGESTIONS: u32 = 8;

#[derive(Template)]
#[template(path = "compare.html")]
struct Comparison {
    columns: Vec<Details>,
    /// How many more were chosen than fit.
    left_out: usize,
    search: String,
    suggestions: Vec<Entry>,
}

/// The query has an `id` for each column, and `q` to look for another.
pub async fn page(
    State(registry): State<Registry>,
    Query(query): Query<Vec<(String, String)>>,
) -> Result<Frame> {
    let values = |key| query.iter().filter(move |(name, _)| name == key).map(|(_, value)| value);
    let mut ids: Vec<Uuid> = Vec::new();
    for id in values("id") {
        let id = id.parse().map_err(|_| Error::invalid("an `id` is not a UUID"))?;
        ids.extend(Some(id).filter(|id| !ids.contains(id)));
    }
    let search = values("q").next().cloned().unwrap_or_default();
    let left_out = ids.len().saturating_sub(MOST_COLUMNS);
    ids.truncate(MOST_COLUMNS);
    let mut columns = Vec::new();
    for id in &ids {
        columns.push(registry.details(*id, None).await?);
    }

    // With nothing typed, its likeliest rivals are those of its own kind.
    let category = columns.first().map(|first| first.entry.category).filter(|_| search.is_empty());
    let limit = Some(SUGGESTIONS + ids.len() as u32);
    let wanted = search::Query { text: search.clone(), category, limit, ..Default::default() };
    let mut suggestions = registry.entries(&wanted).await?.entries;
    suggestions.retain(|entry| !ids.contains(&entry.entry_id));
    suggestions.truncate(SUGGESTIONS as usize);
    let page = Comparison { columns, left_out, search, suggestions };
    Ok(Frame::new("Compare servers", &page).under("/compare"))
}

impl Comparison {
    /// This comparison with the entry added, or taken out if it is there.
    fn toggled(&self, entry: &Entry) -> String {
        let mut ids: Vec<_> = self.columns.iter().map(|c| c.entry.entry_id.to_string()).collect();
        let id = entry.entry_id.to_string();
        match ids.iter().position(|other| *other == id) {
            Some(at) => drop(ids.remove(at)),
            None => ids.push(id),
        }
        address("/compare", ids.iter().map(|id| ("id", id.as_str())))
    }

    /// Each sub-score's name and weight, with each column's points.
    fn sub_scores(&self) -> Vec<(verdict_method::Term, Vec<Option<f64>>)> {
        let terms: Vec<_> =
            self.columns.iter().map(|c| c.release.score.as_ref().map(|s| s.terms())).collect();
        let row = |(at, term): (usize, _)| {
            (term, terms.iter().map(|t| t.map(|t| t[at].points)).collect())
        };
        terms.iter().flatten().take(1).flatten().copied().enumerate().map(row).collect()
    }
}

impl Release {
    fn was_partly_seen(&self) -> bool {
        self.coverage.judged < self.coverage.total.max(1)
    }

    fn tally(&self) -> Vec<String> {
        let count = |outcome| self.tools.iter().filter(|tool| tool.outcome == outcome).count();
        let words = |outcome| format!("{} {}", count(outcome), wire_name(outcome));
        [Outcome::Worked, Outcome::Broken, Outcome::Untested].map(words).into()
    }
}
