//! The ranked list and its search.

use askama::Template;
use axum::extract::{Query, State};
use serde::Deserialize;
use verdict_method::rules;
use verdict_report::Client;

use super::form::Posted;
use super::frame::Frame;
use super::show::Show;
use crate::model::address::address;
use crate::model::limits;
use crate::model::pasted::Pasted;
use crate::model::search::{self, Search};
use crate::model::wire::{Entry, Page};
use crate::publish::ranking;
use crate::{Category, Error, Registry, Result, Target};

const SUMMARY: &str = "Scores for MCP servers, from installing each one and calling every tool.";

/// An empty field is one that was left out.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Filter {
    q: String,
    category: String,
    min_grade: String,
    client: String,
    cursor: String,
}

#[derive(Template)]
#[template(path = "list.html")]
struct List<'a> {
    filter: &'a Filter,
    found: Found,
}

#[derive(Default)]
struct Found {
    entries: Vec<Entry>,
    next_cursor: Option<String>,
    /// How many more the words match, and the filters leave out.
    hidden: usize,
    may_hide_more: bool,
    /// The server that the text names, if nothing is published for it.
    unlisted: Option<Target>,
    is_cut: bool,
    is_refused: bool,
}

pub async fn page(State(registry): State<Registry>, Query(filter): Query<Filter>) -> Result<Frame> {
    let (found, posted) = match find(&registry, &filter).await {
        Err(error) if !error.is_ours() => {
            (Found { is_refused: true, ..Found::default() }, Posted::default().refused(error))
        }
        found => (found?, Posted::default()),
    };
    let title = match filter.q.trim() {
        "" => "MCP servers, tested and ranked".to_owned(),
        words => format!("Search for {words}"),
    };
    let page = List { filter: &filter, found };
    Ok(Frame::new(&title, &page).under("/").summary(SUMMARY).after(&posted))
}

async fn find(registry: &Registry, filter: &Filter) -> Result<Found> {
    let query = filter.query()?;
    let Search { named, is_cut, .. } = Search::new(&query)?;
    let Page { entries, next_cursor } = ranking::entries(registry.context(), &query).await?;
    let mut all = Page { entries: entries.clone(), next_cursor: None };
    let is_one_page = query.cursor.is_none() && next_cursor.is_none();
    if filter.narrowing().is_some() && is_one_page && !query.text.trim().is_empty() {
        let limit = Some(2 * limits::PAGE_ENTRIES);
        let unfiltered = search::Query { text: query.text, limit, ..Default::default() };
        all = ranking::entries(registry.context(), &unfiltered).await?;
    }
    let is_among = |entries: &[Entry], id| entries.iter().any(|entry| entry.entry_id == id);
    Ok(Found {
        hidden: all.entries.iter().filter(|entry| !is_among(&entries, entry.entry_id)).count(),
        may_hide_more: all.next_cursor.is_some(),
        unlisted: named.filter(|named| !is_among(&all.entries, named.entry_id())),
        entries,
        next_cursor,
        is_cut,
        is_refused: false,
    })
}

impl Filter {
    fn query(&self) -> Result<search::Query> {
        let given = |field: &String| Some(field.clone()).filter(|field| !field.is_empty());
        let min_grade = given(&self.min_grade).map(|letter| letter.parse());
        Ok(search::Query {
            text: self.q.clone(),
            category: given(&self.category).map(|slug| slug.parse()).transpose()?,
            min_grade: min_grade.transpose().map_err(Error::invalid)?,
            client: given(&self.client).map(|id| id.parse()).transpose().map_err(Error::invalid)?,
            cursor: given(&self.cursor),
            limit: None,
        })
    }

    fn is_empty(&self) -> bool {
        [&self.q, &self.category, &self.min_grade, &self.client, &self.cursor]
            .iter()
            .all(|f| f.trim().is_empty())
    }

    /// The filters that are set: `under Web at grade B or better`.
    fn narrowing(&self) -> Option<String> {
        let query = self.query().ok()?;
        let category = query.category.map(|category| format!("under {}", category.label()));
        let grade = query.min_grade.map(|grade| format!("at grade {grade} or better"));
        let client = query.client.map(|client| format!("for {client}"));
        category
            .into_iter()
            .chain(grade)
            .chain(client)
            .reduce(|first, second| first + " " + &second)
    }

    fn unfiltered(&self) -> String {
        address("/", [("q", self.q.as_str())])
    }

    /// The form for a new server, filled in if the search could be one.
    fn submission(&self) -> String {
        let target = Pasted::read(&self.q).map_or("", |_| self.q.trim());
        address("/submit", [("target", target)])
    }

    /// The same search in a category, from a cursor.
    fn link(&self, category: impl AsRef<str>, cursor: impl AsRef<str>) -> String {
        let kept =
            [("q", self.q.as_str()), ("min_grade", &self.min_grade), ("client", &self.client)];
        let chosen = [("category", category.as_ref()), ("cursor", cursor.as_ref())];
        address("/", kept.into_iter().chain(chosen))
    }

    /// Each letter that leaves something out, with its lowest score.
    fn floors(&self) -> Vec<(String, f64)> {
        let floors = rules::GRADE_FLOORS.into_iter().filter(|(_, floor)| *floor > 0.0);
        floors.map(|(grade, floor)| (grade.to_string(), floor)).collect()
    }
}
