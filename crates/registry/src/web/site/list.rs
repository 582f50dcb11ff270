//! The ranked list and its search.

use askama::Template;
use axum::extract::{Query, State};
use serde::Deserialize;
use verdict_method::rules;

use super::frame::Frame;
use super::show::Show;
use crate::model::address::address;
use crate::model::search;
use crate::model::wire::Page;
use crate::{Category, Error, Registry, Result};

const SUMMARY: &str = "Scores for MCP servers, from installing each one and calling every tool.";

/// An empty field is one that was left out.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Filter {
    q: String,
    category: String,
    min_grade: String,
    cursor: String,
}

#[derive(Template)]
#[template(path = "list.html")]
struct List {
    filter: Filter,
    page: Page,
}

pub async fn page(State(registry): State<Registry>, Query(filter): Query<Filter>) -> Result<Frame> {
    let page = registry.entries(&filter.query()?).await?;
    let title = match filter.q.trim() {
        "" => "MCP servers, tested and ranked".to_owned(),
        words => format!("Search for {words}"),
    };
    Ok(Frame::new(&title, &List { filter, page }).under("/").summary(SUMMARY))
}

impl Filter {
    fn query(&self) -> Result<search::Query> {
        let given = |field: &String| Some(field.clone()).filter(|field| !field.is_empty());
        let min_grade = given(&self.min_grade).map(|letter| letter.parse());
        Ok(search::Query {
            text: self.q.clone(),
            category: given(&self.category).map(|slug| slug.parse()).transpose()?,
            min_grade: min_grade.transpose().map_err(Error::invalid)?,
            cursor: given(&self.cursor),
            limit: None,
        })
    }

    fn is_empty(&self) -> bool {
        [&self.q, &self.category, &self.min_grade, &self.cursor].iter().all(|f| f.trim().is_empty())
    }

    /// The same search in a category, from a cursor.
    fn link(&self, category: impl AsRef<str>, cursor: impl AsRef<str>) -> String {
        let kept = [("q", self.q.as_str()), ("min_grade", &self.min_grade)];
        let chosen = [("category", category.as_ref()), ("cursor", cursor.as_ref())];
        address("/", kept.into_iter().chain(chosen))
    }

    /// Each letter that leaves something out, with its lowest score.
    fn floors(&self) -> Vec<(String, f64)> {
        let floors = rules::GRADE_FLOORS.into_iter().filter(|(_, floor)| *floor > 0.0);
        floors.map(|(grade, floor)| (grade.to_string(), floor)).collect()
    }
}
