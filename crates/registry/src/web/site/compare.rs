//! A few servers side by side.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Query, State};
use uuid::Uuid;
use verdict_report::Outcome;
use verdict_report::html::severity_class;
use verdict_report::words::{names, wire_name};

use super::evidence::Evidence;
use super::form::Posted;
use super::frame::Frame;
use super::show::{Show, When};
use crate::model::address::address;
use crate::model::search;
use crate::model::wire::{Details, Entry, Release};
use crate::publish::{ranking, read};
use crate::{Error, Registry, Result};

const MOST_COLUMNS: usize = 4;
const SUGGESTIONS: u32 = 8;
const MOST_TOOLS: usize = 12;

#[derive(Template)]
#[template(path = "compare.html")]
struct Comparison {
    columns: Vec<Column>,
    /// How many more were chosen than fit.
    left_out: usize,
    /// How many of the ids have nothing published.
    unknown: usize,
    search: String,
    suggestions: Vec<Entry>,
}

struct Column {
    entry: Entry,
    release: Release,
    evidence: Arc<Evidence>,
}

/// The query has an `id` for each column, and `q` to look for another.
pub async fn page(
    State(registry): State<Registry>,
    Query(query): Query<Vec<(String, String)>>,
) -> Result<Frame> {
    let values = |key| query.iter().filter(move |(name, _)| name == key).map(|(_, value)| value);
    let (mut ids, mut columns, mut left_out, mut unknown) = (Vec::new(), Vec::new(), 0, 0);
    for id in values("id").map(|id| id.parse::<Uuid>().unwrap_or_default()) {
        if ids.contains(&id) {
            continue;
        }
        ids.push(id);
        match read::details(registry.context(), id, None).await {
            Err(Error::NotFound(_)) => unknown += 1,
            _ if columns.len() == MOST_COLUMNS => left_out += 1,
            details => {
                let Details { entry, release } = details?;
                let evidence = Evidence::published(&registry, &entry.name, &release).await?;
                columns.push(Column { entry, release, evidence });
            }
        }
    }

    // With nothing typed, its likeliest rivals are those of its own kind.
    let search = values("q").next().cloned().unwrap_or_default();
    let category = columns.first().map(|first| first.entry.category).filter(|_| search.is_empty());
    let limit = Some(SUGGESTIONS + columns.len() as u32);
    let wanted = search::Query { text: search.clone(), category, limit, ..Default::default() };
    let (mut suggestions, posted) = match ranking::entries(registry.context(), &wanted).await {
        Ok(page) => (page.entries, Posted::default()),
        Err(error) => (Vec::new(), Posted::default().refused(error)),
    };
    suggestions.retain(|entry| !ids.contains(&entry.entry_id));
    suggestions.truncate(SUGGESTIONS as usize);
    let page = Comparison { columns, left_out, unknown, search, suggestions };
    Ok(Frame::new("Compare servers", &page).under("/compare").after(&posted))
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

    /// Each sub-score's place among a score's terms, with its name and weight.
    fn sub_scores(&self) -> Vec<(usize, verdict_method::Term)> {
        let scores = self.columns.iter().filter_map(|column| column.release.score.as_ref());
        scores.take(1).flat_map(|score| score.terms()).enumerate().collect()
    }
}

impl Entry {
    /// `@scope/` apart from the rest, since the two together do not fit a column.
    fn scope_and_name(&self) -> (&str, &str) {
        let slash = self.name.find('/').filter(|_| self.name.starts_with('@'));
        self.name.split_at(slash.map_or(0, |at| at + 1))
    }
}

impl Release {
    fn was_partly_seen(&self) -> bool {
        self.coverage.judged < self.coverage.total.max(1)
    }

    fn tool_names(&self) -> String {
        names(self.tools.iter().map(|tool| &tool.name), MOST_TOOLS)
    }

    fn tally(&self) -> Vec<String> {
        let count = |outcome| self.tools.iter().filter(|tool| tool.outcome == outcome).count();
        let outcomes = [Outcome::Worked, Outcome::Broken, Outcome::Untested].into_iter();
        let seen = outcomes.filter(|outcome| count(*outcome) > 0);
        seen.map(|outcome| format!("{} {}", count(outcome), wire_name(outcome))).collect()
    }
}
