//! The pages that explain: the method, the disclosure policy, the API and installing.
//!
//! Every figure on them is the constant that the code uses.

use std::sync::Arc;

use askama::Template;
use axum::Extension;
use axum::extract::State;
use utoipa::openapi::OpenApi;
use verdict_bridging::rules as bridging;
use verdict_method::{Camps, FlagWeight, Functional, Grade, Measures, Score, Severity, rules};
use verdict_report::CheckText;
use verdict_report::html::{grade_class, severity_class};
use verdict_report::words::wire_name;

use super::frame::Frame;
use crate::model::address::address;
use crate::model::disclosure::{
    EXPLOITABLE_WINDOW_DAYS, LINK_DAYS, LONGEST_EXTENSION_DAYS, WINDOW_DAYS,
};
use crate::model::limits;
use crate::model::search::Query;
use crate::publish::ranking;
use crate::{Registry, Result, Settings};

const SEVERITIES: [Severity; 4] = [Severity::Info, Severity::Low, Severity::Medium, Severity::High];

#[derive(Template)]
#[template(path = "method.html")]
struct Method<'a> {
    checks: &'a [CheckText],
    takes_ratings: bool,
}

impl Method<'_> {
    /// The score of so many like evaluations: a pass with reliability 95 and one info flag.
    fn example(&self, evaluations: usize) -> Option<Score> {
        let measures = Measures {
            functional: Functional::Pass,
            reliability: Some(95.0),
            latency_ms: Some(rules::LATENCY_CURVE[0].0),
            flags: vec![FlagWeight { severity: Severity::Info, resolved: false }],
        };
        verdict_method::score(&vec![measures; evaluations])
    }

    /// The confidence after one evaluation, when so many camps agree and reject.
    fn with_camps(&self, agreeing: u8, rejecting: u8) -> String {
        let camps = Camps { total: bridging::CAMPS, agreeing, rejecting };
        format!("{:.2}", self.example(1).map_or(0.0, |score| score.with_camps(camps).confidence))
    }

    fn confidence(&self, evaluations: usize) -> String {
        format!("{:.2}", self.example(evaluations).map_or(0.0, |score| score.confidence))
    }
}

pub async fn method(State(registry): State<Registry>) -> Frame {
    let Settings { checks, ratings, .. } = registry.settings();
    Frame::new("How a score is made", &Method { checks, takes_ratings: ratings.is_some() })
        .under("/method")
        .summary("The rules that turn an evaluation into a score, and the inputs that we refuse.")
}

#[derive(Template)]
#[template(path = "disclosure.html")]
struct Policy;

pub async fn disclosure() -> Frame {
    Frame::new("Disclosure policy", &Policy)
        .under("/disclosure")
        .summary("A maintainer hears of a failing result first, and has time to fix or contest it.")
}

#[derive(Template)]
#[template(path = "api.html")]
struct Api<'a> {
    /// The method, the path and the summary of each.
    operations: Vec<(&'static str, &'a str, &'a str)>,
    /// An address that answers on this registry.
    example: String,
}

pub async fn api(
    State(registry): State<Registry>,
    Extension(document): Extension<Arc<OpenApi>>,
) -> Result<Frame> {
    let best = Query { min_grade: Some(Grade::F), limit: Some(1), ..Query::default() };
    let example = match ranking::entries(registry.context(), &best).await?.entries.first() {
        Some(entry) => address("/api/scores", [("purl", entry.locator.as_str())]),
        None => "/api/entries".to_owned(),
    };
    // Both may stand in a query, and the purl is easier to read with them.
    let example = registry.settings().url(&example.replace("%3A", ":").replace("%2F", "/"));
    let operations = document.paths.paths.iter().flat_map(|(path, item)| {
        [("GET", &item.get), ("POST", &item.post)].into_iter().filter_map(|(method, operation)| {
            Some((method, path.as_str(), operation.as_ref()?.summary.as_deref()?))
        })
    });
    let page = Api { operations: operations.collect(), example };
    Ok(Frame::new("API", &page).under("/api"))
}

#[derive(Template)]
#[template(path = "install.html")]
struct Install<'a> {
    settings: &'a Settings,
}

pub async fn install(State(registry): State<Registry>) -> Frame {
    Frame::new("Get the program", &Install { settings: registry.settings() })
        .under("/install")
        .summary("Test any MCP server on your own machine, with the program that makes our scores.")
}
